"""Tries a test several times in place. A muted one is retried, and fails after all if its guard objects."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Mapping

import pytest
from _pytest import runner

from flakewarden_shared.guard import Guard
from pytest_flakewarden.attempts import MUTED_FAILURES, AttemptRecorder
from pytest_flakewarden.copies import fresh_copy, is_copy, run_copy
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


class GuardedTrial(TrySeries):
    """Its failures are muted as they come, since subtests are logged at once."""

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


class Retrier:
    def __init__(
        self, trials: Mapping[pytest.Item, Callable[[], TrySeries]], recorder: AttemptRecorder
    ) -> None:
        """`trials` begins the trial of each test that gets one."""
        self._trials = trials
        self._recorder = recorder

    # Outermost, so that what other plugins put around a test, such as a time limit, goes around each try.
    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_runtest_protocol")
    def pytest_retry_on_copies(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, object, object]:
        if item not in self._trials:
            return (yield)
        trial = item.stash[_TRIAL] = self._trials[item]()
        trial.untouched.stash[_TRIAL] = trial
        result = yield
        while trial.tries and not trial.is_over:
            run_copy(trial.untouched, number=trial.tries, nextitem=nextitem)
        del item.stash[_TRIAL]
        return result

    # Ahead of the retry plugins, whose tries the guard could not tell from its own.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        if (trial := item.stash.get(_TRIAL, None)) is None:
            return None
        if not is_copy(item):
            item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        trial.tries += 1
        item.stash[_NEXT_TEST] = nextitem
        # With its own copy to come, a test gives up only its function fixtures.
        reports = runner.runtestprotocol(item, log=False, nextitem=trial.untouched)
        outcome = trial.record.attempts[-1]
        # Another plugin may have failed the teardown of what looked like the last try.
        trial.is_over = trial.is_over and trial.ends_with(outcome)
        if trial.is_over and outcome != "passed":
            trial.enforce(reports)
            trial.record.attach_to(reports[-1])
        for report in reports:
            if trial.is_over or report.failed:
                item.ihook.pytest_runtest_logreport(report=report)
        if trial.is_over:
            item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    # Innermost, so that shared fixtures end where they always do: with output captured, and errors reported.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        if (trial := item.stash.get(_TRIAL, None)) is None:
            return (yield)
        outcome = "failed"
        try:
            yield
            outcome = self._recorder.outcome_so_far(item)
        finally:
            trial.is_over = trial.ends_with(outcome)
            if trial.is_over:
                may_stop = outcome != "passed" and _next_failure_stops(item.session)
                item.session._setupstate.teardown_exact(None if may_stop else item.stash[_NEXT_TEST])


def _next_failure_stops(session: pytest.Session) -> bool:
    """pytest learns of the failure after the teardown, too late to end the session's fixtures in order."""
    limit: int = session.config.option.maxfail or 0
    return 0 < limit <= session.testsfailed + 1


_TRIAL = pytest.StashKey[TrySeries]()
_NEXT_TEST = pytest.StashKey["pytest.Item | None"]()
