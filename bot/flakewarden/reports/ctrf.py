"""CTRF, the Common Test Report Format: JSON, decoded one test at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from flakewarden.model.results import Result
from flakewarden.reports import limits
from flakewarden.reports.limits import Unreadable, affordable_json, check_item_size, too_many_parts
from flakewarden.runners.dialect import Signs
from flakewarden.runners.entries import PASS, SKIP, Findings
from flakewarden.runners.registry import UNKNOWN_DIALECT, dialect_of
from flakewarden.runners.text import failure, storable

_FORMAT = re.compile(r'"reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"tests"\s*:\s*\[\s*\{')
_RESULTS = re.compile(r'"results"\s*:\s*\{')
_TOOL = re.compile(r'"tool"\s*:\s*\{')
_NEXT = re.compile(r"[^\s,:]")  # of the punctuation, only brackets matter here
_AFTER_VALUE = re.compile(r"\s*[,:\]}]")
_DECODER = json.JSONDecoder(strict=False)
_YEAR_3000 = 32_503_680_000_000  # in milliseconds
_MAX_RETRIES = 1000
_SHORT_VALUE = 2**16  # with one more piece of the file, it is still cheap to decode
_ITEM = "test or other value"


def recognises(head: str) -> bool:
    # Reports older than version 1.0 do not name their format.
    return head.lstrip().startswith("{") and bool(
        _FORMAT.search(head) or (_RESULTS.search(head) and _TOOL.search(head))
    )


def read(texts: Iterator[str], findings: Findings) -> None:
    batch = findings.new_batch(UNKNOWN_DIALECT)
    signs = Signs(batch.tests)
    try:
        for test in _tests(texts, signs, findings):
            batch.add((_suite(test), _text(test, "name").strip()), _result(test))
    finally:
        batch.doubts = dialect_of(signs)
        batch.settle(one_test=False)


def _tests(texts: Iterator[str], signs: Signs, findings: Findings) -> Iterator[dict[str, Any]]:
    document = _Json(texts)
    passed_over: dict[str, object] = {"tool": None, "summary": None}
    if not (document.find("results", {}) and document.find("tests", passed_over) and document.take("[")):
        raise Unreadable("has no list at results.tests")
    if isinstance(tool := passed_over["tool"], dict):
        signs.tool = _text(tool, "name").lower()
    match passed_over["summary"]:
        case {"start": int(milliseconds)} if 0 < milliseconds < _YEAR_3000:
            findings.started = datetime.fromtimestamp(milliseconds // 1000, UTC).isoformat()
    while not document.take("]"):
        test = document.value()
        if not isinstance(test, dict):
            raise Unreadable("has a test that is not a JSON object")
        yield test


class _Json:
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


def _text(record: dict[str, Any], name: str) -> str:
    value = record.get(name)
    return storable(value) if isinstance(value, str) else ""


def _suite(test: dict[str, Any]) -> str:
    if isinstance(path := test.get("suite"), list) and path:
        return storable(" > ".join(part for part in path if isinstance(part, str)))
    return _text(test, "suite").strip() or _text(test, "filePath")


def _result(test: dict[str, Any]) -> Result:
    status = _text(test, "status").strip().lower()
    if status in ("skipped", "pending", "other"):
        return SKIP
    if status not in ("passed", "failed"):
        raise Unreadable(f"has a test with the status {status[:40]!r}, which CTRF does not define")
    attempts = test.get("retryAttempts")
    failed = [
        attempt
        for attempt in (attempts if isinstance(attempts, list) else ())
        if isinstance(attempt, dict) and attempt.get("status") == "failed"
    ]
    retries = test.get("retries")
    retries = int(retries) if isinstance(retries, int) and 0 < retries <= _MAX_RETRIES else 0
    # Some reporters list the last attempt among the retries, and some do not.
    if status == "passed":
        passes, failures = 1, len(failed) or retries or int(test.get("flaky") is True)
    else:
        passes, failures = 0, max(len(failed), retries + 1)
    if not failures:
        return PASS
    tries = (failure(_text(record, "message"), _text(record, "trace")) for record in [*failed, test])
    told = [attempt for attempt in tries if attempt.message]
    result = Result(passes, failures, message=told[0].message if told else "", file=_text(test, "filePath"))
    return result.with_shapes(attempt.shape for attempt in told)
