"""Gathers the tests' histories from their reports, in the process that writes the results."""

from __future__ import annotations

import pytest

from pytest_flakewarden.history import History
from pytest_flakewarden.junit import JUnitReport

_CRASH = "???"  # the phase in xdist's report of a worker that died


class Ledger:
    def __init__(self) -> None:
        self.histories: list[History] = []
        self.junit: JUnitReport | None = None
        # By node id and worker: where the latest history is in `histories`.
        self._latest: dict[tuple[str, object], int] = {}

    # Ahead of pytest's JUnit writer, which lets go of a testcase at its teardown.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            if history := History.attached_to(report):
                self._store(history, report)
        elif report.when == _CRASH:
            history = History(report.nodeid, attempts=["failed"])
            history.note_failure(report, muted=False)
            self._store(history, report)

    def _store(self, history: History, report: pytest.TestReport) -> None:
        key = report.nodeid, getattr(report, "node", None)
        position = self._latest.get(key)
        # A test may be collected twice. Only a longer history is the same one again, after a retry.
        if position is not None and len(history.attempts) > len(self.histories[position].attempts):
            self.histories[position] = history
        else:
            position = self._latest[key] = len(self.histories)
            self.histories.append(history)
        if self.junit:
            self.junit.claim_testcase(position, report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        if self.junit:
            self.junit.annotate(self.histories)
