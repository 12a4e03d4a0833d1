"""One run of cargo nextest."""

import re
from collections import defaultdict

from flakewarden.model.logs import Counts, LoggedRun
from flakewarden.model.results import Result
from flakewarden.runners.cargo.panics import failure_from
from flakewarden.runners.entries import PASS, SKIP, Key
from flakewarden.runners.log import tally
from flakewarden.runners.text import ClippedText

START = r" {4}Starting \d++ tests? across \d++ binar"

# The status is padded to 12 columns, which a test's indented output does not match.
_STATUS = re.compile(
    r"(?=.{12} \[) *+(?:TRY (\d++) )?([A-Z][A-Z +-]*?)(?: \d++/\d++)?"
    r" \[[ >\d.s]*+\] (?:\([^)]*+\) )?(\S++) ++(\S.*)"
)
_SUMMARY = re.compile(r" {5}Summary \[[ \d.s]++\] (\d{1,9})(/\d++)? tests? run: (.*)")
_PASSES = ("PASS", "LEAK", "FLAKY")
_FAILURE = re.compile(r"X?FAIL|SIG|ABO?RT|SEGV|TIMEOUT|TMT|LEAK-FAIL|LKFAIL|FL\+LK")


class NextestOutput:
    def __init__(self, run: LoggedRun) -> None:
        self.run = run
        self.counts: Counts | None = None
        self.summary_line = 0
        self._failed_tries: dict[Key, dict[str, ClippedText]] = defaultdict(dict)
        self._output: ClippedText | None = None
        self._passed: dict[Key, Result] = {}

    def read(self, line: str, line_number: int) -> None:
        if line[12:14] != " [":
            if self._output:
                self._output.add(line.removeprefix("    ") + "\n")
        elif summary := _SUMMARY.match(line):
            self.summary_line = self.summary_line or line_number
            self._read_summary(summary)
        elif status := _STATUS.match(line):
            self._read_status(status[2], (status[3], status[4].rstrip()), attempt=status[1] or "1")

    def _read_status(self, word: str, test: Key, attempt: str) -> None:
        self._output = None
        if word in _PASSES or word == "SKIP":
            self._passed[test] = SKIP if word == "SKIP" else PASS
            if word == "FLAKY":
                self._failed_tries[test].setdefault("1", ClippedText())
        elif _FAILURE.match(word):
            # It is printed again after the summary, and its output may follow either line.
            output = self._failed_tries[test].setdefault(attempt, ClippedText())
            self._output = None if str(output) else output

    def _read_summary(self, summary: re.Match[str]) -> None:
        count = tally(summary[3])
        passed = count.get("passed", 0)
        self.counts = Counts(passed, int(summary[1]) - passed, count.get("skipped", 0))
        self._output = None
        if summary[2]:
            self.run.problem = "it stopped before it had run every test"

    def finish(self) -> None:
        run = self.run
        run.tests.update(self._passed)
        if self.counts:
            run.names_every_pass = sum(result.passes for result in run.tests.values()) >= self.counts.passed
        for test, tries in self._failed_tries.items():
            for output in tries.values():
                run.add(test, failure_from(str(output)), retry=True)
