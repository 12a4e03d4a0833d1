"""Sorts a command's failures into the forgiven and the rest, and makes sure that they hide nothing else."""

from collections.abc import Sequence

from flakewarden.gate.failures import SortedFailures, failed_silently, failures_in, sort_failures
from flakewarden.gate.gated_command import GatedCommand
from flakewarden.gate.listings import Listing, listings_by_test, respelt
from flakewarden.gate.problems import problems_of, script_problems
from flakewarden.gate.runs import GatedRun
from flakewarden.gate.tries import Tries, try_listed
from flakewarden.model.results import Doubt
from flakewarden.model.wording import counted
from flakewarden.reports import parents_of


class Forgiver:
    """Of one command: first each runner that waits within it, and then the whole. Tests have their scopes."""

    def __init__(self, listings: Sequence[Listing], repeat: int) -> None:
        self.found = SortedFailures()
        self.tries = Tries()
        self.problems: list[str] = []
        self.runs: list[GatedRun] = []  # the first, and those that went on without its forgiven tests
        self._listings, self._repeat = listings, repeat
        self._has_let_off_runner = self._has_failed_runner = False

    def status_for(self, runner: GatedCommand, run: GatedRun) -> int:
        """With which a runner is to exit, so that its script goes on only if the gate would pass."""
        found, tries = self._sort(runner, run, Tries())
        self.found.absorb(found)
        self.tries.absorb(tries)
        status = run.command.status
        if found.failed or tries.problems:
            status = status or 1
        elif status and found.forgiven and not problems_of(run):
            status, self._has_let_off_runner = 0, True
        self._has_failed_runner |= bool(status)
        return status

    def settle(self, command: GatedCommand, run: GatedRun) -> None:
        """The command has ended."""
        self._settle_run(command, run)
        if self._has_failed_runner and self._may_pass:
            self.problems.append("A runner failed before its report showed why, which may end a script.")
        if self._may_pass and not run.out_of_reach:
            self._check_what_is_covered(command, run)
        self.problems += self.tries.problems

    @property
    def _may_pass(self) -> bool:
        return not (self.found.failed or self.problems or self.tries.problems)

    def _settle_run(self, command: GatedCommand, run: GatedRun) -> None:
        """A script's bad status may have other causes too, so it must succeed without what is forgiven."""
        found, self.tries = self._sort(command, run, self.tries)
        newly_forgiven = found.forgiven.keys() - found.echoes - self.found.forgiven.keys()
        self.found.absorb(found)
        self.runs.append(run)
        self.problems += problems_of(run)
        status = run.command.status
        if not status or run.command.was_killed or self.found.failed:
            return
        if self._has_let_off_runner or found.forgiven.keys().isdisjoint(failures_in(run)):
            self.problems.append(f"The command exited with status {status}, and no failed test explains it.")
        elif not (self._may_pass and newly_forgiven and command.can_go_past_failures(run)):
            self.problems += script_problems(run)
        elif not command.has_succeeded:
            command.leave_out(newly_forgiven)
            purpose = f"the whole script, without {counted(len(newly_forgiven), 'forgiven test')}"
            self._settle_run(command, command.run_all(purpose))

    def _sort(self, command: GatedCommand, run: GatedRun, earlier: Tries) -> tuple[SortedFailures, Tries]:
        """After any tries that are still to be made. Gives those together with the `earlier` ones."""
        listings = [respelt(listing, run.report) for listing in self._listings]
        tries = Tries()
        if _may_try_again(command, run, listings):
            tries = try_listed(command, run, listings, self._repeat, done=earlier.results)
        tries.absorb(earlier)
        tried = {test: result for test, result in tries.results.items() if result.failures}
        retried = tries.results.keys() - tries.unreached
        return sort_failures(failures_in(run) | tried, listings, command.scope, retried), tries

    def _check_what_is_covered(self, command: GatedCommand, first: GatedRun) -> None:
        """In Go, a failed test covers for a silent failure of its parent, or of its package."""
        if command.has_succeeded:
            return
        parents = self.found.echoes - self.tries.passed_parents
        packages = set(filter(command.may_fail_unseen, {test.suite for test in self.found.forgiven}))
        if not (parents or packages):
            return
        in_packages = {test for test in first.ran() if test.suite in packages and not any(parents_of(test))}
        command.leave_out(self.found.forgiven.keys() - self.found.echoes)
        run = command.run_only(sorted(parents | in_packages), "what holds the forgiven tests, without them")
        own = {
            test: result
            for test, result in failures_in(run).items()
            if (test in parents and failed_silently(result))
            or (test.suite in packages and result.doubt is Doubt.PSEUDO_TEST)
        }
        found = sort_failures(own, self._listings, command.scope, retried=())
        found.failed = dict.fromkeys(found.failed, "it fails without its forgiven tests too")
        self.found.absorb(found)


def _may_try_again(command: GatedCommand, run: GatedRun, listings: Sequence[Listing]) -> bool:
    """Not a script that is sure to fail the gate: a try that passed might start its later steps."""
    if run.out_of_reach:
        return False
    if not command.is_script:
        return True
    failures = failures_in(run)
    unlisted = failures.keys() - listings_by_test(listings, failures, command.scope)
    if any(failures[test].doubt is not Doubt.PARENT for test in unlisted):
        return False
    return command.can_go_past_failures(run) or not script_problems(run)
