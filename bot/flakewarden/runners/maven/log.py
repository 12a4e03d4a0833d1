"""Surefire and Failsafe in Maven's log. Each module is a run."""

import re

from flakewarden.model.logs import Counts
from flakewarden.runners.entries import PASS, Key
from flakewarden.runners.log import LogReader
from flakewarden.runners.text import ClippedText, failure

# Maven can put a time and a thread before the level. Old versions, and forked JVMs, give no level.
_LEVEL = r"(?:[\d:.,T -]{1,30}+)?+(?:\[[\w -]{1,40}\] )?\[(?:INFO|WARN|WARNING|ERROR)\] ?"
_TOTALS = r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})"
_LINE = re.compile(_LEVEL)
_MODULE_TOTALS = re.compile(_TOTALS + r"(?:, Flakes: (\d{1,9}))? *+$")
_CLASS_TOTALS = re.compile(_TOTALS + r", Time elapsed: (?:.*? --? in (\S.*))?")
_FAILURE = re.compile(r"(\S.*?)(?: --)?  ?Time elapsed: [\d.,]++ s(?:ec)? ++<<< (?:FAILURE|ERROR)!")
_CLASS = r"(?:[a-z_]\w*+\.)*+[A-Z][\w$]*+"
_METHOD_FIRST = re.compile(rf"(.+)\(({_CLASS})\)")
_CLASS_FIRST = re.compile(rf"({_CLASS})(?:\.(.+))?")


class MavenLog(LogReader):
    signs = (
        r"Tests run: \d++, Failures",
        r" T E S T S$",
        *(rf"{start}[^\n]{{0,60}}?\] (?:Tests run: \d| T E S T S$)" for start in (r"\[", r"\d")),
    )

    def _reset(self) -> None:
        self._class = ""
        self._failures: list[tuple[Key, ClippedText]] = []
        self._trace: ClippedText | None = None
        self._flakes: list[str] | None = None  # the names under that heading
        self._is_retrying = False

    def read(self, line: str) -> None:
        level = _LINE.match(line)
        text = line[level.end() :] if level else line
        if text.startswith("Tests run: "):
            self._read_totals(text)
        elif text == " T E S T S":
            self.close()
            self.begin().suites_with_skips = set()
        elif "<<< " in text and (failed := _FAILURE.match(text)):
            self._trace = ClippedText()
            self._failures.append((self._key(failed[1]), self._trace))
        elif self._flakes is not None:
            self._flakes.extend([text.strip()] if text[:1].strip() else [])
        elif text.startswith(("Flakes:", "Flaked tests:")):
            self._flakes = []
        elif text.startswith("Running ") and _CLASS_FIRST.fullmatch(text, len("Running ")):
            self._class, self._trace = text.removeprefix("Running "), None
        elif level or text.startswith("Results"):
            self._trace = None
            self._is_retrying |= text.startswith("  Run 1:")
            if "The forked VM terminated" in text and self.runs:
                self.runs[-1].problem = "its JVM died"
        elif self._trace:
            self._trace.add(line + "\n")

    def _read_totals(self, text: str) -> None:
        self._trace = None
        if totals := _MODULE_TOTALS.match(text):
            self._summarise(*(int(number or 0) for number in totals.groups()))
        elif totals := _CLASS_TOTALS.match(text):
            self._class = (totals[5] or self._class).strip()
            run = self.run
            run.suites.add(self._class)
            if int(totals[4]) and run.suites_with_skips is not None:
                run.suites_with_skips.add(self._class.partition("$")[0])

    def _key(self, text: str) -> Key:
        """It has been `method(Class)`, then the bare method, and is now `Class.method`."""
        old = _METHOD_FIRST.fullmatch(text)
        if old and (old[2] == self._class or "." in old[2]):
            return old[2], old[1].removeprefix(f"{old[2]}.")
        new = _CLASS_FIRST.fullmatch(text)
        if new and ("." in new[1] or new[1].partition("$")[0] == self._class.partition("$")[0]):
            return new[1], new[2] or ""
        return self._class, text

    def _add_failures(self) -> None:
        for test, trace in self._failures:
            message = str(trace).partition("\n")[0].partition(": ")[2]  # which leads in its report
            self.run.add(test, failure(message, str(trace)), retry=self._is_retrying)

    def _summarise(self, total: int, failures: int, errors: int, skipped: int, flakes: int) -> None:
        run, failed = self.run, failures + errors
        if failed or flakes:
            self._add_failures()
        flaky = {self._key(name) for name in self._flakes or ()} & run.tests.keys()
        if len(flaky) == flakes:
            for test in flaky:
                run.add(test, PASS, retry=True)
        else:
            run.tests, run.problem = {}, "it does not say which of its failures passed on a retry"
        named = None if self._is_retrying else sum(result.failures for result in run.tests.values())
        self.end(Counts(max(0, total - failed - skipped), failed, skipped), named)
        self._reset()

    def close(self) -> None:
        self._add_failures()
        self._reset()
