"""Running chosen tests again: a guard's retries, the proof of a fix, and a rerun-disabled job."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from flakewarden.gate.failures import was_retried
from flakewarden.gate.listings import Listing, listings_by_test, respelt
from flakewarden.gate.runs import GatedCommand, GatedRun
from flakewarden.gate.scripts import has_later_step
from flakewarden.model.identity import TestId
from flakewarden.model.results import Doubt, Result, add_up
from flakewarden.model.wording import counted
from flakewarden_shared.proof import MAX_SECONDS, tries_to_prove

_Question = Callable[[TestId, Result], bool]


@dataclass
class Tries:
    """Each test has its scope."""

    results: dict[TestId, Result] = field(default_factory=dict)  # with the earlier attempts
    unreached: list[TestId] = field(default_factory=list)  # a try did not run them
    problems: list[str] = field(default_factory=list)

    def add(self, test: TestId, result: Result) -> None:
        earlier = [self.results[test]] if test in self.results else []
        self.results[test] = add_up([*earlier, result], one_test=True)

    def absorb(self, other: "Tries") -> None:
        for test, result in other.results.items():
            self.add(test, result)
        self.unreached += other.unreached
        self.problems += other.problems


@dataclass
class Repeats(Tries):
    listings: dict[TestId, Listing] = field(default_factory=dict)  # one that covers each test
    runners: set[str] = field(default_factory=set)


def try_listed(
    command: GatedCommand,
    run: GatedRun,
    failures: Mapping[TestId, Result],
    listings: Sequence[Listing],
    repeat: int,
    done: Collection[TestId],
) -> Tries:
    """Retry the failures that have a guard until they pass, and repeat fixed tests until they fail."""
    if run.out_of_reach:
        return Tries()
    failures = {run.scoped(test): result for test, result in failures.items()}
    fixes = [listing for listing in listings if listing.being_fixed]
    ran = {test: result for test, result in run.results().items() if _ran(result)} if fixes else {}
    fixed = listings_by_test(fixes, list(ran), command.scope)
    listed = listings_by_test(listings, list(failures), command.scope)
    if _would_set_off_more(run, [result for test, result in failures.items() if test not in listed]):
        return Tries()
    guard_of = {}
    for test, covering in listed.items():
        result, guards = failures[test], [listing.guard for listing in covering if listing.guard]
        is_guarded = len(guards) == len(covering) and test not in fixed
        if is_guarded and result.fails_job and not result.doubt and not was_retried(result, guards[0]):
            guard_of[test] = guards[0]

    def is_settled(test: TestId, result: Result) -> bool:
        if test in fixed:
            rarest = max(listing.fails_one_in for listing in fixed[test])
            return bool(result.failures) or result.passes >= tries_to_prove(rarest, at_least=repeat)
        return bool(result.passes) or result.failures > guard_of[test].retries

    def needs_others(test: TestId, result: Result) -> bool:
        """Other tests may have caused a new kind of failure, and then a pass without them proves nothing."""
        return test in guard_of and not guard_of[test].shapes.issuperset(result.shapes)

    first = {test: failures[test] for test in guard_of} | {test: ran[test] for test in fixed}
    untried = {test: result for test, result in first.items() if test not in done}
    return _try_again(command, untried, is_settled, needs_others)


def _would_set_off_more(run: GatedRun, unlisted: Sequence[Result]) -> bool:
    """Whether a try that passed would start a script's later steps, although the gate is sure to fail."""
    scripts = run.command.scripts if run.command.status else []
    has_lines = any("\n" in script.strip() for script in scripts)
    has_bug = any(result.doubt is not Doubt.PARENT for result in unlisted)
    return any(map(has_later_step, scripts)) or (has_lines and has_bug)


def _try_again(
    command: GatedCommand, first: Mapping[TestId, Result], is_settled: _Question, needs_others: _Question
) -> Tries:
    """Run these tests until each is settled, or time is up. One try is always made."""
    tries = Tries(dict(first))
    deadline = time.monotonic() + MAX_SECONDS
    pending = list(first)
    for number in count(2):
        pending = [test for test in pending if not is_settled(test, tries.results[test])]
        if not pending or (number > 2 and time.monotonic() > deadline):
            break
        purpose = f"try {number} of {counted(len(pending), 'listed test')}"
        if any(needs_others(test, tries.results[test]) for test in pending):
            run = command.run_again(None, f"{purpose}, among all the others, as a failure is of a new kind")
        else:
            run = command.run_again(pending, purpose)
        results = run.results()
        ran = {test: results[test] for test in pending if test in results and _ran(results[test])}
        for test, result in ran.items():
            tries.add(test, result)
        tries.unreached += (test for test in pending if test not in ran)
        if run.report.incomplete and len(ran) < len(pending):
            tries.problems.append(f"Try {number} was cut short, perhaps by a crash in a listed test.")
        pending = list(ran)
    return tries


def repeat_listed(command: GatedCommand, listings: Sequence[Listing], times: int) -> Repeats:
    repeats = Repeats()
    tests = command.within_reach(list(dict.fromkeys(listing.scoped for listing in listings)))
    groups = [(tests, 1)] if tests else []
    while groups:
        group, number = groups.pop()
        run = command.run_again(group, f"repeat {number} of {times}, of {counted(len(group), 'listed test')}")
        if run.out_of_reach:
            repeats.problems.append(f"Cannot reach the runner: {run.out_of_reach}.")
            break
        is_whole = bool(run.report.files) and not _was_cut(run)
        if not is_whole and len(group) > 1:
            # One test may hang or crash every time, and the others must still get their turns.
            half = len(group) // 2
            groups += [(group[half:], number), (group[:half], number)]
            continue
        own_listings = [respelt(listing, run.report) for listing in listings if listing.scoped in group]
        if _count(run, own_listings, command.scope, repeats):
            groups += [(group, number + 1)] if is_whole and number < times else []
        elif run.command.status:
            names = group[0] if len(group) == 1 else counted(len(group), "listed test")
            ending = (
                "ran out of time" if run.command.timed_out else f"exited with status {run.command.status}"
            )
            repeats.problems.append(f"The command {ending}, and did not report on {names}.")
    return repeats


def _count(run: GatedRun, listings: Sequence[Listing], scope: str, repeats: Repeats) -> bool:
    """Add this run's attempts, and say whether there were any. A pass before a crash is none."""
    ran = {test: result for test, result in run.results().items() if _ran(result)}
    if _was_cut(run):
        ran = {test: replace(result, passes=0) for test, result in ran.items() if result.failures}
    covering = listings_by_test(listings, list(ran), scope)
    for test, own in covering.items():
        repeats.add(test, ran[test])
        repeats.listings[test] = max(own, key=lambda listing: listing.being_fixed)
    repeats.runners |= run.report.runners
    return bool(covering)


def _was_cut(run: GatedRun) -> bool:
    return run.report.incomplete or run.command.timed_out


def _ran(result: Result) -> bool:
    return bool(result.passes or result.failures)
