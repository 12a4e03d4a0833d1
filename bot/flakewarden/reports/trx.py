"""TRX, which `dotnet test` writes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from flakewarden.reports import limits, xmlstream
from flakewarden.reports.entries import PASS, SKIP, Batch, Findings
from flakewarden.reports.limits import Budget
from flakewarden.reports.text import Excerpt, failure_message
from flakewarden.triage.results import Result

_RESULT_TAGS = ("UnitTestResult", "TestResultAggregation")
_PASSED = ("Passed", "PassedButRunAborted", "Warning", "Completed")
_SKIPPED = ("NotExecuted", "Inconclusive", "Pending")


def read(texts: Iterator[str], findings: Findings) -> None:
    reader = _Reader(findings)
    try:
        xmlstream.feed(reader.parser, texts)
    finally:
        reader.close()


@dataclass
class _OpenResult:
    attributes: dict[str, str]
    error: Excerpt = field(default_factory=Excerpt)
    has_rows: bool = False
    has_failed_row: bool = False


class _Reader:
    def __init__(self, findings: Findings) -> None:
        self.parser = xmlstream.new_parser()
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self._findings = findings
        self._path: list[str] = []
        self._open: list[_OpenResult] = []  # a data-driven test holds a result for each row
        # Classes are defined apart from the results, before or after them, and joined by the test's id.
        self._results: list[tuple[str, str, Result]] = []
        self._classes: dict[str, str] = {}
        self._defined_id = ""
        self._run_info = Excerpt()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._path.append(tag)
        if len(self._path) > limits.MAX_XML_DEPTH:
            raise xmlstream.too_deep()
        if tag in _RESULT_TAGS:
            self._open.append(_OpenResult(attributes))
        elif tag in ("Message", "StackTrace") and self._path[-2] == "ErrorInfo" and self._open:
            self._open[-1].error.add("\n")
            self.parser.CharacterDataHandler = self._open[-1].error.add
        elif tag == "UnitTest":
            self._defined_id = attributes.get("id", "")
        elif tag == "TestMethod":
            self._classes[self._defined_id] = attributes.get("className", "").partition(",")[0].strip()
        elif tag == "ResultSummary" and attributes.get("outcome") in ("Aborted", "Timeout"):
            self._findings.crash = "the run was aborted"
        elif tag == "Text" and self._path[-2] == "RunInfo":
            self._run_info = Excerpt()
            self.parser.CharacterDataHandler = self._run_info.add

    def _end(self, tag: str) -> None:
        self._path.pop()
        self.parser.CharacterDataHandler = None
        if tag in _RESULT_TAGS:
            self._close_result()
        elif tag == "RunInfo" and "test run was aborted" in str(self._run_info).lower():
            self._findings.crash = "the run was aborted"  # a crashed host's summary says only "Failed"

    def _close_result(self) -> None:
        test_id = self._open[0].attributes.get("testId", "")  # a row's own id may have no definition
        closed = self._open.pop()
        outcome = closed.attributes.get("outcome", "Error")  # the schema's default
        failed = outcome not in _PASSED and outcome not in _SKIPPED
        if self._open:
            self._open[-1].has_rows = True
            self._open[-1].has_failed_row |= failed or closed.has_failed_row
        # The rows are the tests. Their sum counts only if it failed when none of them did.
        if closed.has_rows and (closed.has_failed_row or not failed):
            return
        if failed:
            result = Result(failures=1, message=failure_message("", str(closed.error)))
        else:
            result = PASS if outcome in _PASSED else SKIP
        self._findings.budget.spend_entry()
        self._results.append((test_id, closed.attributes.get("testName", "").strip(), result))

    def close(self) -> None:
        batch = Batch(Budget())  # the job has paid for these entries already
        for test_id, name, result in self._results:
            batch.add((self._classes.get(test_id, ""), name), result)
        batch.settle(one_test=False)
        self._findings.batches.append(batch)
