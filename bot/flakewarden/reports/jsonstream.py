"""A JSON document, decoded one small value at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from typing import Any, TypeVar

from flakewarden.reports import limits
from flakewarden.reports.limits import Unreadable, affordable_json, check_item_size, too_many_parts
from flakewarden.runners.text import storable

Record = dict[str, Any]
_Item = TypeVar("_Item")

_NEXT = re.compile(r"[^\s,:]")  # of the punctuation, only brackets matter here
_AFTER_VALUE = re.compile(r"\s*[,:\]}]")
_DECODER = json.JSONDecoder(strict=False)
_YEAR_3000 = 32_503_680_000_000  # in milliseconds
_SHORT_VALUE = 2**16  # with one more piece of the file, it is still cheap to decode
_ITEM = "test or other value"


class JsonStream:
    """`json.load` would hold every test's output at once, and keep nothing of a cut file.

    ijson takes quadratic time over a long string, and refuses the raw control characters and half
    characters that tests print.
    """

    def __init__(self, texts: Iterator[str]) -> None:
        self._texts = texts
        self._buffer = ""
        self._position = 0
        self._waiting = ""  # read, but too much to decode with the buffer

    def find(self, key: str, wanted: dict[str, object]) -> bool:
        """Enter the object that comes next, and stop before the value of its own `key`.

        The keys of `wanted` that come before it are given their values.
        """
        if self.take("{"):
            while not self.take("}"):
                name = self.value()
                if name == key:
                    return True
                value = self.value()
                if isinstance(name, str) and name in wanted:
                    wanted[name] = value
        return False

    def fields(self) -> Iterator[object]:
        """Of the object that comes next. The caller takes each one's value."""
        if not self.take("{"):
            raise Unreadable("has something else where a JSON object belongs")
        while not self.take("}"):
            yield self.value()

    def items(self) -> Iterator[None]:
        """Stops before each item of the list that comes next. The caller takes it."""
        if not self.take("["):
            raise Unreadable("has something else where a JSON list belongs")
        while not self.take("]"):
            yield

    def records(self) -> Iterator[Record]:
        for _ in self.items():
            record = self.value()
            if not isinstance(record, dict):
                raise Unreadable("has a test that is not a JSON object")
            yield record

    def take(self, bracket: str) -> bool:
        if found := self._peek() == bracket:
            self._position += 1
        return found

    def value(self) -> object:
        self._peek()
        while True:
            with suppress(ValueError, RecursionError):
                value, end = _DECODER.raw_decode(self._buffer, self._position)
                # A number may go on in the next piece.
                if not isinstance(value, int | float) or _AFTER_VALUE.match(self._buffer, end):
                    self._position = end
                    return value
            self._read_more()

    def _peek(self) -> str:
        while not (found := _NEXT.search(self._buffer, self._position)):
            self._position = len(self._buffer)
            self._read_more()
        self._position = found.start()
        return found[0]

    def _read_more(self) -> None:
        """A value is decoded afresh after each read, so the buffer doubles to keep the time linear."""
        pieces = [self._buffer[self._position :]]
        held = size = len(pieces[0])
        check_item_size(held, _ITEM)
        for text in chain([self._waiting], self._texts):
            pieces.append(text)
            size += len(text)
            if size > min(2 * held, limits.MAX_ITEM_BYTES):
                break
        if size == held:
            raise Unreadable("is cut short or damaged")
        joined = "".join(pieces)
        is_cheap = held <= _SHORT_VALUE and not self._waiting
        self._buffer = joined if is_cheap else affordable_json(joined)
        self._position, self._waiting = 0, joined[len(self._buffer) :]
        if len(self._buffer) <= held:
            raise too_many_parts(_ITEM)


def text_in(record: Record, name: str) -> str:
    return text_of(record.get(name))


def text_of(value: object) -> str:
    return storable(value) if isinstance(value, str) else ""


def list_in(record: Record, name: str, kind: type[_Item]) -> list[_Item]:
    value = record.get(name)
    return [item for item in value if isinstance(item, kind)] if isinstance(value, list) else []


def date_of(milliseconds: object) -> str:
    if isinstance(milliseconds, int | float) and 0 < milliseconds < _YEAR_3000:
        return datetime.fromtimestamp(milliseconds // 1000, UTC).isoformat()
    return ""
