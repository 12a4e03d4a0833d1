"""Vitest's log: a line for each file or test, then the failures under banners, then a summary."""

import re
from collections import Counter

from flakewarden.model.logs import Counts
from flakewarden.model.results import Result
from flakewarden.runners.entries import PASS, SKIP, Key
from flakewarden.runners.log import LogReader, tally
from flakewarden.runners.printed import PrintedFailure, add_failures, add_outside_tests

_VERSION = re.compile(r" RUN  v(\d{1,9})\.(\d{1,9})")
_COUNTS_EXPECTED_FAILURES = (4, 1)  # the first version that does
_BANNER = re.compile(r"⎯++ Failed (Suites|Tests) \d")
# A project's name is between bars, or between spaces when it is in colour.
_PLACE = re.compile(
    r"(?:\|(?P<bars>[^|]++)\| | (?P<spaces>\S.{0,100}?)  )?+"
    r"(?P<file>\S.{0,500}?\.[a-z]{1,8})(?::\d++:\d++)?(?= > | \[ |  ?\(\d++ tests?|$)(?P<rest>.*)"
)
_NOTES = re.compile(
    r"(?: {1,2}\d{1,9}ms)?(?: \(retry x(\d{1,4})\))?(?: \(repeat x\d{1,4}\))?(?: \d{1,9} MB heap used)?$"
)
_MAX_NOTES_CHARS = 80
_MARKS = ("✓ ", "↓ ", "❯ ", "× ", "□ ")
_LISTED = tuple(indent + mark for indent in (" ", "   ") for mark in _MARKS)
_JOIN = "\n"  # between a project and a file, until the run's end


class VitestLog(LogReader):
    signs = (r" RUN  v\d+\.\d", r" Test Files  \d", r"⎯+ Failed (?:Suites|Tests) \d")

    def _reset(self) -> None:
        self._version = (0, 0)
        self._most_retries = 0  # of any one test
        self._file = ""  # whose tests may be listed now
        self._files: set[str] = set()
        self._files_with_skips: set[str] = set()
        self._listed: list[tuple[Key, Result]] = []
        self._failures: dict[str, list[PrintedFailure]] = {"Suites": [], "Tests": []}
        self._section: list[PrintedFailure] | None = None
        self._headings: list[PrintedFailure] = []  # tests with the same error share its text
        self._expects_heading = False
        self._summary: dict[str, str] = {}
        self._summary_line = 0
        self._in_test_output = False
        self._in_printed_run = False

    def read(self, line: str) -> None:
        if self._in_printed_run:
            self._in_printed_run = not line.startswith("   Duration  ")
        elif line.startswith(" RUN  v"):
            self._read_start(line)
        elif line.startswith("⎯"):
            self._read_rule(line)
        elif line.startswith((" Test Files  ", "      Tests  ", "     Errors  ")):
            self._read_summary(line)
        elif self._section is not None and line.startswith(" FAIL  "):
            self._read_heading(self._section, line[7:])
        elif self._headings:
            self._read_text(line)
        elif line.startswith(_LISTED) and self.open_run and not self._summary_line:
            self._read_listed(line)
        elif line.startswith(("stdout | ", "stderr | ")):
            self._in_test_output = True
        elif line:
            self._expects_heading = False

    def _read_start(self, line: str) -> None:
        if not (version := _VERSION.match(line)):
            return
        if self._in_test_output and self.open_run and not self._summary_line:
            self._in_printed_run = True
        else:
            self.close()
            self.begin()
            self._version = int(version[1]), int(version[2])

    def _read_listed(self, line: str) -> None:
        """A test that is indented further lacks the titles of its groups, and so has no name."""
        mark, _, text = line.lstrip(" ").partition(" ")
        if line.startswith("   "):
            self._add_listed(mark, self._file, text)
        elif place := _place(text):
            self._file, rest = place
            self._files.add(self._file)
            self._in_test_output = False
            if rest.startswith(" > "):
                self._add_listed(mark, self._file, rest[3:])
            elif mark == "↓" or "skipped" in rest or "todo" in rest:
                self._files_with_skips.add(self._file)

    def _add_listed(self, mark: str, file: str, text: str) -> None:
        notes = _NOTES.search(text, max(0, len(text) - _MAX_NOTES_CHARS))
        if not file or not notes:
            return
        test, retries = (file, text[: notes.start()]), int(notes[1] or 0)
        self._most_retries = max(self._most_retries, retries)
        if mark == "✓":
            self._listed.append((test, Result(passes=1, failures=retries) if retries else PASS))
        elif mark in ("↓", "□"):
            self._listed.append((test, SKIP))
            self._files_with_skips.add(file)

    def _read_rule(self, line: str) -> None:
        self._headings = []
        self._expects_heading = True
        if banner := _BANNER.match(line):
            self._section = self._failures[banner[1]] = []
            self._in_test_output = False
            if not self.open_run:
                self.begin()

    def _read_heading(self, section: list[PrintedFailure], text: str) -> None:
        place = _place(text)
        if not place or not place[1]:  # a file alone is Jest's
            return
        file, rest = place
        failure = PrintedFailure((file, rest[3:] if rest.startswith(" > ") else ""), self._expects_heading)
        if not self._expects_heading:
            self._headings = []
        if self._headings:
            failure.lines = self._headings[0].lines
        self._headings.append(failure)
        section.append(failure)

    def _read_text(self, line: str) -> None:
        self._expects_heading = False
        self._headings[0].add_unless_source(line)

    def _read_summary(self, line: str) -> None:
        """The run stays open: failures go to another stream, which a log may show after the summary."""
        label, _, counts = line.strip().partition("  ")
        if label == "Test Files" and not self.open_run:
            self.begin()
        if label == "Test Files" or "Test Files" in self._summary:
            self._summary[label] = counts
            self._summary_line = self.line_number

    def _finish_run(self) -> None:
        run = self.run
        suites, counts = self._suites(), self._counts()
        run.suites = {suites[file] for file in self._files}
        if self._files:
            run.suites_with_skips = {suites[file] for file in self._files_with_skips}
        for (file, name), result in self._listed:
            run.add((suites[file], name), PASS if self._may_be_meant_to_fail(result) else result)

        for failure in (*self._failures["Suites"], *self._failures["Tests"]):
            file, name = failure.test
            failure.test = (suites[file], name or suites[file])
        named = add_failures(run, self._failures["Tests"], counts.failed if counts else None)
        if "failed" in self._summary.get("Test Files", "failed"):
            for failure in self._failures["Suites"]:
                add_outside_tests(run, failure)
                run.suites.discard(failure.test[0])

        if counts:
            run.names_every_pass = 0 < counts.passed == sum(result.passes for _, result in self._listed)
            run.problem = run.problem or self._problem()
            self.end(counts, named, last_line=self._summary_line)

    def _may_be_meant_to_fail(self, result: Result) -> bool:
        """Such a test uses up its retries, and then shows just like one that passed on its last."""
        if not 0 < result.failures == self._most_retries:
            return False
        counted = self._summary.get("Tests") if self._version >= _COUNTS_EXPECTED_FAILURES else None
        return counted is None or "expected fail" in counted

    def _suites(self) -> dict[str, str]:
        """A path is relative to its project. Where projects share one, their names stand in for folders."""
        failed = (failure.test[0] for section in self._failures.values() for failure in section)
        places = {place: place.partition(_JOIN) for place in (*self._files, *failed)}
        uses = Counter(path for _, _, path in places.values())
        return {
            place: f"{project.rpartition('/')[2]}/{path}" if project and uses[path] > 1 else path
            for place, (project, _, path) in places.items()
        }

    def _counts(self) -> Counts | None:
        if "Tests" not in self._summary:
            return None
        tests = tally(self._summary["Tests"])
        skipped = sum(tests.get(word, 0) for word in ("skipped", "todo", "expected"))
        return Counts(tests.get("passed", 0), tests.get("failed", 0), skipped)

    def _problem(self) -> str:
        for summary in (self._summary["Test Files"], self._summary["Tests"]):
            parts, _, total = summary.partition("(")
            if total and total.rstrip(") ") != str(sum(tally(parts).values())):
                return "some of its tests did not finish"
        if "Errors" in self._summary:
            return "it caught an error outside any test"
        if "failed" in self._summary["Test Files"] and not any(self._failures.values()):
            return "a file failed, and it does not say how"
        return ""


def _place(text: str) -> tuple[str, str] | None:
    """The project and the file, joined, and what follows them."""
    found = _PLACE.match(text)
    if not found:
        return None
    project = found["bars"] or found["spaces"] or ""
    return project + _JOIN + found["file"], found["rest"]
