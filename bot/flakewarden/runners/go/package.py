"""What the tests of one Go package print, before the line that names the package."""

import re
from dataclasses import dataclass, field

from flakewarden.model.results import Result, add_up
from flakewarden.runners.entries import PASS, SKIP
from flakewarden.runners.text import ClippedText, failure

_RESULT = re.compile(r"--- (PASS|FAIL|SKIP): (\S++) \(-?[\d.]++(?:s| seconds)\)$")
_TURN = re.compile(r"=== (RUN|CONT|NAME|PAUSE) ++(\S++)$")
_HUNG = re.compile(r"\t\t(Test\S*+) \(\d[\w.]*+\)$")  # as a timeout lists them
_UNFAILED = {"PASS": PASS, "SKIP": SKIP}
_CRASHES = ("panic: ", "fatal error: ", "*** Test killed", "signal: ")


@dataclass
class PackageOutput:
    entries: list[tuple[str, str, ClippedText | None]] = field(default_factory=list)  # name, result, output
    running: dict[str, ClippedText] = field(default_factory=dict)
    failed: set[str] = field(default_factory=set)
    output: ClippedText = field(default_factory=ClippedText)  # of no one test
    is_verbose: bool = False
    has_verdict: bool = False  # the bare PASS or FAIL of a process that ended in order
    crashed: bool = False
    _speaker: ClippedText | None = None
    _failures_above: list[tuple[int, ClippedText]] = field(default_factory=list)  # indents, outermost first

    def read(self, line: str, printed_by: str = "") -> None:
        # A test's own output may lack its last line break.
        if "=== " in line and (turn := _TURN.match(line, line.rfind("=== "))):
            if turn[1] == "RUN":
                self.is_verbose, self.has_verdict = True, False
                self.running[turn[2]] = ClippedText()
            self._speaker = self.running.get(turn[2])
            self._failures_above.clear()
        elif "--- " in line and (result := _RESULT.match(line, line.rfind("--- "))) and self._is_real(result):
            self._add(result[2], result[1])
            if self._speaker and not self.is_verbose:
                parents = [failed for failed in self._failures_above if failed[0] < _indent(line)]
                self._failures_above = [*parents, (_indent(line), self._speaker)]
        elif line in ("PASS", "FAIL"):
            self.has_verdict, self._speaker = True, None
            self._failures_above.clear()
        else:
            if self.crashed and (hung := _HUNG.match(line)):
                self.running.setdefault(hung[1], self.output)
            self.crashed |= line.startswith(_CRASHES)
            (self.running.get(printed_by) or self._owner_of(line) or self.output).add(line + "\n")

    def _owner_of(self, line: str) -> ClippedText | None:
        """Without -v, what a test logged is indented under its failure. Other lines are the next test's."""
        if not self._failures_above or self.crashed or self.entries[-1][0].startswith("Example"):
            return self._speaker
        above = (output for indent, output in reversed(self._failures_above) if indent < _indent(line))
        return next(above, None)

    def _is_real(self, result: re.Match[str]) -> bool:
        """With -v a test is announced. Without, only failures show, each indented under its parent's."""
        name = result[2]
        if self.is_verbose:
            return name in self.running
        if result[1] != "FAIL":
            return False
        return name.partition("/")[0] in self.failed if "/" in name else not _indent(result.string)

    def _add(self, name: str, word: str) -> None:
        output = self.running.pop(name, None) or ClippedText()
        self._speaker = output if word == "FAIL" else None
        self.entries.append((name, word, self._speaker))
        self.has_verdict = False
        if word == "FAIL":
            self.failed.add(name)

    def fail_those_running(self) -> None:
        """As they fail in a report."""
        for name in list(self.running):
            self._add(name, "FAIL")

    def results(self) -> dict[str, Result]:
        """Go's names are unique, so one that repeats was run again, by `-count`."""
        results: dict[str, Result] = {}
        for name, word, output in self.entries:
            result = _UNFAILED.get(word) or failure("", str(output))
            results[name] = add_up([results[name], result], one_test=True) if name in results else result
        return results


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
