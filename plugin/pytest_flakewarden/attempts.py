"""Watches every attempt at a test, and mutes those of a muted one.

Reports are watched as they are made, since retry plugins withhold or relabel them before they are logged.
"""

from __future__ import annotations

from collections.abc import Generator

import pytest

from pytest_flakewarden.history import HISTORY, History
from pytest_flakewarden.shared_fixtures import raised_by_shared_fixture

# The attempt under way, and the first one of a test that has no history so far.
_OUTCOME = pytest.StashKey[str]()
_FIRST_OUTCOME = pytest.StashKey[str]()


class AttemptRecorder:
    def __init__(self, *, fixtures_are_shared: bool) -> None:
        self._fixtures_are_shared = fixtures_are_shared

    # Outermost, so that xfail marks and unittest have had their say.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        stash, phase, outcome = item.stash, call.when, report.outcome
        if outcome == "failed":
            stash[_OUTCOME] = outcome
            self._fail(item, report, call)
        elif phase == "setup" or (phase == "call" and stash.get(_OUTCOME, None) != "failed"):
            # Subtests report as calls before their parent does, and it may pass after they failed.
            stash[_OUTCOME] = outcome
        if phase == "teardown":
            _end_attempt(item, report)
        return report

    def _fail(self, item: pytest.Item, report: pytest.TestReport, call: pytest.CallInfo[None]) -> None:
        history = _history(item)
        muted = history.action == "mute"
        if muted and self._fixtures_are_shared and call.excinfo:
            muted = not raised_by_shared_fixture(item, call.excinfo.value)
        history.note_failure(report, muted=muted)
        if muted:
            # An expected failure, not a pass: pytest would go on to call a test whose set-up "passed".
            report.outcome = "skipped"
            report.wasxfail = f"muted by flakewarden: {history.url}"


def _end_attempt(item: pytest.Item, teardown: pytest.TestReport) -> None:
    stash = item.stash
    outcome = stash.get(_OUTCOME, "skipped")
    if HISTORY in stash or _FIRST_OUTCOME in stash:
        history = _history(item)
        history.attempts.append(outcome)
        # Whether a retry follows is not known yet, so every teardown carries all attempts so far.
        history.attach_to(teardown)
    else:
        stash[_FIRST_OUTCOME] = outcome


def _history(item: pytest.Item) -> History:
    if HISTORY not in item.stash:
        earlier = [item.stash[_FIRST_OUTCOME]] if _FIRST_OUTCOME in item.stash else []
        item.stash[HISTORY] = History(item.nodeid, attempts=earlier)
    return item.stash[HISTORY]
