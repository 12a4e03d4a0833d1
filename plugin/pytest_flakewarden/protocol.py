"""Runs disabled tests itself, where pytest's own protocol or a retry plugin's will not do."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Generator

import pytest
from _pytest import runner

from pytest_flakewarden.record import RECORD

_IS_COPY = pytest.StashKey[bool]()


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
        if _IS_COPY not in item.stash:
            for _ in range(self._times - 1):
                if item.session.shouldfail or item.session.shouldstop:
                    break
                item.config.hook.pytest_runtest_protocol(item=_fresh_copy(item), nextitem=None)
        return (yield)

    # Ahead of the retry plugins. With no next item, pytest tears down the fixtures of every scope.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool:
        return runner.pytest_runtest_protocol(item, nextitem=None)


def _fresh_copy(item: pytest.Item) -> pytest.Item:
    """A copy of a test that has not run. Collecting it anew would lose what plugins have done to it."""
    fresh = copy.copy(item)
    fresh.stash = pytest.Stash()
    fresh.stash._storage.update(item.stash._storage)
    fresh.stash[_IS_COPY] = True
    fresh.own_markers = list(item.own_markers)
    fresh.user_properties = list(item.user_properties)
    fresh._report_sections = []
    if isinstance(fresh, pytest.Function):
        # Hypothesis fails a method that it sees with a second `self`.
        if inspect.ismethod(fresh.obj) and not hasattr(fresh.obj, "hypothesis"):
            # Without these pytest makes a new `self`.
            vars(fresh).pop("_instance", None)
            fresh._obj = None
    elif dtest := getattr(item, "dtest", None):
        # A doctest empties its globals when it ends.
        vars(fresh)["dtest"] = own = copy.copy(dtest)
        own.globs = dict(dtest.globs)
    if hasattr(fresh, "_initrequest"):
        fresh._initrequest()
    return fresh
