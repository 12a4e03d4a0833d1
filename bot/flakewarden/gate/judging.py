"""Retries a run's listed failures, and sorts them into the forgiven and the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from flakewarden.gate.failures import SortedFailures, failures_in, sort_failures
from flakewarden.gate.listings import Listing, respelt
from flakewarden.gate.problems import problems_of
from flakewarden.gate.repeats import Tries, try_listed
from flakewarden.gate.runs import GatedCommand, GatedRun
from flakewarden.model.identity import TestId


@dataclass(frozen=True)
class Judgement:
    found: SortedFailures
    tries: Tries
    failures: int  # before any retry
    problems: list[str]


class Judge:
    """Of one command: first each runner that waits within it, and then the whole."""

    def __init__(self, listings: Sequence[Listing], repeat: int) -> None:
        self._listings, self._repeat = listings, repeat
        self._tries = Tries()
        self._failed: dict[TestId, str] = {}  # each with its scope
        self._has_stopped_script = False

    def status_for(self, runner: GatedCommand, run: GatedRun) -> int:
        """With which a runner is to exit, so that its script goes on only if the gate would pass."""
        judgement = self._judge(runner, run, Tries())
        self._tries.absorb(judgement.tries)
        self._failed |= {run.scoped(test): reason for test, reason in judgement.found.failed.items()}
        if judgement.found.failed or judgement.tries.problems:
            status = run.command.status or 1
        else:
            status = run.command.status if judgement.problems else 0
        self._has_stopped_script |= bool(status)
        return status

    def of_whole(self, command: GatedCommand, run: GatedRun) -> Judgement:
        judgement = self._judge(command, run, self._tries)
        found = judgement.found
        # A script may run one test twice, and a retry that cured the one says nothing of the other.
        for test, reason in self._failed.items():
            found.forgiven.pop(run.unscoped(test), None)
            found.failed.setdefault(run.unscoped(test), reason)
        if self._has_stopped_script and not found.failed and not judgement.problems:
            judgement.problems.append("A runner failed before its report showed why, which may end a script.")
        return judgement

    def _judge(self, command: GatedCommand, run: GatedRun, earlier: Tries) -> Judgement:
        listings = [respelt(listing, run.report) for listing in self._listings]
        failures = failures_in(run.report, run.command)
        tries = try_listed(command, run, failures, listings, self._repeat, done=earlier.results)
        tries.absorb(earlier)
        tried = {run.unscoped(test): result for test, result in tries.results.items()}
        retried = tried.keys() - map(run.unscoped, tries.unreached)
        still_failed = failures | {test: result for test, result in tried.items() if result.failures}
        found = sort_failures(still_failed, listings, run.report.scope or command.scope, retried)
        problems = [*problems_of(run, found, len(failures)), *tries.problems]
        return Judgement(found, tries, len(failures), problems)
