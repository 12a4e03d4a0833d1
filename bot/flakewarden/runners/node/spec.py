"""The spec reporter of `node --test`: a tree, the summary, and then each failure again."""

import re

from flakewarden.runners.node.entry import NodeEntry
from flakewarden.runners.printed import PrintedFailure

_MARKS = ("✔ ", "✖ ", "﹣ ", "⚠ ", "▶ ")
_TIMED = re.compile(r"(.*) \(\d++(?:\.\d++)?ms\)( # .*)?")
_QUOTED = re.compile(r"^( ++)'(.*)'$")  # Node's own errors, such as a timeout
_PRECISE_TIME = re.compile(r"\.\d{3,6}ms\)")
_FRAME = re.compile(r" ++at ")
_DIRECTIVES = (" # SKIP", " # TODO")


class SpecTree:
    """Tests' own output is mixed in, unmarked."""

    def __init__(self) -> None:
        self.entries: list[NodeEntry] = []
        self.start: int | None = None  # the first line that is surely Node's
        self._parents: dict[int, str] = {}  # those still open, by indent
        self._error: PrintedFailure | None = None
        self._error_indent = ""

    def read(self, line: str, line_number: int) -> None:
        if self._error and (not line or line.startswith(self._error_indent)):
            _add_text(self._error, line)
            return
        self._error = None
        text = line.lstrip(" ")
        if text.startswith(_MARKS):
            self._read_entry(line_number, len(line) - len(text), text[0], text[2:])

    def _read_entry(self, line_number: int, indent: int, mark: str, text: str) -> None:
        timed = _TIMED.fullmatch(text)
        title = title_of(text)
        if mark == "▶" and not timed:
            self._parents[indent] = title
            return
        if self.start is None and _PRECISE_TIME.search(text):
            self.start = line_number
        if mark == "✔" and "." not in text[len(title) :]:  # Mocha's, with whole milliseconds
            return
        entry = NodeEntry(title)
        entry.skipped = mark in "﹣⚠" or bool(timed[2] if timed else text.endswith(_DIRECTIVES))
        entry.failed = mark == "✖" and not entry.skipped
        entry.is_parent = self._parents.get(indent) == title
        if entry.is_parent:
            del self._parents[indent]
        if mark in "✖⚠":
            self._error = entry.error = PrintedFailure(("", title))
            self._error_indent = " " * (indent + 2)
        self.entries.append(entry)


def _add_text(error: PrintedFailure, line: str) -> None:
    """The error's properties follow its frames. They are left out, as they would change its shape."""
    if not error.lines:
        error.add(_QUOTED.sub(r"\1\2", line))
    elif _FRAME.match(line) or not _FRAME.match(error.lines[-1]):
        error.add(line)


def title_of(text: str) -> str:
    timed = _TIMED.fullmatch(text)
    return timed[1] if timed else text
