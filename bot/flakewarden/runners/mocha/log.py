"""Mocha's log: an outline of tests, a summary, and then a numbered block for each failure."""

import re
from collections import deque

from flakewarden.model.logs import Counts
from flakewarden.runners.entries import PASS, SKIP, Key
from flakewarden.runners.log import LogReader, names_every_pass
from flakewarden.runners.outline import Outline
from flakewarden.runners.printed import PrintedFailure

_ROOT_SUITE = "Mocha Tests"
_PASSING = r"  \d{1,9} passing \(\d+(?:ms|[smh])\)"
_IS_PASSING = re.compile(_PASSING)
_COUNT = re.compile(r"  (\d{1,9}) (pending|skipped|failing) *")
_NUMBERED = re.compile(r"(\d{1,9})\) (.*)")
_TIME = re.compile(r" \(\d++ms\)$")
_FLAT = re.compile(r": \d++ms$")  # the list reporter, which does not say where a suite's title ends
_TICKS = ("✔ ", "✓ ", "√ ")
_OTHER_SUMMARIES = ("Test Suites: ", " Test Files  ", "ℹ tests ")  # these runners print ticks too
_TITLE_INDENT = 7
_MAX_SUMMARY_LINES = 20
_MAX_LISTED = 200_000

_Listed = tuple[int, Key | None]  # a line's number, and its test unless the headings were lost


class MochaLog(LogReader):
    """Nothing marks a run's start, so its summary claims as many of the ticks before it as it counts."""

    signs = (_PASSING, r"  +✔ ")

    def __init__(self, runner: str) -> None:
        super().__init__(runner)
        self._outline = Outline()
        self._ticks: deque[_Listed] = deque(maxlen=_MAX_LISTED)
        self._skips: deque[_Listed] = deque(maxlen=_MAX_LISTED)
        self._last_summary = -1  # the line of any runner's
        self._epilogue: _Epilogue | None = None

    def read(self, line: str) -> None:
        if line.startswith("  "):
            text = line.lstrip(" ")
            if text[:1].isdigit() and _IS_PASSING.match(line):
                self._begin_run(int(text.partition(" ")[0]))
                return
            self._read_outline(len(line) - len(text), text)
        elif line.startswith(_OTHER_SUMMARIES):
            self._last_summary = self.line_number
        if self._epilogue:
            self._epilogue.read(line)

    def _read_outline(self, indent: int, text: str) -> None:
        if text.startswith(_TICKS):
            test = self._test(indent, _TIME.sub("", text[2:]) if text.endswith("ms)") else text[2:])
            is_flat = text.endswith("ms") and _FLAT.search(text)
            self._ticks.append((self.line_number, None if is_flat else test))
        elif text.startswith("- "):
            self._skips.append((self.line_number, self._test(indent, text[2:])))
        elif text[:1].isdigit() and _NUMBERED.match(text):
            self._outline.above(indent)
        else:
            self._outline.add_heading(indent, text)

    def _test(self, indent: int, title: str) -> Key | None:
        groups = self._outline.above(indent)
        return None if groups is None else (" ".join(groups) or _ROOT_SUITE, title)

    def _begin_run(self, passing: int) -> None:
        self.close()
        owns_all = len(self._ticks) == passing
        ticks: list[_Listed] = []
        while len(ticks) < passing and self._ticks:
            if not owns_all and self._ticks[-1][0] < self._last_summary:
                break
            ticks.append(self._ticks.pop())
        start = ticks[-1][0] if ticks else self.line_number
        while self.spans and self.spans[-1].start > start:  # one of its tests printed that run
            self.drop_last_run()

        run = self.begin(start)
        for _, test in reversed(ticks):
            if test:
                run.add(test, PASS)
        run.names_every_pass = names_every_pass(run, passing)
        skips = [test for number, test in self._skips if number > self._last_summary]
        self._skips.clear()
        self._last_summary = self.line_number
        self._epilogue = _Epilogue(self.line_number, passing, skips)

    def close(self) -> None:
        epilogue, self._epilogue = self._epilogue, None
        if not epilogue:
            return
        run = self.run
        if len(epilogue.skips) == epilogue.pending:  # any other list has dashes too
            for test in filter(None, epilogue.skips):
                run.add(test, SKIP)
        for failure in epilogue.failures:
            run.add(failure.test, failure.result)
        # Neither --bail nor a failed hook counts the tests that it leaves out.
        run.deselected = bool(epilogue.failures)
        counts = Counts(epilogue.passing, epilogue.failing, epilogue.pending)
        self.end(counts, len(epilogue.failures), last_line=epilogue.first_line)


class _Epilogue:
    """What follows `N passing`."""

    def __init__(self, first_line: int, passing: int, skips: list[Key | None]) -> None:
        self.first_line = first_line
        self.skips = skips  # as listed before it
        self.passing, self.pending, self.failing = passing, 0, 0
        self.failures: list[PrintedFailure] = []
        self._lines_read = 0
        self._titles: list[str] = []  # of the heading that is being read
        self._failure: PrintedFailure | None = None
        self._has_blank_lines = False
        self._previous = ""

    def read(self, line: str) -> None:
        self._lines_read += 1
        if self.failing:
            self._read_failures(line)
        elif self._lines_read < _MAX_SUMMARY_LINES and (count := _COUNT.fullmatch(line)):
            if count[2] == "failing":
                self.failing = int(count[1])
            else:
                self.pending = int(count[1])

    def _read_failures(self, line: str) -> None:
        number = f"  {len(self.failures) + 1}) "
        if self._titles and line.startswith(" " * (_TITLE_INDENT + 2 * (len(self._titles) - 1))):
            self._titles.append(line.lstrip(" "))
        elif self._titles:
            self._end_heading(line)
        elif line.startswith(number) and self._may_be_heading():
            self._titles = [line.removeprefix(number)]
        elif self._failure:
            self._read_text(self._failure, line)
        elif not line and not self.failures:
            self._has_blank_lines = True
        self._previous = line

    def _may_be_heading(self) -> bool:
        """An error's own text may hold a numbered list."""
        if len(self.failures) == self.failing:
            return False
        return not (self._has_blank_lines and self._previous and self._failure)

    def _end_heading(self, line: str) -> None:
        *groups, title = self._titles
        self._titles = []
        if title.endswith(":"):
            self._failure = PrintedFailure((" ".join(groups) or _ROOT_SUITE, title[:-1]))
            self.failures.append(self._failure)
            self._read_text(self._failure, line)

    def _read_text(self, failure: PrintedFailure, line: str) -> None:
        is_frame = line.startswith("      at ")
        if not is_frame and self._previous.startswith("      at "):
            self._failure = None
            return
        failure.add(line)
