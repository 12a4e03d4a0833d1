"""Further tries in a regular job: a guard's retries, and the proof of a fix."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from flakewarden.gate.failures import failures_in, was_retried
from flakewarden.gate.gated_command import GatedCommand
from flakewarden.gate.listings import Listing, listings_by_test
from flakewarden.gate.runs import GatedRun
from flakewarden.model.identity import TestId
from flakewarden.model.results import Result, add_up
from flakewarden.model.wording import counted
from flakewarden.reports import parents_of
from flakewarden_shared.guard import Guard
from flakewarden_shared.proof import MAX_SECONDS, tries_to_prove


@dataclass
class Tries:
    """Each test has its scope."""

    results: dict[TestId, Result] = field(default_factory=dict)  # with the earlier attempts
    unreached: list[TestId] = field(default_factory=list)  # a try did not run them
    passed_parents: set[TestId] = field(default_factory=set)  # in a try of a subtest
    problems: list[str] = field(default_factory=list)

    def add(self, test: TestId, result: Result) -> None:
        earlier = [self.results[test]] if test in self.results else []
        self.results[test] = add_up([*earlier, result], one_test=True)

    def absorb(self, other: "Tries") -> None:
        for test, result in other.results.items():
            self.add(test, result)
        self.unreached += other.unreached
        self.passed_parents |= other.passed_parents
        self.problems += other.problems


@dataclass(frozen=True)
class _Retry:
    """Of a muted test, until it passes."""

    guard: Guard

    def is_settled(self, so_far: Result) -> bool:
        return bool(so_far.passes) or so_far.failures > self.guard.retries

    def needs_others(self, so_far: Result) -> bool:
        """Other tests may have caused a new kind of failure, and then a pass without them proves nothing."""
        return not self.guard.shapes.issuperset(so_far.shapes)


@dataclass(frozen=True)
class _Proof:
    """Of a test that the pull request fixes, until it fails."""

    passes: int

    def is_settled(self, so_far: Result) -> bool:
        return bool(so_far.failures) or so_far.passes >= self.passes

    def needs_others(self, so_far: Result) -> bool:
        return False


def try_listed(
    command: GatedCommand, run: GatedRun, listings: Sequence[Listing], repeat: int, done: Collection[TestId]
) -> Tries:
    """Retry the failures that have a guard, and repeat the fixed tests, but for those that are `done`."""
    aims: dict[TestId, _Retry | _Proof] = {}
    failures = failures_in(run)
    for test, covering in listings_by_test(listings, failures, command.scope).items():
        if guard := _guard_to_retry(failures[test], covering):
            aims[test] = _Retry(guard)

    fixes = [listing for listing in listings if listing.being_fixed]
    ran = run.ran() if fixes else {}
    for test, covering in listings_by_test(fixes, ran, command.scope).items():
        rarest = max(listing.fails_one_in for listing in covering)
        aims[test] = _Proof(tries_to_prove(rarest, at_least=repeat))

    first = failures | ran
    return _try_again(command, Tries({test: first[test] for test in aims if test not in done}), aims)


def _guard_to_retry(result: Result, covering: Sequence[Listing]) -> Guard | None:
    """An entry with no guard forgives everything, so it makes a retry needless."""
    guards = [listing.guard for listing in covering if listing.guard]
    if len(guards) < len(covering) or not result.fails_job or result.doubt:
        return None
    return None if was_retried(result, guards[0]) else guards[0]


def _try_again(command: GatedCommand, tries: Tries, aims: Mapping[TestId, _Retry | _Proof]) -> Tries:
    """Run its tests until each is settled, or time is up. One try is always made."""
    deadline = time.monotonic() + MAX_SECONDS
    pending = list(tries.results)
    for number in count(2):
        pending = [test for test in pending if not aims[test].is_settled(tries.results[test])]
        if not pending or (number > 2 and time.monotonic() > deadline):
            break
        purpose = f"try {number} of {counted(len(pending), 'listed test')}"
        if any(aims[test].needs_others(tries.results[test]) for test in pending):
            run = command.run_all(f"{purpose}, among all the others, as a failure is of a new kind")
        else:
            run = command.run_only(pending, purpose)

        ran = run.ran()
        reached = [test for test in pending if test in ran]
        for test in reached:
            tries.add(test, ran[test])
            parents = ran.keys() & parents_of(test)
            tries.passed_parents.update(parent for parent in parents if not ran[parent].failures)
        if run.report.incomplete and reached != pending:
            tries.problems.append(f"Try {number} was cut short, perhaps by a crash in a listed test.")
        # A script stops at the first runner that has any of them, and the others get their turn later.
        if not (command.is_script and reached) or run.report.incomplete:
            tries.unreached += (test for test in pending if test not in ran)
            pending = reached
    return tries
