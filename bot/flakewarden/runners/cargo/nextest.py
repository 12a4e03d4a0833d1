"""One run of cargo nextest."""

import re
from collections import Counter, defaultdict

from flakewarden.model.logs import Counts, LoggedRun
from flakewarden.model.results import Result
from flakewarden.runners.cargo.panics import failure_from
from flakewarden.runners.entries import PASS, SKIP, Key
from flakewarden.runners.text import ClippedText

START = r" {4}Starting \d++ tests? across \d++ binar"

# The status is padded to 12 columns, which a test's indented output does not match.
_STATUS = re.compile(
    r"(?=.{12} \[) *+(?:TRY (\d++) )?([A-Z][A-Z +-]*?)(?: \d++/\d++)?"
    r" \[[ >\d.s]*+\] (?:\([^)]*+\) )?(\S++) ++(\S.*)"
)
_SUMMARY = re.compile(r" {5}Summary \[[ \d.s]++\] (\d{1,9})(/\d++)? tests? run: (.*)")
_PASSES = ("PASS", "LEAK", "FLAKY")
_FAILURES = (
    "FAIL",
    "SIG",
    "ABORT",
    "ABRT",
    "SEGV",
    "TIMEOUT",
    "TMT",
    "XFAIL",
    "LEAK-FAIL",
    "LKFAIL",
    "FL+LK",
)


class NextestOutput:
    def __init__(self, run: LoggedRun) -> None:
        self.run = run
        self.counts: Counts | None = None
        self._failed_tries: dict[Key, dict[str, ClippedText]] = defaultdict(dict)
        self._output: ClippedText | None = None
        self._passed: dict[Key, Result] = {}

    def read(self, line: str) -> None:
        if line[12:14] != " [":
            if self._output:
                self._output.add(line.removeprefix("    ") + "\n")
        elif summary := _SUMMARY.match(line):
            self._read_summary(summary)
        elif status := _STATUS.match(line):
            self._read_status(status[2], (status[3], status[4].rstrip()), attempt=status[1] or "1")

    def _read_status(self, word: str, test: Key, attempt: str) -> None:
        self._output = None
        if word in _PASSES or word == "SKIP":
            self._passed[test] = SKIP if word == "SKIP" else PASS
            if word == "FLAKY":
                self._failed_tries[test].setdefault("1", ClippedText())
        elif word.startswith(_FAILURES):
            # It is printed again after the summary, and its output may follow either line.
            output = self._failed_tries[test].setdefault(attempt, ClippedText())
            self._output = None if str(output) else output

    def _read_summary(self, summary: re.Match[str]) -> None:
        count = Counter({word: int(n) for n, word in re.findall(r"\b(\d{1,9}) (passed|skipped)", summary[3])})
        self.counts = Counts(count["passed"], int(summary[1]) - count["passed"], count["skipped"])
        self._output = None
        if summary[2]:
            self.run.problem = "it stopped before it had run every test"

    def finish(self) -> None:
        run = self.run
        run.tests.update(self._passed)
        if self.counts:
            run.names_every_pass = sum(it is PASS for it in self._passed.values()) >= self.counts.passed
        for test, tries in self._failed_tries.items():
            for output in tries.values():
                run.add(test, failure_from(str(output)), retry=True)
