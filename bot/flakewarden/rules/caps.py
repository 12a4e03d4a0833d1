"""The limits on what the bot disables: so many issues a day, and so large a share of the tests."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from flakewarden.model.issues import Issue
from flakewarden.model.wording import counted
from flakewarden.rules.review import Review

ALWAYS_ALLOWED = 20


class Room(NamedTuple):
    tests: int
    limit: str  # the one that leaves no room for more


class Caps:
    def __init__(self, issues: Iterable[Issue], disabled: int, review: Review) -> None:
        rules = review.policy.disable
        self._most_disabled = max(ALWAYS_ALLOWED, int(rules.max_share * review.evidence.test_count))
        self._most_opened = rules.max_issues_per_day
        self._disabled = disabled
        self._opened = sum(review.now - issue.marker.opened_at < timedelta(days=1) for issue in issues)

    @property
    def tests_left(self) -> int:
        return max(self._most_disabled - self._disabled, 0)

    def room_in(self, issue: Issue) -> Room:
        if not issue.is_open and self._opened >= self._most_opened:
            return Room(0, f"{counted(self._most_opened, 'issue')} a day (disable.max_issues_per_day)")
        return Room(self.tests_left, f"{counted(self._most_disabled, 'disabled test')} (disable.max_share)")

    def spend(self, issue: Issue, tests: int) -> None:
        """Count tests that are about to be listed in `issue`, which that opens if need be."""
        self._disabled += tests
        if not issue.is_open:
            self._opened += 1
