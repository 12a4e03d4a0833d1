"""A rerun-disabled job: only the listed tests run, many times each."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from flakewarden.gate.gated_command import GatedCommand
from flakewarden.gate.listings import Listing, listings_by_test, respelt
from flakewarden.gate.runs import GatedRun
from flakewarden.gate.scripts import has_later_step
from flakewarden.gate.tries import Tries
from flakewarden.model.identity import TestId
from flakewarden.model.wording import counted
from flakewarden.runners.driver import Stop

MAX_MINUTES = 30  # of all the repeats. A job that is cancelled for its time writes no report


class GroupRepeater:
    """The tests take turns in groups, which start as one."""

    def __init__(self, command: GatedCommand, listings: Sequence[Listing], times: int) -> None:
        self.tries = Tries()
        self.listing_of: dict[TestId, Listing] = {}  # one that covers each test that ran
        self.runners: set[str] = set()
        self.warnings: list[str] = []
        self._command, self._listings, self._times = command, listings, times
        self._turns: deque[tuple[list[TestId], int]] = deque()  # a group, and the number of its next repeat
        self._scripts: set[str] = set()  # that the command has shown so far

    def repeat(self) -> None:
        deadline = time.monotonic() + MAX_MINUTES * 60
        if tests := self._command.within_reach(dict.fromkeys(listing.scoped for listing in self._listings)):
            self._take_turn(tests, 1)
        while self._turns and time.monotonic() < deadline:
            self._take_turn(*self._turns.popleft())
        if self._turns:
            self.warnings.append(f"The repeats were ended after {MAX_MINUTES} minutes.")

    @property
    def _ends_with_runner(self) -> bool:
        """Only then may the script go on past a runner, in search of the next one."""
        return bool(self._scripts) and not any(map(has_later_step, self._scripts))

    def _take_turn(self, group: list[TestId], number: int) -> None:
        stop = Stop.AFTER_TESTS if self._ends_with_runner else Stop.ALWAYS
        purpose = f"repeat {number} of {self._times}, of {counted(len(group), 'listed test')}"
        run = self._command.run_only(group, purpose, stop)
        self._scripts.update(run.command.scripts)
        if run.out_of_reach:
            self.tries.problems.append(f"Cannot reach the runner: {run.out_of_reach}.")
            self._turns.clear()
            return

        is_whole = bool(run.report.files) and not run.was_cut
        if not is_whole and len(group) > 1:
            # One test may hang or crash every time, and the others must still get their turns.
            half = len(group) // 2
            self._turns += [(group[:half], number), (group[half:], number)]
            return

        reached = self._count(run, group)
        if reached and is_whole and number < self._times:
            self._turns.append((reached, number + 1))
        unreached = [test for test in group if test not in reached]
        if not unreached or not run.command.status:
            return
        was_stopped = self._command.is_script and is_whole and (reached or stop is Stop.ALWAYS)
        if was_stopped and self._ends_with_runner:
            self._turns.append((unreached, number))
        elif was_stopped:
            self.warnings.append(
                f"The script's first runner does not have {_names(unreached)}. "
                "Any other runner was not started, as the script has a step that is no test."
            )
        elif not reached:
            status = f"exited with status {run.command.status}"
            ending = "ran out of time" if run.command.timed_out else status
            self.tries.problems.append(f"The command {ending}, and did not report on {_names(group)}.")

    def _count(self, run: GatedRun, group: Sequence[TestId]) -> list[TestId]:
        """Add this run's attempts, and give the tests that had any. A pass before a crash is none."""
        ran = run.ran()
        if run.was_cut:
            ran = {test: replace(result, passes=0) for test, result in ran.items() if result.failures}
        chosen = [listing for listing in self._listings if listing.scoped in group]
        listed_as = {respelt(listing, run.report): listing.scoped for listing in chosen}
        reached: set[TestId] = set()
        for test, covering in listings_by_test(list(listed_as), ran, self._command.scope).items():
            self.tries.add(test, ran[test])
            self.listing_of[test] = max(covering, key=lambda listing: listing.being_fixed)
            reached.update(listed_as[listing] for listing in covering)
        self.runners |= run.report.runners
        return [test for test in group if test in reached]


def _names(tests: Sequence[TestId]) -> str:
    return str(tests[0]) if len(tests) == 1 else counted(len(tests), "listed test")
