"""The JSON of Jest, and of Vitest, which copies its layout. Tests get the names of their JUnit reports."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from flakewarden.model.results import Doubt, Result, add_up
from flakewarden.reports.jsonstream import JsonStream, Record, date_of, list_in, text_in, text_of
from flakewarden.reports.limits import MAX_XML_DEPTH, Unreadable
from flakewarden.runners import jest, vitest
from flakewarden.runners.entries import PASS, SKIP, Findings
from flakewarden.runners.locator import from_checkout
from flakewarden.runners.text import failure

_FORMAT = re.compile(
    r'\s*\{\s*"num(?:Failed|Total)TestSuites"|\s*\{.*?"assertionResults"\s*:\s*\[', re.DOTALL
)
_ONLY_JEST_WRITES = ("numRuntimeErrorTestSuites", "openHandles", "wasInterrupted")
_SKIPPED = ("pending", "skipped", "todo", "disabled")
_MAX_TRIES = 1000
# Vitest gives only the stack of a timeout, which it took when the test was declared.
_UNTOLD_TIMEOUT = re.compile(r"^Error: STACK_TRACE_ERROR(?=\n +at task )")
_UNTOLD_HOOK = Result(
    failures=1, doubt=Doubt.PSEUDO_TEST, message="A hook failed. Vitest's JSON does not say which."
)


def recognises(head: str) -> bool:
    return _FORMAT.match(head) is not None


def read(texts: Iterator[str], findings: Findings) -> None:
    document, by_jest = JsonStream(texts), False
    unexplained = 0  # of the files and groups that failed
    for field in document.fields():
        by_jest |= field in _ONLY_JEST_WRITES
        if field == "testResults":
            for _ in document.items():
                file = _TestFile(findings, by_jest=by_jest)
                file.read(document)
                unexplained -= len(file.failed_groups)
        elif field == "numFailedTestSuites":
            unexplained += count if isinstance(count := document.value(), int) else 0
        elif field == "coverageMap" and findings.batches:
            break  # it follows the tests, and may be huge
        elif field == "startTime":
            findings.note_start(date_of(document.value()))
        elif document.value() is True and field == "wasInterrupted":
            findings.crash = "Jest was interrupted"
    if unexplained > 0 and not by_jest:
        findings.new_batch(vitest.RUNNER.dialect).add(("", ""), _UNTOLD_HOOK)
        findings.batches[-1].scope = findings.folder


class _TestFile:
    def __init__(self, findings: Findings, *, by_jest: bool) -> None:
        self._findings = findings
        self._by_jest = by_jest
        self._about: Record = {}
        self.failed_groups: set[int] = set()  # hashes of their titles; the file is one too
        self._tests: list[tuple[str, Result]] = []  # they come before their file's name

    def read(self, document: JsonStream) -> None:
        for field in document.fields():
            if field == "assertionResults":
                for test in document.records():
                    self._add(test)
            elif field in ("name", "status", "message"):
                self._about[str(field)] = document.value()
            elif document.take("{"):  # coverage
                while not document.take("}"):
                    document.value()
            else:
                document.value()
        self._close()

    def _add(self, test: Record) -> None:
        titles = [*map(text_of, list_in(test, "ancestorTitles", str)), text_in(test, "title")]
        name = (" " if self._by_jest else " > ").join(filter(None, titles)).strip()
        if not self._by_jest and test.get("status") == "pending":
            self._findings.crash = f"{name} never ran"
        budget, result = self._findings.budget, self._result(test)
        budget.spend_entry((name,))
        if result.fails_job:
            depths = range(min(len(titles), MAX_XML_DEPTH))
            self.failed_groups.update(hash(tuple(titles[:depth])) for depth in depths)
        self._tests.append((name, budget.afford(result) if result.failures else result))

    def _result(self, test: Record) -> Result:
        status = text_in(test, "status")
        if status in _SKIPPED:
            return SKIP
        if status not in ("passed", "failed"):
            raise Unreadable(f"has a test with the unknown status {status[:40]!r}")
        passes = int(status == "passed")
        errors = list_in(test, "failureMessages", str)
        if self._by_jest:
            invocations = test.get("invocations")
            tries = invocations if isinstance(invocations, int) and 0 < invocations <= _MAX_TRIES else 1
            failures, errors = tries - passes, [*list_in(test, "retryReasons", str), *errors]
        else:
            # Vitest lists the errors of all tries as one. A try may have several, so they are not counted.
            failures = int(bool(errors) or not passes)
            errors = [_UNTOLD_TIMEOUT.sub("Error: Test timed out in …ms.", error) for error in errors]
        if not failures:
            return PASS
        told = add_up([failure("", error) for error in errors[:_MAX_TRIES] or [""]], one_test=True)
        return replace(told, passes=passes, failures=failures)

    def _close(self) -> None:
        path = _from_checkout(text_in(self._about, "name"), self._findings.folder)
        runner = jest.RUNNER if self._by_jest else vitest.RUNNER
        batch = self._findings.new_batch(runner.dialect)
        batch.scope = self._findings.folder
        message = text_in(self._about, "message")
        # Jest repeats its tests' failures in the message.
        has_own_error = "Test suite failed to run" in message if self._by_jest else bool(message)
        explained = any(result.fails_job for _, result in self._tests)
        if self._about.get("status") == "failed" and (has_own_error or not explained):
            self.failed_groups.add(hash(()))
            outside_tests = replace(failure("", message), doubt=Doubt.PSEUDO_TEST)
            self._tests.append((path, self._findings.budget.afford(outside_tests)))
        for name, result in self._tests:
            self._findings.budget.spend_name(path)
            batch.put((path, name), result)
        batch.settle(one_test=False)


def _from_checkout(path: str, folder: str) -> str:
    """Not from the project's folder: the report does not tell that, so only `gate` would know it."""
    inside = from_checkout(path)
    if inside == path and path.startswith(here := f"{Path.cwd().as_posix()}/") and here != "//":
        return Path(folder, path.removeprefix(here)).as_posix()
    return inside
