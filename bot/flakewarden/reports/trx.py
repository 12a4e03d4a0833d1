"""TRX, which `dotnet test` writes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from flakewarden.model.results import Result
from flakewarden.reports import limits
from flakewarden.reports.xmlstream import XmlReader, too_deep
from flakewarden.runners import dotnet
from flakewarden.runners.entries import PASS, SKIP, Findings
from flakewarden.runners.text import ClippedText, failure

_RESULT_TAGS = ("UnitTestResult", "TestResultAggregation", "WebTestResult")
_DEFAULT_OUTCOME = "Error"  # by the schema
_RUN_ERRORS = ("Error", "Failed", "Aborted", "Timeout")
_PASSED = ("Passed", "PassedButRunAborted", "Warning", "Completed")
_SKIPPED = ("NotExecuted", "Inconclusive", "Pending")
# The run's errors that only repeat that a test failed: xUnit.net's, and Microsoft.Testing.Platform's.
_ECHO = re.compile(r"\[FAIL\]$|^Exit code indicates failure: '2'")


def read(texts: Iterator[str], findings: Findings) -> None:
    _Reader(findings).read(texts)


@dataclass
class _OpenResult:
    attributes: dict[str, str]
    error: ClippedText = field(default_factory=ClippedText)
    has_rows: bool = False
    has_failed_row: bool = False


class _Reader(XmlReader):
    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._path = [""]  # so that every element has a parent
        self._open: list[_OpenResult] = []  # a data-driven test holds a result for each row
        # Classes are defined apart from the results, before or after them, and joined by the test's id.
        self._results: list[tuple[str, str, Result]] = []
        self._classes: dict[str, str] = {}
        self._defined_id = ""
        self._run_error: ClippedText | None = None

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._path) > limits.MAX_XML_DEPTH:
            raise too_deep()
        self._path.append(tag)
        if tag in _RESULT_TAGS:
            self._open.append(_OpenResult(attributes))
        elif tag in ("Message", "StackTrace") and self._path[-2] == "ErrorInfo" and self._open:
            self._open[-1].error.add("\n")
            self._parser.CharacterDataHandler = self._open[-1].error.add
        elif tag == "Times":
            self._findings.note_start(attributes.get("start", ""))
        elif tag == "UnitTest":
            self._defined_id = attributes.get("id", "")
        elif tag == "TestMethod":
            self._classes[self._defined_id] = attributes.get("className", "").partition(",")[0].strip()
            self._findings.budget.spend_name(self._classes[self._defined_id] + self._defined_id)
        elif tag == "ResultSummary" and attributes.get("outcome") in ("Aborted", "Timeout"):
            self._findings.crash = "the run was aborted"
        elif tag == "RunInfo" and attributes.get("outcome", _DEFAULT_OUTCOME) in _RUN_ERRORS:
            self._run_error = ClippedText()
        elif tag == "Text" and self._run_error:
            self._parser.CharacterDataHandler = self._run_error.add

    def _end(self, tag: str) -> None:
        self._path.pop()
        self._parser.CharacterDataHandler = None
        if tag in _RESULT_TAGS:
            self._close_result()
        elif tag == "RunInfo" and self._run_error:
            self._close_run_error(str(self._run_error).strip())
        elif tag == "TestRun":
            self._root_closed()

    def _close_run_error(self, text: str) -> None:
        """A crashed host or adapter shows only here: the summary says just "Failed"."""
        self._run_error = None
        if not _ECHO.search(text):
            self._findings.crash = f"the run had an error ({' '.join(text.split())[:200]})"

    def _close_result(self) -> None:
        test_id = self._open[0].attributes.get("testId", "")  # a row's own id may have no definition
        closed = self._open.pop()
        outcome = closed.attributes.get("outcome", _DEFAULT_OUTCOME)
        failed = outcome not in _PASSED and outcome not in _SKIPPED
        if self._open:
            self._open[-1].has_rows = True
            self._open[-1].has_failed_row |= failed or closed.has_failed_row
        # The rows are the tests. Their sum counts only if it failed when none of them did.
        if closed.has_rows and (closed.has_failed_row or not failed):
            return
        unfailed = PASS if outcome in _PASSED else SKIP
        result = failure("", str(closed.error)) if failed else unfailed
        name, budget = closed.attributes.get("testName", "").strip(), self._findings.budget
        budget.spend_entry((test_id, name))
        self._results.append((test_id, name, budget.afford(result) if failed else result))

    def _finish(self) -> None:
        batch = self._findings.new_batch(dotnet.RUNNER.dialect)
        try:
            for test_id, name, result in self._results:
                suite = self._classes.get(test_id, "")
                self._findings.budget.spend_name(suite)
                batch.put((suite, name), result)
        finally:
            batch.settle(one_test=False)
