"""Where an issue names its platforms. Where its meaning is unsure, less is disabled, never more.

No words mean every platform. So what is not understood is given back as a phrase, which names none.
"""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import dropwhile, takewhile

from flakewarden.issues.platform_words import EXCEPTION, is_phrase, plain, spelt, split_platforms
from flakewarden.model.platforms import Platforms

_INDENT = r"[ >+-]*(?:\d+\. )?"  # of a quote or a list
_HEADING = r"(?:#+ ?)?"
_LABEL = r"platform(?:s|\(s\))?"
_AFFECTED = r"(?:affected|failing)"
_ANY_LABEL = rf"(?:{_AFFECTED} )?(?:{_LABEL}|os|oses|operating systems?)(?: {_AFFECTED})?"
_ANY_COLON = r"(?: ?[:=?\u2013\u2014]| -+|$)"

# The forms of the line, as `plain` leaves it.
_USUAL = re.compile(rf"{_INDENT}{_HEADING}{_LABEL} ?:(?P<words>.*)")  # Platforms: mac
_FIELD = re.compile(rf"{_INDENT}{_HEADING}{_ANY_LABEL}{_ANY_COLON}(?P<words>.*)")  # Affected OS - mac
_CELL = re.compile(rf"(?P<before>.*\| ?|){_ANY_LABEL} ?:? ?\|(?P<words>[^|]*).*")  # | Platforms | mac |
_INLINE = re.compile(rf"(?P<before>.*?)(?<![\w./-]){_LABEL} ?[:=](?P<words>.*)")  # Slow. Platforms: mac
_NO_COLON = re.compile(rf"{_INDENT}platforms (?P<words>.*)")  # Platforms mac
_MISSPELT = re.compile(rf"{_INDENT}(?P<label>p\w{{5,10}}) ?:(?P<words>.*)")  # Platfroms: mac
_SUREST_FIRST = (_USUAL, _FIELD, _CELL, _INLINE, _NO_COLON, _MISSPELT)

_BULLET = re.compile(r"(?:[-*+]|\d+\.) (?:\[(?P<box>.)\] ?)?(?P<words>.*)")
_RULER = re.compile(r"[ |:=-]*")
_UNANSWERED = "no response"  # what an issue form writes for an empty field
_PYTORCH_TEMPLATE = "this test was disabled because"
_MOST_WORDS = 3  # of a paragraph that is surely meant as the value


def find_platform_line(prose: Sequence[str]) -> int | None:
    """The index of the surest. The author's own lines go before those that they quote."""
    lines = [plain(line) for line in prose]
    own_first = sorted(range(len(lines)), key=lambda index: lines[index].startswith(">"))
    return next((index for form in _SUREST_FIRST for index in own_first if _fit(form, lines[index])), None)


def read_platforms(lines: Sequence[str], platforms: Platforms) -> tuple[str, ...]:
    """`lines` start with the one that was found. If that is empty, the words stand under it."""
    line, *below = map(plain, lines)
    found = next(filter(None, (_fit(form, line) for form in _SUREST_FIRST)))
    words = split_platforms(found["words"])
    if found.re is _INLINE and _says_where_it_passes(found["before"]):
        return (line,)
    if found.re is _CELL and not any(map(platforms.named, words)):
        words = _read_column(found["before"].count("|"), below) or words
    return words or _read_below(below, platforms, under_heading="#" in line)


def platforms_in_code(code: Sequence[str], platforms: Platforms) -> tuple[str, ...]:
    """People paste logs there too, so only a usual line that names a platform counts."""
    return next((words for words in map(_usual_words, code) if any(map(platforms.named, words))), ())


def rewritten(line: str, words: Sequence[str], added: Sequence[str]) -> list[str]:
    """Lines that say `words`. A person's own wording stays, unless it only names other platforms."""
    text, new = line.rstrip("\r\n"), f"Platforms: {spelt(words)}"
    if not _USUAL.fullmatch(plain(text)) or any(map(is_phrase, words)):
        return [f"{new}\n", "\n", line]
    said, extended = _usual_words(text), ", ".join([text.rstrip(), *added])
    reads_back = said and added and _usual_words(extended) == (*said, *added)
    return [(extended if reads_back else new) + line.removeprefix(text)]


def _fit(form: re.Pattern[str], line: str) -> re.Match[str] | None:
    found = form.fullmatch(line)
    if found and form is _MISSPELT and not get_close_matches(found["label"], ["platforms"], cutoff=0.8):
        return None
    return found


def _usual_words(line: str) -> tuple[str, ...]:
    found = _USUAL.fullmatch(plain(line))
    return split_platforms(found["words"]) if found else ()


def _says_where_it_passes(before: str) -> bool:
    """As in "It does not fail on these platforms: mac"."""
    last_sentence = before.rpartition(". ")[2]
    return bool(EXCEPTION.search(last_sentence)) or "pass" in before[-30:]


def _read_column(index: int, below: Sequence[str]) -> tuple[str, ...]:
    """The cell under a table's heading. Other cells may say where it passes, so several rows are a phrase."""
    if not (below and "|" in below[0] and _RULER.fullmatch(below[0])):
        return ()
    rows = [row.split("|") for row in takewhile(lambda line: "|" in line, below[1:])]
    cells = [row[index].strip() for row in rows if index < len(row)]
    return (" | ".join(cells),) if len(cells) > 1 else split_platforms("".join(cells))


def _read_below(below: Sequence[str], platforms: Platforms, *, under_heading: bool) -> tuple[str, ...]:
    rest = list(dropwhile(_is_blank, below))
    if not rest or rest[0] == _UNANSWERED or rest[0].startswith(("#", _PYTORCH_TEMPLATE)):
        return ()
    if _BULLET.match(rest[0]):
        return _read_bullets(rest)
    is_set_apart = len(rest) < len(below) and not under_heading
    if is_set_apart and _is_description(rest[0], platforms):
        return ()

    def is_only_platforms(line: str) -> bool:
        return bool(line) and all(map(platforms.named, split_platforms(line)))

    return split_platforms(",".join([rest[0], *takewhile(is_only_platforms, rest[1:])]))


def _read_bullets(lines: Sequence[str]) -> tuple[str, ...]:
    ticked = []
    for line in lines:
        if bullet := _BULLET.match(line):
            ticked += [] if bullet["box"] == " " else [bullet["words"]]
        elif not _is_blank(line):
            break
    return split_platforms(",".join(ticked)) or ("no box ticked",)


def _is_blank(line: str) -> bool:
    """Or a ruler, or a fence. `plain` has already taken a fence's backticks."""
    return bool(_RULER.fullmatch(line)) or line.startswith("~~~")


def _is_description(line: str, platforms: Platforms) -> bool:
    """A sentence that names no platform."""
    words = re.findall(r"[\w.+-]*\w", line)
    is_sentence = len(words) > _MOST_WORDS or (len(words) > 1 and line.endswith("."))
    return is_sentence and not any(platforms.named(word) for word in words if word != "all")
