"""The `Platforms:` line, as people write it. Where its meaning is unsure, less is disabled, never more."""

import re
from collections.abc import Sequence
from itertools import takewhile

_LINE = re.compile(
    r"[\s*_`>\ufeff-]*(?P<heading>#+ *)?platform(?:s|\(s\))?[\s*_`]*"
    r"(?::[*_`]*(?P<words>.*)|(?(heading)$|(?!)))",  # only a heading may go without its colon
    re.IGNORECASE,
)
_BULLET = re.compile(r"\s*[-*+] +(?:\[(?P<box>.)\] *)?(?P<words>.*)")
_ASIDE = re.compile(r"<!--.*?(?:-->|$)|\([^()]*\)")
_UNANSWERED = "_No response_"  # what an issue form writes for an empty field


def is_platform_line(line: str) -> bool:
    return bool(_LINE.match(line))


def read_platforms(lines: Sequence[str]) -> tuple[str, ...]:
    """From the line itself, which comes first; if that is empty, from a list or a form's answer under it."""
    found = _LINE.match(lines[0])
    assert found
    if words := split_platforms(found["words"] or ""):
        return words
    below = [line.strip() for line in lines[1:] if line.strip()]
    if bullets := list(takewhile(bool, map(_BULLET.match, below))):
        return split_platforms(",".join(it["words"] for it in bullets if it and it["box"] != " "))
    answered = found["heading"] and below and below[0] != _UNANSWERED and not below[0].startswith("#")
    return split_platforms(below[0]) if answered else ()


def rewritten(line: str, words: Sequence[str], added: Sequence[str]) -> str:
    """A line that says `words`. If it only gains `added`, the person's own wording stays."""
    text = line.rstrip("\r\n")
    longer = ", ".join([text.rstrip(), *added])
    kept = added and read_platforms([text]) and read_platforms([longer])[-len(added) :] == tuple(added)
    return (longer if kept else f"Platforms: {', '.join(words) or 'all'}") + line[len(text) :]


def split_platforms(text: str) -> tuple[str, ...]:
    """The items of a list. A phrase, such as "all but linux", stays whole, and so is no platform."""
    text = re.sub(r"\ball platforms\b", "all", _ASIDE.sub("", text).lower()).strip()
    if text == "*":
        return ("*",)
    items = (
        " ".join(re.sub(r"""[`*'"\[\]]""", "", it).split()).strip("_.")
        for it in re.split(r"[,;&]| and ", text)
    )
    return tuple(dict.fromkeys(filter(None, items)))
