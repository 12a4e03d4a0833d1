"""Tells whether the session ran every test that it was asked to."""

from __future__ import annotations

from collections.abc import Sequence

import pytest

_ABORTED = {
    pytest.ExitCode.INTERRUPTED: "pytest was interrupted",
    pytest.ExitCode.INTERNAL_ERROR: "pytest had an internal error",
    pytest.ExitCode.USAGE_ERROR: "pytest had a usage error",
}


class Completeness:
    def __init__(self) -> None:
        self._collected: set[str] = set()
        self._finished: set[str] = set()
        self._collection_failed = False
        self._lost_workers = 0

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._collection_failed |= report.failed

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._collected.update(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._collected.update(ids)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._finished.add(nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        self._lost_workers += error is not None

    def shortfall(self, exit_status: int, *, retried_crashes: int) -> str | None:
        """Why the run is incomplete, if it is. pytest-rerunfailures may retry a test that crashed."""
        if self._collection_failed:
            return "some tests could not be collected"
        if self._lost_workers > retried_crashes:
            return "an xdist worker crashed"
        if (unrun := len(self._collected) - len(self._finished)) > 0:
            return f"{unrun} of {len(self._collected)} collected tests did not run"
        return next((reason for status, reason in _ABORTED.items() if status == exit_status), None)
