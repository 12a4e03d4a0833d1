"""Jest's log: a PASS or FAIL line for each file, with its tests and failures under it."""

import re

from flakewarden.model.logs import Counts
from flakewarden.runners.entries import PASS, SKIP, Key
from flakewarden.runners.log import LogReader, names_every_pass, tally
from flakewarden.runners.outline import Outline
from flakewarden.runners.printed import PrintedFailure, add_failures, add_outside_tests, joined

_FAILED_TO_RUN = "Test suite failed to run"
_FILE = re.compile(r" ?(PASS|FAIL) ++(\S.*\.[a-z]{1,8})(?: \(\d[^()]*+\))? *+")
_ERRORS_OF_FILE = "Errors thrown in "  # the github-actions reporter
_RETRIED = "LOGGING RETRY ERRORS "
_ATTEMPT = re.compile(r" ?RETRY \d+ ?")
_NOT_A_TEST = re.compile(r"Console$| |(?:Validation|Deprecation) Warning|process\.exit called with")
_TIME = re.compile(r" \([\d.]++ ?m?s\)$")
_PASSED, _FAILED, _SKIPPED = ("✓ ", "√ "), ("✕ ", "× "), ("○ skipped ", "✎ todo ")


class JestLog(LogReader):
    signs = (r" ?(?:PASS|FAIL) .*\.[cm]?[jt]sx?(?: \(\d|$)", r"Test Suites: \d")

    def _reset(self) -> None:
        self._failed_file = ""  # whose failures may come now
        self._listed_file = ""  # whose tests may come now
        self._outline = Outline()
        self._failures: list[PrintedFailure] = []
        self._failure: PrintedFailure | None = None  # the one whose text is being read
        self._retries: list[PrintedFailure] = []  # they come before the line that names their file
        self._retried: dict[Key, list[PrintedFailure]] = {}
        self._file_counts: dict[str, int] = {}
        self._file_line = 0
        self._is_surely_jest = False  # a FAIL line alone may come from a test of another runner

    def read(self, line: str) -> None:
        if line.startswith("  ● "):
            self._read_heading(line[4:].rstrip())
        elif self._failure and (not line or line.startswith("    ")):
            self._read_text(self._failure, line)
        elif self._listed_file and line.startswith("  "):
            self._read_listed(line)
        elif line.startswith(("PASS ", " PASS ", "FAIL ", " FAIL ")):
            self._read_file(line)
        elif line.startswith(("Test Suites: ", "Tests: ")):
            self._read_summary(line)
        elif line.startswith((_RETRIED, " " + _RETRIED)):
            self._failure = PrintedFailure(("", line.partition(_RETRIED)[2].strip()))
            self._retries.append(self._failure)
        elif line.startswith(_ERRORS_OF_FILE):
            self._failed_file = _path(line.removeprefix(_ERRORS_OF_FILE))
        elif line == "Summary of all failing tests":  # no test's output comes between these
            self._failures.clear()
        elif not line:
            self._listed_file = ""
        elif self._retries and _ATTEMPT.fullmatch(line):
            self._read_attempt(line)
        elif line.startswith("  "):  # another block, such as console.log
            self._failure = None

    def _read_file(self, line: str) -> None:
        found = _FILE.fullmatch(line)
        if not found:
            return
        file = _path(found[2])
        self.run.suites.add(file)
        self._failed_file = file if found[1] == "FAIL" else ""
        self._file_line = self.line_number
        if found[1] == "PASS":
            self._confirm_run()
        self._listed_file, self._outline, self._failure = file, Outline(), None
        for attempt in self._retries:
            self._retried.setdefault((file, attempt.test[1]), []).append(attempt)
        self._retries.clear()

    def _confirm_run(self) -> None:
        if self.open_run and not self._is_surely_jest:
            self._is_surely_jest = True
            self.spans[-1] = range(self._file_line, self._file_line)

    def _read_attempt(self, line: str) -> None:
        if line.strip() != "RETRY 1":
            self._failure = PrintedFailure(self._retries[-1].test)
            self._retries.append(self._failure)

    def _read_listed(self, line: str) -> None:
        text = line.lstrip(" ")
        indent = len(line) - len(text)
        if text.startswith(("FAIL ", "console.")):
            self._listed_file = ""
        elif not text.startswith((*_PASSED, *_FAILED, *_SKIPPED)):
            self._outline.add_heading(indent, text)
        elif (groups := self._outline.above(indent)) is not None and not text.startswith(_FAILED):
            passed = text.startswith(_PASSED)
            title = _TIME.sub("", text[2:]) if passed else text.split(" ", 2)[2]
            self.run.add((self._listed_file, " ".join([*groups, title])), PASS if passed else SKIP)

    def _read_heading(self, title: str) -> None:
        self._listed_file, self._failure = "", None
        if not self._failed_file or _NOT_A_TEST.match(title):
            return
        if title == _FAILED_TO_RUN:
            self._failure = PrintedFailure((_FAILED_TO_RUN, self._failed_file))
        else:
            self._failure = PrintedFailure((self._failed_file, title.replace(" › ", " ")))
        self._failures.append(self._failure)

    def _read_text(self, failure: PrintedFailure, line: str) -> None:
        if line.startswith("      at ") or not (line or failure.lines):
            failure.well_formed = True
            if not self._retries:
                self._confirm_run()
        failure.add_unless_source(line)

    def _read_summary(self, line: str) -> None:
        if line.startswith("Test Suites: "):
            self._file_counts = tally(line)
        elif "total" in self._file_counts:
            self._end_run(self._file_counts, tally(line))

    def _end_run(self, files: dict[str, int], tests: dict[str, int]) -> None:
        run = self.run
        counts = Counts(
            tests.get("passed", 0), tests.get("failed", 0), tests.get("skipped", 0) + tests.get("todo", 0)
        )
        run.names_every_pass = names_every_pass(run, counts.passed)
        named = self._add_failures(counts.failed, any_file_failed="failed" in files)
        if named == counts.failed:
            self._add_retries()
        if sum(files.get(word, 0) for word in ("passed", "failed", "skipped")) < files["total"]:
            run.problem = "it stopped before its last file"
        elif "failed" in files and not self._failures:
            run.problem = "a file failed, and it does not say how"
        self.end(counts, named)
        self._reset()

    def _add_failures(self, counted: int | None, *, any_file_failed: bool) -> int:
        of_tests = []
        for failure in self._failures:
            if failure.test[0] != _FAILED_TO_RUN:
                of_tests.append(failure)
            elif any_file_failed:
                self.run.suites.discard(failure.test[1])
                add_outside_tests(self.run, failure)
        return add_failures(self.run, of_tests, counted)

    def _add_retries(self) -> None:
        """A retried test that is not among the failures passed in the end."""
        for test, attempts in self._retried.items():
            last = self.run.tests.pop(test, PASS)
            self.run.add(test, joined(attempts))
            self.run.add(test, last, retry=True)

    def _finish_run(self) -> None:
        if self._is_surely_jest:
            self._add_failures(None, any_file_failed=True)
        else:
            self.drop_last_run()


def _path(text: str) -> str:
    """A project's name may stand before it: with two spaces in colour, and otherwise with one."""
    text = text.replace("\\", "/").rpartition("  ")[2]
    before_folder = text.partition("/")[0] if not text.startswith("@") else text.rpartition(" ")[0] + " "
    return text[before_folder.rfind(" ") + 1 :]
