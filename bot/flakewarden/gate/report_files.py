"""The reports that a command wrote, and what `gate` adds to them for the bot."""

import glob
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.sax.saxutils import quoteattr

from flakewarden.reports import Source

Stamps = dict[Path, tuple[int, ...]]

# Not a parser's work: real reports are often invalid XML, and every other byte must stay as it is.
_SUITE_START = re.compile(
    rb"""<!\[CDATA\[.*?(?:\]\]>|\Z) | <!--.*?(?:-->|\Z)
       | (?P<suite><testsuite(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*+\s*+>)
         (?:\s*+<properties\s*+(?:/>|(?P<open>>)))?""",
    re.VERBOSE | re.DOTALL,
)
_JUNIT = re.compile(rb"[^<]{0,100}(?><\?.*?\?>\s*|<!--.*?-->\s*)*<testsuite", re.DOTALL)
_HEAD_BYTES = 4096


def snapshot(pattern: str) -> Stamps:
    """Two of these show what was written between them, with no clock to trust."""
    stats = {path: path.stat() for path in _files(pattern)}
    return {path: (stat.st_ino, stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()}


def written_since(before: Stamps, pattern: str) -> list[Source]:
    return [
        Source(path, str(path), named=path == Path(pattern))
        for path, stamp in snapshot(pattern).items()
        if before.get(path) != stamp
    ]


def add_properties(path: Path, properties: Mapping[str, str]) -> None:
    """Give each suite of a JUnit file those that the file lacks. Any other file is left alone."""
    with path.open("rb") as file:
        if not _JUNIT.match(head := file.read(_HEAD_BYTES)):
            return
        content = head + file.read()
    added = "".join(
        f'<property name="{name}" value={quoteattr(value)}/>'
        for name, value in properties.items()
        if f'<property name="{name}"'.encode() not in content
    ).encode("ascii", "xmlcharrefreplace")

    def with_properties(found: re.Match[bytes]) -> bytes:
        if not found["suite"]:
            return found[0]
        return found["suite"] + b"<properties>" + added + (b"" if found["open"] else b"</properties>")

    if added:
        path.write_bytes(_SUITE_START.sub(with_properties, content))


def _files(pattern: str) -> Iterator[Path]:
    # A path that exists is taken as it is, brackets and all. Path.glob refuses absolute patterns.
    matches = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    for match in map(Path, matches):
        yield from filter(Path.is_file, match.rglob("*") if match.is_dir() else [match])
