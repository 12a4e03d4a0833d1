"""unittest's text runner, which Django's uses too."""

import re

from flakewarden.model.logs import Counts
from flakewarden.model.results import Result
from flakewarden.runners.entries import PASS, SKIP, Key
from flakewarden.runners.log import LogReader
from flakewarden.runners.text import ClippedText, failure

_THICK_RULE, _THIN_RULE = "=" * 70, "-" * 70
_TEST = r"(\S++) \(([\w.<>-]++)\)"
_FAILURE = re.compile(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]++s\])?: {_TEST}")
_STARTED = re.compile(rf"{_TEST}(?:$| \.\.\. )")
_RAN = re.compile(r"Ran (\d{1,9}) tests? in \d")
_VERDICT = re.compile(r"(?:OK|FAILED|NO TESTS RAN)(?: \(([a-z =,\d]++)\))?$")
_ERROR_LINE = re.compile(r"^[A-Za-z_][\w.]*+(?::.*)?$", re.MULTILINE)


class UnittestLog(LogReader):
    signs = (r"Ran \d+ tests? in \d", r"={70}\n(?:FAIL|ERROR): ", r"test\S*+ \([\w.]++\) \.\.\. ")
    encloses = False

    def _reset(self) -> None:
        self._previous = ""
        self._running: Key | None = None
        self._named: dict[Key, Result] = {}
        self._failures: list[tuple[Key, ClippedText]] = []
        self._trace: ClippedText | None = None
        self._ran: int | None = None

    def read(self, line: str) -> None:
        if not line:
            return
        previous, self._previous = self._previous, line
        if previous == _THICK_RULE and (failure := _FAILURE.match(line)):
            self._failures.append((_key(failure), ClippedText()))
        elif line == _THICK_RULE:
            self._trace = None
        elif line == _THIN_RULE:
            self._trace = self._failures[-1][1] if self._failures and not self._trace else None
        elif previous == _THIN_RULE and (ran := _RAN.match(line)):
            self._ran, self._trace = int(ran[1]), None
        elif self._ran is not None and (verdict := _VERDICT.match(line)):
            self._summarise(self._ran, verdict[1] or "")
        elif self._trace:
            self._trace.add(line + "\n")
        else:
            self._read_progress(line)

    def _read_progress(self, line: str) -> None:
        if started := _STARTED.match(line):
            self._running = _key(started)
        if self._running:
            word = line.rpartition(" ... ")[2]
            if word == "ok" or word.startswith(("skipped ", "expected failure")):
                self._named[self._running] = PASS if word == "ok" else SKIP
                self._running = None
            elif word in ("FAIL", "ERROR"):
                self._running = None

    def _summarise(self, ran: int, totals: str) -> None:
        count = {
            word.strip(): int(number) for word, number in re.findall(r"([a-z ]++)=(\d{1,9})", totals[:200])
        }
        failed = sum(count.get(word, 0) for word in ("failures", "errors", "unexpected successes"))
        skipped = count.get("skipped", 0) + count.get("expected failures", 0)
        # Its own list comes last, so any more than it counts were printed by tests.
        failures = self._failures[-failed:] if failed else []
        passed = max(0, ran - skipped - len({test for test, _ in failures}))
        run = self.begin()
        run.tests.update(self._named)
        run.suites = {suite for suite, _ in self._named}
        run.names_every_pass = 0 < passed <= sum(result is PASS for result in self._named.values())
        for test, _ in failures:
            run.tests.pop(test, None)
        for test, trace in failures:
            errors = _ERROR_LINE.findall(str(trace).rpartition('\n  File "')[2])
            run.add(test, failure(errors[0] if errors else "", str(trace)), retry=True)
        self.end(Counts(passed, failed, skipped), len(failures))
        self._reset()

    def close(self) -> None:
        if self._named or self._failures:
            self.begin().tests.update(self._named)
            self.run.died_in = self._running


def _key(test: re.Match[str]) -> Key:
    """Since Python 3.11 the brackets repeat the method's name."""
    name, path = test[1], test[2]
    return path.removesuffix(f".{name}"), name
