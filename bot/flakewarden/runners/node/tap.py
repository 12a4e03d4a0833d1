"""The TAP reporter of `node --test`, in which tests' own output becomes comments."""

import re

from flakewarden.runners.node.entry import NodeEntry
from flakewarden.runners.printed import PrintedFailure

_POINT = re.compile(r"(not )?ok \d++ - ((?:[^\\#]|\\.)*+)(#.*)?")
_ESCAPED = re.compile(r"\\([\\#])")
_BLOCKS = ("|-", "|", ">-")


class TapStream:
    """Other tools print TAP too, so a point counts only once Node's `duration_ms` follows it."""

    def __init__(self) -> None:
        self.entries: list[NodeEntry] = []
        self.start: int | None = None  # the line of the first
        self._entry: NodeEntry | None = None  # whose details are being read
        self._indent = 0  # of the last point
        self._field = ""

    def read(self, line: str, line_number: int) -> None:
        text = line.lstrip(" ")
        indent = len(line) - len(text)
        if self._entry and (indent > self._indent or not text):
            self._read_detail(self._entry, indent - self._indent, text)
            if self.entries and self.start is None:
                self.start = line_number
        elif text.startswith(("ok ", "not ok ")) and (point := _POINT.fullmatch(text)):
            title = _ESCAPED.sub(r"\1", point[2].removesuffix(" ") if point[3] else point[2])
            self._entry = NodeEntry(title, skipped=bool(point[3]), is_parent=indent < self._indent)
            self._entry.failed = bool(point[1]) and not point[3]
            self._entry.error = PrintedFailure(("", title)) if self._entry.failed else None
            self._indent, self._field = indent, ""
        else:
            self._entry = None

    def _read_detail(self, entry: NodeEntry, depth: int, text: str) -> None:
        if depth == 2 and text:
            self._field, _, text = text.partition(": ")
            if self._field == "...":
                self._entry = None
            elif self._field == "duration_ms":
                self.entries.append(entry)
            elif self._field == "failureType" and text == "'subtestsFailed'":
                entry.error = None
            elif self._field == "error" and entry.error and text not in _BLOCKS:
                entry.error.add(text[1:-1])
        elif entry.error and self._field == "error":
            entry.error.add(text)
        elif entry.error and self._field == "stack":
            entry.error.add(f"    at {text}")
