"""When the tries at a test end, and what comes of them. `protocol.py` makes the tries."""

from __future__ import annotations

import time

import pytest

from flakewarden_shared.guard import Guard
from pytest_flakewarden.attempts import MUTED_FAILURES
from pytest_flakewarden.copies import fresh_copy
from pytest_flakewarden.record import RECORD, shape_of

# No second or later retry begins once a test has taken this long.
MAX_SECONDS = 300


class TrySeries:
    """The tries at one test. Only the last is logged."""

    def __init__(self, item: pytest.Item) -> None:
        self.record = item.stash[RECORD]
        self.untouched = fresh_copy(item)
        self.tries = 0
        self.is_over = False

    @property
    def session_is_ending(self) -> bool:
        session = self.untouched.session
        return bool(session.shouldfail or session.shouldstop)

    def ends_with(self, outcome: str) -> bool:
        """Whether the try under way is the last, if that is its outcome."""
        raise NotImplementedError

    def enforce(self, reports: list[pytest.TestReport]) -> None:
        """May change the last try's reports, if it was no pass."""


class GuardedRetries(TrySeries):
    """Retries a muted test, which fails after all if its guard objects.

    Its failures are muted as they come, since subtests are logged at once.
    """

    def __init__(self, item: pytest.Item, guard: Guard) -> None:
        self.failures = item.stash[MUTED_FAILURES] = []  # first, so that the copies share it
        super().__init__(item)
        self._guard = guard
        self._deadline = time.monotonic() + MAX_SECONDS

    def ends_with(self, outcome: str) -> bool:
        if outcome == "passed" or (outcome == "skipped" and not self.failures):
            return True
        if self.record.real_failure or self.session_is_ending:
            return True
        out_of_time = self.tries > 1 and time.monotonic() > self._deadline
        return out_of_time or self.tries > self._guard.retries

    def enforce(self, reports: list[pytest.TestReport]) -> None:
        """Fail one of them for the first failure not forgiven."""
        for failure in self.failures:
            shape = shape_of(failure)
            # Also when time ran out. Or a bug that makes a flaky test hang would be forgiven for being slow.
            if not self._guard.forgives(shape, retried=True):
                self.record.note_objection(self._guard.objection(shape), failure)
                _fail(reports, failure, f"This test is muted, but it {self.record.objection}.")
                return


def _fail(reports: list[pytest.TestReport], failure: pytest.TestReport, reason: str) -> None:
    *before_teardown, teardown = reports
    report = teardown if failure.when == "teardown" else before_teardown[-1]
    report.outcome = "failed"
    report.longrepr = failure.longrepr
    vars(report).pop("wasxfail", None)
    report.sections.append(("flakewarden", reason))


class FixProof(TrySeries):
    """Repeats a test that the pull request says it fixes. The first failure is its result."""

    def __init__(self, item: pytest.Item, *, times: int, seconds: float) -> None:
        super().__init__(item)
        self._times = times
        self._deadline = time.monotonic() + seconds

    def ends_with(self, outcome: str) -> bool:
        if outcome != "passed" or self.session_is_ending:
            return True
        return self.tries >= self._times or time.monotonic() > self._deadline
