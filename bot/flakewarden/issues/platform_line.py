"""The `Platforms:` line, as people write it. Where its meaning is unsure, less is disabled, never more."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import takewhile

from flakewarden.model.platforms import Platforms

_LABEL = r"platform(?:s|\(s\))?"
_AFFECTED = r"(?:affected|failing)"
_FIELD = rf"(?:{_AFFECTED} )?(?:{_LABEL}|os|oses|operating systems?)(?: {_AFFECTED})?"
_INDENT = r"[ >+-]*(?:\d+\. )?"
_PLAIN = re.compile(rf"{_INDENT}(?:#+ ?)?{_LABEL} ?:(?P<words>.*)")
# Each is looked for only if no line is of an earlier form.
_FORMS = (
    _PLAIN,
    re.compile(rf"{_INDENT}(?P<heading>#+ ?)?{_FIELD}(?: ?[:=?\u2013\u2014]| -+|$)(?P<words>.*)"),
    re.compile(rf"(?P<cells>.*\| ?|){_FIELD} ?:? ?\|(?P<words>[^|]*).*"),
    re.compile(rf"(?P<lead>.*?)(?<![\w./-]){_LABEL} ?[:=](?P<words>.*)"),
    re.compile(rf"{_INDENT}platforms (?P<words>.*)"),
)
_ANY_FIELD = re.compile(rf"{_INDENT}(?P<label>p\w{{5,10}}) ?:(?P<words>.*)")
_MAX_LINE = 2000

_EMPHASIS = re.compile(r"</?(?:b|strong|i|em|code|p)>|\*\*|__|`|(?<=\w)[*_](?!\w)|(?<![\w*])[*_](?=\w)")
_BULLET = re.compile(r"(?:[-*+]|\d+\.) (?:\[(?P<box>.)\] ?)?(?P<words>.*)")
_RULER = re.compile(r"[ |:=-]*")
_COMMENT = re.compile(r"<!--.*?(?:-->|$)")
_ASIDE = re.compile(r"\([^()]*\)|\. .*")
_EXCEPTION = re.compile(r"\b(?:except|but|not|without|excluding|other than|apart from|save|minus)\b")
_VERSION = re.compile(r"(?<=[a-z]) (?:server )?(?=(?:\d[\d.]*|latest)\b)")
_UNANSWERED = "no response"  # what an issue form writes for an empty field
_PYTORCH_TEMPLATE = "this test was disabled because"
_MOST_WORDS = 3  # of a paragraph that is surely meant as the value


def find_platform_line(prose: Sequence[str]) -> int | None:
    """The author's own lines go before those that they quote."""
    lines = sorted(enumerate(map(_plain, prose)), key=lambda numbered: numbered[1].startswith(">"))
    for form in _FORMS:
        for index, line in lines:
            if form.fullmatch(line):
                return index
    return next((index for index, line in lines if _misspelt(line)), None)


def platforms_in_code(code: Sequence[str], platforms: Platforms) -> tuple[str, ...]:
    """People paste logs there too, so only a plain line that names a platform counts."""
    for line in code:
        if found := _PLAIN.fullmatch(_plain(line)):
            words = split_platforms(found["words"])
            if any(map(platforms.named, words)):
                return words
    return ()


def read_platforms(lines: Sequence[str], platforms: Platforms) -> tuple[str, ...]:
    """From the line itself, which comes first; if that is empty, from what stands under it."""
    line, *below = (_plain(line) for line in lines)
    found = next(filter(None, (form.fullmatch(line) for form in _FORMS)), None) or _misspelt(line)
    assert found
    parts = found.groupdict()
    if "cells" in parts and below and "|" in below[0] and _RULER.fullmatch(below[0]):
        column = _column(parts["cells"].count("|"), below[1:])
        if column and not any(map(platforms.named, split_platforms(parts["words"]))):
            return column
    words = split_platforms(parts["words"]) or _read_below(below, platforms, under_heading="#" in line)
    if _EXCEPTION.search(parts.get("lead", "").rpartition(". ")[2]) or "pass" in parts.get("lead", "")[-30:]:
        return (line,)  # "It does not fail on these platforms: …"
    return words


def _column(index: int, rows: Sequence[str]) -> tuple[str, ...]:
    """A table's other cells may say where the test passes, so several rows are not understood."""
    cells = [row.split("|")[index : index + 1] for row in takewhile(lambda row: "|" in row, rows)]
    texts = [text.strip() for cell in cells for text in cell]
    return split_platforms(texts[0]) if len(texts) == 1 else (" | ".join(texts),) if texts else ()


def _read_below(below: Sequence[str], platforms: Platforms, *, under_heading: bool) -> tuple[str, ...]:
    filled = [line for line in below if not _RULER.fullmatch(line) and not line.startswith("~~~")]
    if not filled or filled[0] == _UNANSWERED or filled[0].startswith(("#", _PYTORCH_TEMPLATE)):
        return ()
    if bullets := [bullet for bullet in takewhile(bool, map(_BULLET.match, filled)) if bullet]:
        ticked = [bullet["words"] for bullet in bullets if bullet["box"] != " "]
        return split_platforms(",".join(ticked)) or ("no box ticked",)
    start = below.index(filled[0])
    paragraph = list(takewhile(bool, below[start:]))
    words = re.findall(r"[\w.+-]*\w", filled[0])
    names_one = any(platforms.named(word) for word in words if word != "all")
    is_sentence = len(words) > _MOST_WORDS or (len(words) > 1 and filled[0].endswith("."))
    if start and not under_heading and is_sentence and not names_one:
        return ()  # the line was left empty, and the description follows
    more = takewhile(lambda line: all(map(platforms.named, split_platforms(line))), paragraph[1:])
    return split_platforms(",".join([paragraph[0], *more]))


def rewritten(line: str, words: Sequence[str], added: Sequence[str]) -> list[str]:
    """Lines that say `words`. A person's own wording stays, unless it only names other platforms."""
    text = line.rstrip("\r\n")
    ending = line[len(text) :]
    new = f"Platforms: {spelt(words)}"
    found = _PLAIN.fullmatch(_plain(text))
    if not found or any(map(_is_phrase, words)):
        return [f"{new}\n", "\n", line]
    longer = ", ".join([text.rstrip(), *added])
    said = split_platforms(found["words"])
    gains = added and said and split_platforms(_plain(longer).partition(":")[2]) == (*said, *added)
    return [(longer if gains else new) + ending]


def spelt(words: Sequence[str]) -> str:
    """A phrase would void the platforms beside it."""
    return ", ".join([word for word in words if not _is_phrase(word)] or words) or "all"


def split_platforms(text: str) -> tuple[str, ...]:
    """The items of a list. A phrase, such as "all but linux", stays whole, and so is no platform."""
    text = re.sub(r"\ball platforms\b", "all", _plain(text))
    if text == "*":
        return ("*",)
    items = _items(_ASIDE.sub("", text))
    if not items:
        return _items(re.sub("[()]", "", text)) or ((text,) if text else ())
    if "all" in items and _EXCEPTION.search(text):
        return (text,)
    return items


def _items(text: str) -> tuple[str, ...]:
    text = _VERSION.sub("-", re.sub(r"\bmac os(?: x)?\b|\bos x\b", "macos", text))
    items = (
        " ".join(re.sub(r"""[*'"\[\]]""", "", item).split()).strip("_.")
        for item in re.split(r"[,;&]| and ", text)
    )
    return tuple(dict.fromkeys(filter(None, items)))


def _is_phrase(word: str) -> bool:
    return " " in word


def _misspelt(line: str) -> re.Match[str] | None:
    found = _ANY_FIELD.fullmatch(line)
    return found if found and get_close_matches(found["label"], ["platforms"], cutoff=0.8) else None


def _plain(line: str) -> str:
    """As it reads on the page: in lower case, without markup, comments or unusual spaces."""
    text = unicodedata.normalize("NFKC", line[:_MAX_LINE]).replace("&nbsp;", " ")
    text = re.sub("[\u200b-\u200f\u2060\ufeff]", "", _COMMENT.sub("", text))
    return re.sub(r"^\* ", "- ", " ".join(_EMPHASIS.sub("", text).lower().split()))
