"""Which tests failed, and which of those the list forgives."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from flakewarden.gate.command import CommandRun
from flakewarden.gate.listings import Listing, listings_by_test
from flakewarden.gate.scripts import repeats_tests
from flakewarden.model.identity import TestId
from flakewarden.model.results import Doubt, Result
from flakewarden.reports import JobReport, parents_of
from flakewarden.runners.registry import UNKNOWN_DIALECT
from flakewarden_shared.guard import Guard


@dataclass
class SortedFailures:
    forgiven: dict[TestId, str] = field(default_factory=dict)  # each with its issue's link
    failed: dict[TestId, str] = field(default_factory=dict)  # each with why it is not forgiven


def failures_in(report: JobReport, run: CommandRun) -> dict[TestId, Result]:
    """The runner has already let off a test that passed on a retry, and so has our plugin a muted one."""
    # A second environment can look like `--last-failed`, so a failed command gets no credit for one.
    unretried = report.unretried | (report.restarted if run.status else set())
    retried = set() if run.status else report.restarted
    repeated = bool(run.status) and any(map(repeats_tests, run.scripts))
    failures = {
        test: result
        for test, result in report.results.items()
        if result.doubt is Doubt.PSEUDO_TEST
        or (result.fails_job and not (result.passes and test[:2] in retried))
        or (result.has_unmuted_failure and (repeated or test[:2] in unretried))
    }
    if run.status and report.may_fail_on_flakes and not failures:
        return {test: result for test, result in report.results.items() if result.has_unmuted_failure}
    return failures


def sort_failures(
    failures: Mapping[TestId, Result], listings: Sequence[Listing], scope: str, retried: Collection[TestId]
) -> SortedFailures:
    """`scope` is that of the tests that have none of their own. `gate` itself has `retried` some."""
    covering = listings_by_test(listings, list(failures), scope)
    echoes = _echoes(failures)
    found = SortedFailures()
    for test, result in failures.items():
        if test in echoes:
            continue
        if result.doubt is Doubt.PSEUDO_TEST:
            found.failed[test] = "a failure outside any one test is never forgiven"
        elif fixed := [listing.url for listing in covering[test] if listing.being_fixed]:
            found.failed[test] = f"this pull request says that it fixes {fixed[0]}"
        elif urls := [
            listing.url for listing in covering[test] if not _objection(listing, result, test in retried)
        ]:
            found.forgiven[test] = urls[0]
        elif covering[test]:
            listing = covering[test][0]
            found.failed[test] = (
                f"muted, but it {_objection(listing, result, test in retried)} {listing.url}".rstrip()
            )
        elif result.doubt is Doubt.PARENT and UNKNOWN_DIALECT.shows_own_failure(result.message):
            found.failed[test] = "not disabled, and it printed an error or a log line besides its subtests'"
        else:
            found.failed[test] = "not disabled on this platform"
    for parent, subtests in echoes.items():
        if found.failed.keys().isdisjoint(subtests):
            found.forgiven[parent] = next(found.forgiven[test] for test in subtests if test not in echoes)
    return found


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
