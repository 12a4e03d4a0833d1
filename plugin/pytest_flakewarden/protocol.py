"""Runs disabled tests itself, where pytest's own protocol or a retry plugin's will not do."""

from __future__ import annotations

from collections.abc import Generator

import pytest
from _pytest import runner

from pytest_flakewarden.copies import is_copy, run_copy
from pytest_flakewarden.record import RECORD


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
