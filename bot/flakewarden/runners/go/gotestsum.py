"""The list of failures with which gotestsum ends, whatever its format."""

import re
from collections import defaultdict
from dataclasses import replace

from flakewarden.model.logs import LoggedRun
from flakewarden.model.results import add_up
from flakewarden.runners.dialect import enclosing
from flakewarden.runners.entries import SKIP, Key
from flakewarden.runners.go.dialect import WHOLE_PACKAGE
from flakewarden.runners.text import ClippedText, failure

HEADINGS = ("=== Skipped", "=== Failed", "=== Errors")

_ENTRY = re.compile(r"=== (FAIL|SKIP): (\S++) (\S*+)(?: \(re-run (\d{1,4})\))? \((unknown|[-\d.]++s)\)$")


class ClosingList:
    def __init__(self) -> None:
        self.failures = 0
        self.crashed = False
        self._attempts: dict[Key, dict[int, ClippedText]] = defaultdict(dict)  # those that failed
        self._skipped: list[Key] = []
        self._output = ClippedText()

    def read(self, line: str) -> None:
        entry = _ENTRY.match(line)
        if not entry:
            self.crashed |= line.startswith(("panic: ", "fatal error: "))
            self._output.add("" if line in HEADINGS else line + "\n")
            return
        test, self._output = (entry[2], entry[3] or WHOLE_PACKAGE), ClippedText()
        if entry[1] == "SKIP":
            self._skipped.append(test)
            return
        self.failures += 1
        self.crashed |= entry[5] == "unknown"
        self._attempts[test][int(entry[4] or 0)] = self._output

    def correct(self, run: LoggedRun, rounds: int) -> None:
        """The list leaves out the module's path, which the run may have seen."""
        paths = _by_ending(run.suites)
        seen = run.tests
        run.tests = {test: result for test, result in seen.items() if not result.failures}
        for package, name in self._skipped:
            run.tests.setdefault((paths.get(package, package), name), SKIP)
        for test, attempts in self._attempts.items():
            key = (paths.get(test[0], test[0]), test[1])
            passes = seen.get(key, SKIP).passes or int(self._passed_later(test, rounds))
            tries = [failure("", str(output)) for output in attempts.values()]
            run.tests[key] = replace(add_up(tries, one_test=True), passes=passes)

    def _passed_later(self, test: Key, rounds: int) -> bool:
        """It is missing from the next round's failures, and no parent failed there before it could run."""
        following = max(self._attempts[test]) + 1
        parents = [(parent.suite, parent.name) for parent in enclosing(test, "/")]
        blocked = any(following in self._attempts.get(parent, ()) for parent in parents)
        return following < rounds and not blocked and not self.crashed


def _by_ending(packages: set[str]) -> dict[str, str]:
    """Of two with one ending, the shorter is nearer the module's root, which the list calls "."."""
    endings = {}
    for package in sorted(packages, key=lambda package: (-len(package), package)):
        folders = package.split("/")[-20:]
        endings.update({"/".join(folders[start:]): package for start in range(len(folders))})
    root = min(packages, key=len, default=".")
    if all(f"{package}/".startswith(f"{root}/") for package in packages):
        endings["."] = root
    return endings
