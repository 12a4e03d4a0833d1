"""CTRF, the Common Test Report Format: JSON, decoded one test at a time."""

import re
from collections.abc import Iterator

from flakewarden.model.results import Result
from flakewarden.reports.jsonstream import JsonStream, Record, date_of, text_in
from flakewarden.reports.limits import Unreadable
from flakewarden.runners.dialect import Signs
from flakewarden.runners.entries import PASS, SKIP, Findings
from flakewarden.runners.registry import UNKNOWN_DIALECT, dialect_of
from flakewarden.runners.text import failure, storable

_FORMAT = re.compile(r'"reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"tests"\s*:\s*\[\s*\{')
_RESULTS = re.compile(r'"results"\s*:\s*\{')
_TOOL = re.compile(r'"tool"\s*:\s*\{')
_MAX_RETRIES = 1000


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
            batch.add((_suite(test), text_in(test, "name").strip()), _result(test))
    finally:
        batch.dialect = dialect_of(signs)
        batch.settle(one_test=False)


def _tests(texts: Iterator[str], signs: Signs, findings: Findings) -> Iterator[Record]:
    document = JsonStream(texts)
    passed_over: dict[str, object] = {"tool": None, "summary": None}
    if not (document.find("results", {}) and document.find("tests", passed_over)):
        raise Unreadable("has no list at results.tests")
    if isinstance(tool := passed_over["tool"], dict):
        signs.tool = text_in(tool, "name").lower()
    if isinstance(summary := passed_over["summary"], dict):
        findings.note_start(date_of(summary.get("start")))
    yield from document.records()


def _suite(test: Record) -> str:
    if isinstance(path := test.get("suite"), list) and path:
        return storable(" > ".join(part for part in path if isinstance(part, str)))
    return text_in(test, "suite").strip() or text_in(test, "filePath")


def _result(test: Record) -> Result:
    status = text_in(test, "status").strip().lower()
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
    tries = (failure(text_in(record, "message"), text_in(record, "trace")) for record in [*failed, test])
    told = [attempt for attempt in tries if attempt.message]
    result = Result(passes, failures, message=told[0].message if told else "", file=text_in(test, "filePath"))
    return result.with_shapes(attempt.shape for attempt in told)
