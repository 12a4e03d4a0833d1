"""Runs disabled tests itself, where pytest's own protocol or a retry plugin's will not do."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping

import pytest
from _pytest import runner

from pytest_flakewarden.attempts import AttemptRecorder
from pytest_flakewarden.copies import is_copy, run_copy
from pytest_flakewarden.record import RECORD
from pytest_flakewarden.retries import TrySeries

_SERIES = pytest.StashKey[TrySeries]()
_NEXT_TEST = pytest.StashKey["pytest.Item | None"]()


class MutedWithoutRetries:
    """Keeps muted tests from pytest-rerunfailures.

    It sees a failure before it is muted, and holds back the teardown of shared fixtures for a retry that
    then never comes.
    """

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        if RECORD in item.stash and item.stash[RECORD].action == "mute":
            return runner.pytest_runtest_protocol(item, nextitem)
        return None


class Repeater:
    """Runs each test many times: first as copies, and last as itself."""

    def __init__(self, times: int) -> None:
        self._times = times

    # Outermost, so that what other plugins put around a test, such as a time limit, goes around each repeat.
    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_runtest_protocol")
    def pytest_run_copies_first(self, item: pytest.Item) -> Generator[None, object, object]:
        if not is_copy(item):
            for number in range(1, self._times):
                if item.session.shouldfail or item.session.shouldstop:
                    break
                run_copy(item, number=number, nextitem=None)
        return (yield)

    # Ahead of the retry plugins. With no next item, pytest tears down the fixtures of every scope.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool:
        return runner.pytest_runtest_protocol(item, nextitem=None)


class Retrier:
    """Tries a test several times in place, until its series is over."""

    def __init__(
        self, starts: Mapping[pytest.Item, Callable[[], TrySeries]], recorder: AttemptRecorder
    ) -> None:
        """`starts` has what begins the series of each test that gets one."""
        self._starts = starts
        self._recorder = recorder

    # Outermost, so that what other plugins put around a test, such as a time limit, goes around each try.
    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_runtest_protocol")
    def pytest_retry_on_copies(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, object, object]:
        if item not in self._starts:
            return (yield)
        series = item.stash[_SERIES] = self._starts[item]()
        series.untouched.stash[_SERIES] = series
        result = yield
        while series.tries and not series.is_over:
            run_copy(series.untouched, number=series.tries, nextitem=nextitem)
        del item.stash[_SERIES]
        return result

    # Ahead of the retry plugins, whose tries the guard could not tell from its own.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        if (series := item.stash.get(_SERIES, None)) is None:
            return None
        if not is_copy(item):
            item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        series.tries += 1
        item.stash[_NEXT_TEST] = nextitem
        # With its own copy to come, a test gives up only its function fixtures.
        reports = runner.runtestprotocol(item, log=False, nextitem=series.untouched)
        outcome = series.record.attempts[-1]
        # Another plugin may have failed the teardown of what looked like the last try.
        series.is_over = series.is_over and series.ends_with(outcome)
        if series.is_over and outcome != "passed":
            series.enforce(reports)
            series.record.attach_to(reports[-1])
        for report in reports:
            if series.is_over or report.failed:
                item.ihook.pytest_runtest_logreport(report=report)
        if series.is_over:
            item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    # Innermost, so that shared fixtures end where they always do: with output captured, and errors reported.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        if (series := item.stash.get(_SERIES, None)) is None:
            return (yield)
        outcome = "failed"
        try:
            yield
            outcome = self._recorder.outcome_so_far(item)
        finally:
            series.is_over = series.ends_with(outcome)
            if series.is_over:
                may_stop = outcome != "passed" and _next_failure_stops(item.session)
                item.session._setupstate.teardown_exact(None if may_stop else item.stash[_NEXT_TEST])


def _next_failure_stops(session: pytest.Session) -> bool:
    """pytest learns of the failure after the teardown, too late to end the session's fixtures in order."""
    limit: int = session.config.option.maxfail or 0
    return 0 < limit <= session.testsfailed + 1
