"""Gathers the tests' histories from their reports, in the process that writes the results."""

from __future__ import annotations

import pytest

from pytest_flakewarden.history import History
from pytest_flakewarden.junit import JUnitReport

_CRASH = "???"  # the phase in xdist's report of a worker that died


class Ledger:
    def __init__(self, junit: JUnitReport | None) -> None:
        self.histories: list[History] = []
        self._junit = junit
        # By node id and worker: where the latest history is in `histories`.
        self._positions: dict[tuple[str, object], int] = {}
        # By node id: tests that pytest-rerunfailures retries after a crash, in a worker that knows nothing
        # of it and so says nothing of a clean pass.
        self._crashed: dict[str, History] = {}
        self._outcomes_after_crash: dict[str, str] = {}

    # Ahead of pytest's JUnit writer, which lets go of a testcase at its teardown.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == _CRASH:
            self._note_crash(report)
        elif self._crashed and report.nodeid in self._crashed:
            self._note_retry_of_crash(report)
        elif report.when == "teardown" and (history := History.attached_to(report)):
            self._store(history, report, worker=getattr(report, "node", None))

    def _note_crash(self, report: pytest.TestReport) -> None:
        history = History(report.nodeid, attempts=["failed"])
        history.note_failure(report, muted=False)
        if earlier := self._crashed.get(report.nodeid):
            history = earlier.followed_by(history)
        if not report.failed:  # its outcome is "rerun"
            self._crashed[report.nodeid] = history
        self._store(history, report, worker=_CRASH)

    def _note_retry_of_crash(self, report: pytest.TestReport) -> None:
        node_id = report.nodeid
        if report.when == "teardown":
            clean = History(node_id, attempts=[self._outcomes_after_crash[node_id]])
            retry = History.attached_to(report) or clean
            self._store(self._crashed[node_id].followed_by(retry), report, worker=_CRASH)
        else:
            self._outcomes_after_crash[node_id] = report.outcome

    def _store(self, history: History, report: pytest.TestReport, *, worker: object) -> None:
        position = self._positions.get((report.nodeid, worker))
        # A test may be collected twice. Only a longer history is the same one again, after a retry.
        if position is not None and len(history.attempts) > len(self.histories[position].attempts):
            self.histories[position] = history
        else:
            position = self._positions[report.nodeid, worker] = len(self.histories)
            self.histories.append(history)
        if self._junit and not history.is_plain:
            self._junit.claim_testcase(position, report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        if self._junit:
            self._junit.annotate(self.histories)
