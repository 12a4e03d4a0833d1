"""The part of a Markdown text that GitHub shows as prose: no comments, no code.

Anyone can write a pull request, so this takes linear time. The standard library has no parser for it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_MAX_DEPTH = 20  # of quotes and lists, each of which costs a step on every line
_CODE_INDENT = "    "
_QUOTE = re.compile(r" {0,3}> ?")
_LIST_ITEM = re.compile(r" {0,3}(?:[-+*]|[0-9]{1,9}[.)])(?: {1,4}(?! )| |$)")
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_COMMENT_START, _COMMENT_END = re.compile(r" {0,3}<!(?=--)"), re.compile("-->")
_RAW_START = re.compile(r" {0,3}<(pre|script|style)(?=[ >]|$)", re.IGNORECASE)
_HEADING_OR_RULE = re.compile(r" {0,3}(?:#{1,6}(?: |$)|(?:=+|-+|\*{3,}|_{3,}) *$)")
# It is never shown, so templates use `[//]: # (a comment)`.
_LINK_DEFINITION = re.compile(r""" {0,3}\[[^\[\]]+\]: *\S+(?: +(?:"[^"]*"|'[^']*'|\([^()]*\)))? *$""")

_MARK = re.compile(r"`+|<!(?=--)|-->|</?(?:code|pre|tt)(?=[\s>])", re.IGNORECASE)
_CLOSING_MARKS = {"<!": "-->", "<code": "</code", "<pre": "</pre", "<tt": "</tt"}
_CODE = "\ufffc"  # stands for code, so that the words on either side do not meet


def prose(text: str) -> Iterator[str]:
    """Paragraph by paragraph."""
    blocks = _Blocks()
    for line in re.split(r"\r\n?|\n", text):
        blocks.read(line.expandtabs(4))
    return (_without_spans("\n".join(lines)) for lines in blocks.paragraphs)


class _Blocks:
    def __init__(self) -> None:
        self.paragraphs: list[list[str]] = []
        self._in_paragraph = False
        self._containers: list[re.Pattern[str]] = []  # how a line goes on in each open quote or list item
        self._hidden_until: re.Pattern[str] | None = None

    def read(self, line: str) -> None:
        continued, line = _continued(self._containers, line)
        if self._hidden_until and continued == self._containers:
            self._skip_to(self._hidden_until, line)
            return
        opened, line = _opened(line, room=_MAX_DEPTH - len(continued))
        self._hidden_until = None
        if opened or not line.strip():
            self._in_paragraph = False
        hiding = _hiding_block(line)
        heading = _HEADING_OR_RULE.match(line)
        if self._in_paragraph and not hiding and not heading:
            self.paragraphs[-1].append(line)
            return
        self._containers = continued + opened
        self._in_paragraph = False
        if hiding:
            self._skip_to(*hiding)
        elif line.strip() and not line.startswith(_CODE_INDENT) and not _LINK_DEFINITION.match(line):
            self.paragraphs.append([line])
            self._in_paragraph = not heading

    def _skip_to(self, end: re.Pattern[str], line: str) -> None:
        found = end.search(line)
        self._hidden_until = None if found else end
        if found and (rest := line[found.end() :].strip()):
            self.paragraphs.append([rest])
            self._in_paragraph = True


def _continued(containers: list[re.Pattern[str]], line: str) -> tuple[list[re.Pattern[str]], str]:
    """The containers that a line stays in, and the rest of the line."""
    for depth, container in enumerate(containers):
        if not (prefix := container.match(line)):
            return containers[:depth], line
        line = line[prefix.end() :]
    return containers, line


def _opened(line: str, *, room: int) -> tuple[list[re.Pattern[str]], str]:
    """The containers that a line opens, and the rest of the line."""
    opened: list[re.Pattern[str]] = []
    while len(opened) < room and (marker := _QUOTE.match(line) or _LIST_ITEM.match(line)):
        opened.append(_QUOTE if marker.re is _QUOTE else re.compile(rf" {{{marker.end()}}}| *$"))
        line = line[marker.end() :]
    return opened, line


def _hiding_block(line: str) -> tuple[re.Pattern[str], str] | None:
    """If a line starts a comment or a block of code: what ends that, and where to begin looking."""
    if fence := _FENCE.match(line):
        marks = fence[1]
        return re.compile(rf"^ {{0,3}}{marks[0]}{{{len(marks)},}} *$"), ""
    if _COMMENT_START.match(line):
        return _COMMENT_END, line
    if raw := _RAW_START.match(line):
        return re.compile(f"</{raw[1]}>", re.IGNORECASE), line
    return None


def _without_spans(paragraph: str) -> str:
    marks = list(_MARK.finditer(paragraph))
    last_start = {mark[0].lower(): mark.start() for mark in marks}
    kept, kept_from, awaited = [], 0, None
    for mark in marks:
        text = mark[0].lower()
        if text == awaited:
            kept_from, awaited = mark.end(), None
        elif awaited is None and not paragraph.endswith("\\", 0, mark.start()):
            closing = text if text.startswith("`") else _CLOSING_MARKS.get(text, "")
            if last_start.get(closing, 0) > mark.start():  # a mark that is never closed is plain text
                kept += [paragraph[kept_from : mark.start()], "" if closing == "-->" else _CODE]
                awaited = closing
    return "".join(kept) + paragraph[kept_from:]
