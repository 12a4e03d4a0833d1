"""Which failures `gate` may forgive: the disabled list, less what the pull request says that it fixes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from flakewarden.errors import FlakewardenError
from flakewarden.model.identity import TestId
from flakewarden.model.results import Report
from flakewarden.reports import parents_of
from flakewarden_shared.disabled_list import read_list
from flakewarden_shared.event import EventError, fixed_in_event
from flakewarden_shared.fixes import NO_FIXES, Fixes
from flakewarden_shared.guard import Guard
from flakewarden_shared.matching import Matching, covers_scope
from flakewarden_shared.sources import ListError, without_secrets


class ListUnavailable(FlakewardenError):
    """It is not known what is disabled."""


@dataclass(frozen=True)
class Listing:
    test: TestId
    url: str
    being_fixed: bool  # the pull request closes its issue, so the test has to pass
    guard: Guard | None
    scope: str
    from_log: bool
    skips: bool  # where the runner can be reached. Elsewhere it is muted
    fails_one_in: int

    @property
    def scoped(self) -> TestId:
        return self.test.within(self.scope)


def load_listings(location: str, platforms: Collection[str], environ: Mapping[str, str]) -> list[Listing]:
    """The entries of the list at a path or URL that apply on any of `platforms`."""
    try:
        listed = read_list(location, platforms, environ)
    except ListError as error:
        raise ListUnavailable(f"The list {without_secrets(location)} is not used: {error}.") from error
    fixed = listed.fixed_by(_fixes(environ, listed.repository))
    return [
        Listing(
            TestId(entry.suite, entry.name),
            entry.url,
            (entry.issue, entry.name) in fixed,
            entry.guard,
            entry.scope,
            entry.from_log,
            skips=entry.action == "skip",
            fails_one_in=entry.fails_one_in,
        )
        for entry in listed.entries
    ]


def respelt(listing: Listing, report: Report) -> Listing:
    """If a log named it, as the report spells the one test that it fits."""
    if not listing.from_log:
        return listing
    tests = report.scoped(chain(report.passed, report.skipped, report.results))
    return replace(listing, test=TestId(*Matching().as_reported(listing.scoped, tests)))


def listings_by_test(
    listings: Sequence[Listing], tests: Iterable[TestId], scope: str
) -> dict[TestId, list[Listing]]:
    """An entry covers a test's subtests too. `scope` is that of the tests that have none of their own."""
    within = defaultdict(list)
    for test in tests:
        for name in (test, *parents_of(test)):
            within[name].append(test)
    covered = Matching().covered((listing.test for listing in listings), within)
    by_test = defaultdict(list)
    for listing in listings:
        for name in covered.get(listing.test, ()):
            for test in within[name]:
                if covers_scope(listing.scope, test.scope or scope):
                    by_test[test].append(listing)
    return dict(by_test)


def _fixes(environ: Mapping[str, str], repository: str) -> Fixes:
    if not (path := environ.get("GITHUB_EVENT_PATH")) or not Path(path).exists():
        return NO_FIXES  # a container often inherits the variable without the file
    try:
        return fixed_in_event(Path(path), repository)
    except EventError as error:
        raise ListUnavailable(f"GITHUB_EVENT_PATH is unreadable: {error}.") from error
