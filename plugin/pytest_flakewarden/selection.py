"""Applies the plan to the collected tests, in whichever process runs them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import pytest

from flakewarden_shared import proof
from pytest_flakewarden.attempts import AttemptRecorder
from pytest_flakewarden.names import suite_and_name
from pytest_flakewarden.plan import Plan
from pytest_flakewarden.protocol import MutedWithoutRetries, Repeater, Retrier
from pytest_flakewarden.record import RECORD, RunRecord
from pytest_flakewarden.retries import FixProof, GuardedRetries, TrySeries


class Selection:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._series: dict[pytest.Item, Callable[[], TrySeries]] = {}

    # Last, so that a plugin which splits tests into shards sees the same tests in either kind of job.
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        prefix = config.getoption("junitprefix", None)
        names = {
            item: suite_and_name(item.nodeid, prefix) for item in items if self._plan.may_cover(item.name)
        }
        treatments = self._plan.treatments(names.values())
        to_prove = {}
        for item, name in names.items():
            if treatment := treatments.get(name):
                item.stash[RECORD] = RunRecord(item.nodeid, treatment.action, treatment.url)
                if treatment.guard:
                    self._series[item] = partial(GuardedRetries, item, treatment.guard)
                if treatment.passes_needed:
                    to_prove[item] = treatment.passes_needed
                if treatment.action == "skip":
                    item.add_marker(pytest.mark.skip(reason=f"disabled by flakewarden: {treatment.url}"))
        for item, times in to_prove.items():
            self._series[item] = partial(
                FixProof, item, times=times, seconds=proof.MAX_SECONDS / len(to_prove)
            )
        if self._plan.repeat:
            config.hook.pytest_deselected(items=[item for item in items if RECORD not in item.stash])
            items[:] = [item for item in items if RECORD in item.stash]

    # By now every conftest.py is loaded, so hooks registered here wrap theirs and see final outcomes.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        plugins = session.config.pluginmanager
        recorder = AttemptRecorder(fixtures_are_shared=not self._plan.repeat)
        plugins.register(recorder)
        if self._plan.repeat:
            plugins.register(Repeater(self._plan.repeat))
        elif hasattr(session.config.option, "reruns"):
            plugins.register(MutedWithoutRetries())
        if self._series:  # last, so that it is asked first
            plugins.register(Retrier(self._series, recorder))
