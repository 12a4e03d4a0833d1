"""Which tests failed, and which of those the list forgives."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from flakewarden.gate.listings import Listing, listings_by_test
from flakewarden.gate.runs import GatedRun
from flakewarden.gate.scripts import repeats_tests
from flakewarden.model.identity import TestId
from flakewarden.model.results import Doubt, Result
from flakewarden.reports import parents_of
from flakewarden.runners.registry import UNKNOWN_DIALECT
from flakewarden_shared.guard import Guard


@dataclass
class SortedFailures:
    forgiven: dict[TestId, str] = field(default_factory=dict)  # each with its issue's link
    failed: dict[TestId, str] = field(default_factory=dict)  # each with why it is not forgiven
    echoes: set[TestId] = field(default_factory=set)  # the parents that are forgiven with their subtests

    def absorb(self, later: "SortedFailures") -> None:
        """A script may run one test twice, and what forgave the one failure says nothing of the other."""
        self.failed = later.failed | self.failed
        forgiven = self.forgiven | later.forgiven
        self.forgiven = {test: url for test, url in forgiven.items() if test not in self.failed}
        self.echoes |= later.echoes


def failures_in(run: GatedRun) -> dict[TestId, Result]:
    """Each with its scope. A test is left out if the runner's own retry, or our plugin, let it off."""
    report, has_failed = run.report, bool(run.command.status)
    is_repeated = has_failed and any(map(repeats_tests, run.command.scripts))

    def counts(test: TestId, result: Result) -> bool:
        if result.doubt is Doubt.PSEUDO_TEST:
            return True
        if is_repeated or test[:2] in report.unretried:
            return result.has_unmuted_failure
        if test[:2] in report.restarted:
            # A second environment can look like `--last-failed`, so a failed command gets no credit for one.
            return result.has_unmuted_failure and (has_failed or not result.passes)
        return result.fails_job

    failures = {test: result for test, result in report.results.items() if counts(test, result)}
    if has_failed and report.may_fail_on_flakes and not failures:
        failures = {test: result for test, result in report.results.items() if result.has_unmuted_failure}
    return {run.scoped(test): result for test, result in failures.items()}


def sort_failures(
    failures: Mapping[TestId, Result], listings: Sequence[Listing], scope: str, retried: Collection[TestId]
) -> SortedFailures:
    """`gate` itself has `retried` some."""
    listed = listings_by_test(listings, failures, scope)
    echoes = _echoes(failures)
    found = SortedFailures()
    for test, result in failures.items():
        if test in echoes:
            continue
        covering = listed.get(test, [])
        objections = {listing: _objection(listing, result, test in retried) for listing in covering}
        if result.doubt is Doubt.PSEUDO_TEST:
            found.failed[test] = "a failure outside any one test is never forgiven"
        elif fixed := [listing.url for listing in covering if listing.being_fixed]:
            found.failed[test] = f"this pull request says that it fixes {fixed[0]}"
        elif forgiving := [listing.url for listing in covering if not objections[listing]]:
            found.forgiven[test] = forgiving[0]
        elif covering:
            found.failed[test] = f"muted, but it {objections[covering[0]]} {covering[0].url}".rstrip()
        elif result.doubt is Doubt.PARENT and UNKNOWN_DIALECT.shows_own_failure(result.message):
            found.failed[test] = "not disabled, and it printed an error or a log line besides its subtests'"
        else:
            found.failed[test] = "not disabled on this platform"
    for parent, subtests in echoes.items():
        if found.failed.keys().isdisjoint(subtests):
            found.forgiven[parent] = next(found.forgiven[test] for test in subtests if test not in echoes)
            found.echoes.add(parent)
    return found


def failed_silently(result: Result) -> bool:
    """With no failed subtest, crash or word of its own."""
    return not (result.doubt or result.crashed or UNKNOWN_DIALECT.shows_own_failure(result.message))


def _echoes(failures: Mapping[TestId, Result]) -> dict[TestId, list[TestId]]:
    """The parents that failed only because these subtests did, and so share their fate."""
    subtests = defaultdict(list)
    for test in failures:
        for parent in parents_of(test):
            if parent in failures and failures[parent].doubt is Doubt.PARENT:
                subtests[parent].append(test)
    return {
        parent: tests
        for parent, tests in subtests.items()
        if not UNKNOWN_DIALECT.shows_own_failure(failures[parent].message)
    }


def was_retried(result: Result, guard: Guard) -> bool:
    """By the runner. Our plugin, which gives the node id, cuts its tries short if they take too long."""
    tries_needed = 2 if result.node_id else guard.retries + 1
    return result.doubt is None and result.failures >= tries_needed


def _objection(listing: Listing, result: Result, retried: bool) -> str:
    """Nothing, if the entry's guard lets every one of the test's failures off."""
    guard = listing.guard
    if guard is None or not result.fails_job:
        return ""
    retried = retried or was_retried(result, guard)
    unforgiven = (shape for shape in result.shapes if not guard.forgives(shape, retried=retried))
    return next(map(guard.objection, unforgiven), "")
