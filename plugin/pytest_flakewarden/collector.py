"""Gathers what the tests' reports tell, in the process that writes the results."""

from __future__ import annotations

from collections import defaultdict

import pytest

from pytest_flakewarden.junit import JUnitReport
from pytest_flakewarden.record import RunRecord

CRASH = "???"  # the phase in xdist's report of a worker that died


class RecordCollector:
    def __init__(self, junit: JUnitReport | None) -> None:
        self.records: list[RunRecord] = []
        self.orders: defaultdict[str, list[str]] = defaultdict(list)  # the tests that ran, by worker
        self.retried_crashes = 0
        self._junit = junit
        # By node id and worker: where the latest record is in `records`.
        self._positions: dict[tuple[str, object], int] = {}
        # By node id: tests that pytest-rerunfailures retries after a crash, in a worker that knows nothing
        # of it and so says nothing of a clean pass.
        self._crashed: dict[str, RunRecord] = {}
        self._outcomes_after_crash: dict[str, str] = {}

    # Ahead of pytest's JUnit writer, which lets go of a testcase at its teardown.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "setup" and (report.outcome != "skipped" or hasattr(report, "wasxfail")):
            self.orders[getattr(report, "worker_id", "main")].append(report.nodeid)
        if report.when == CRASH:
            self._note_crash(report)
        elif self._crashed and report.nodeid in self._crashed:
            self._note_retry_of_crash(report)
        elif report.when == "teardown" and (record := RunRecord.attached_to(report)):
            self._store(record, report, worker=getattr(report, "node", None))

    def _note_crash(self, report: pytest.TestReport) -> None:
        record = RunRecord(report.nodeid, attempts=["failed"], crashed=True)
        record.note_failure(report, muted=False)
        if earlier := self._crashed.get(report.nodeid):
            record = earlier.followed_by(record)
        if not report.failed:  # its outcome is "rerun"
            self._crashed[report.nodeid] = record
            self.retried_crashes += 1
        self._store(record, report, worker=CRASH)

    def _note_retry_of_crash(self, report: pytest.TestReport) -> None:
        node_id = report.nodeid
        if report.when == "teardown":
            clean = RunRecord(node_id, attempts=[self._outcomes_after_crash[node_id]])
            retry = RunRecord.attached_to(report) or clean
            self._store(self._crashed[node_id].followed_by(retry), report, worker=CRASH)
        else:
            self._outcomes_after_crash[node_id] = report.outcome

    def _store(self, record: RunRecord, report: pytest.TestReport, *, worker: object) -> None:
        position = self._positions.get((report.nodeid, worker))
        # A test may be collected twice. Only a longer record is the same one again, after a retry.
        if position is not None and len(record.attempts) > len(self.records[position].attempts):
            self.records[position] = record
        else:
            position = self._positions[report.nodeid, worker] = len(self.records)
            self.records.append(record)
        if self._junit and not record.is_plain:
            self._junit.claim_testcase(position, report)
