"""A log's text, without what GitHub and the terminal put around it."""

import re
from collections.abc import Iterable, Iterator

from flakewarden.reports.limits import check_item_size

MAX_LINE_CHARS = 4000
_BLOCK_CHARS = 500_000
_MAX_ECHO_CHARS = 100_000

# Each pattern starts with a literal, which the engine finds far faster than the start of a line.
# `gh run view --log` puts the job and the step before the time.
_TIME = r"2[0-9-]{9}+T[0-9:]{8}+\.[0-9]{1,9}+Z ?"
_STAMP = re.compile(r"\n" + _TIME, re.ASCII)
_GH_STAMP = re.compile(r"\n[^\t\n]{1,300}\t[^\t\n]{1,300}\t" + _TIME, re.ASCII)
_ESCAPE = re.compile(r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)")
_LONG_LINE = re.compile(rf"(\n.{{{MAX_LINE_CHARS}}}).+")


def has_stamps(head: str) -> bool:
    return bool(_STAMP.match("\n" + head) or _GH_STAMP.match("\n" + head.replace("\ufeff", "")))


def blocks(texts: Iterable[str]) -> Iterator[str]:
    """Many whole lines at a time. Each line has its line break before it."""
    pending = "\n"
    for text in texts:
        pending += text
        if len(pending) < _BLOCK_CHARS:
            continue
        last_break = _last_cut(pending)
        if last_break:
            yield plain(pending[:last_break])
            pending = pending[last_break:]
        check_item_size(len(pending), "line")
    yield plain(pending)


def _last_cut(text: str) -> int:
    """At a line break, and not within the echo of a script, which is known only as a whole."""
    echo = text.rfind("##[group]Run ", -_MAX_ECHO_CHARS)
    is_open = echo >= 0 and "##[endgroup]" not in text[echo:]
    return text.rfind("\n", 0, echo if is_open else None)


def plain(block: str) -> str:
    block = block.replace("\ufeff", "")  # the runner writes one every 2 MiB
    first_lines = block[: 2 * MAX_LINE_CHARS]
    stamp = _GH_STAMP if "\t2" in first_lines and _GH_STAMP.search(first_lines) else _STAMP
    block, stamps = stamp.subn("\n", block)
    block = _ESCAPE.sub("", block)
    if "\r" in block:
        block = block.replace("\r\n", "\n")
    # A progress bar writes over its line, and text that was copied from a terminal is padded.
    if "\r" in block or not stamps:
        block = "\n".join(line.rstrip("\r ").rpartition("\r")[2] for line in block.split("\n"))
    return _LONG_LINE.sub(r"\1", block) if _may_have_long_line(block) else block


def _may_have_long_line(block: str) -> bool:
    stride = MAX_LINE_CHARS // 2
    return any(block.find("\n", at, at + stride) < 0 for at in range(0, len(block) - stride, stride))
