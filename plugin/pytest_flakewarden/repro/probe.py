"""The part of a search that is inside a trial's process. It notes what the test did, and makes forks."""

from __future__ import annotations

import json
import os
import random
import sys
import threading
from collections.abc import Generator
from pathlib import Path

import pytest

from flakewarden_shared.failures import headline
from pytest_flakewarden.repro.as_given import AsGiven, reseed_after_fork
from pytest_flakewarden.repro.trials import TrialOutcome, files_of
from pytest_flakewarden.shared_fixtures import raised_by_shared_fixture, sign_own_finalizers

ORDERS_VARIABLE = "FLAKEWARDEN_PROBE"
OUTCOME_FILE = "outcome.json"
SUITE_FILE = "suite.json"


def install(config: pytest.Config) -> None:
    """For any run with `--flakewarden-as-given`. Only those that a search starts have orders."""
    register = config.pluginmanager.register
    # Taken away, so that a pytest which a test starts is no trial.
    if not (orders_file := os.environ.pop(ORDERS_VARIABLE, None)):
        register(AsGiven.on_command_line(config))
        return
    folder = Path(orders_file).parent
    orders = json.loads(Path(orders_file).read_bytes())
    config.option.xmlpath = None
    config.option.basetemp = str(folder / "tmp")
    register(AsGiven(config, orders["node_ids"]) if "node_ids" in orders else AsGiven.on_command_line(config))
    register(Witness(orders["target"], folder / OUTCOME_FILE))
    if "pipes" in orders:
        register(Surveyor(folder / SUITE_FILE, orders["pipes"]))


class Witness:
    def __init__(self, target: str, file: Path) -> None:
        self._target = target
        self._file = file
        self._outcome = TrialOutcome.PASSED
        self._failure = ""

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        session.config.option.tbstyle = "no"  # a trace takes longer to write than most tests take to run

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if nodeid == self._target:
            self._write(TrialOutcome.FAILED, "its process died")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if item.nodeid != self._target or self._outcome is TrialOutcome.FAILED:
            return report
        sign_own_finalizers(item)
        # The last test is charged with the end of every shared fixture, other tests' too.
        if call.when == "teardown" and call.excinfo and raised_by_shared_fixture(item, call.excinfo.value):
            return report
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            self._outcome = TrialOutcome.FAILED
            self._failure = headline(crash.message if crash else str(report.longrepr))
        elif call.when != "teardown":
            self._outcome = TrialOutcome.NOT_RUN if report.skipped else TrialOutcome.PASSED
        return report

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if nodeid == self._target:
            self._write(self._outcome, self._failure)

    def _write(self, outcome: TrialOutcome, failure: str) -> None:
        self._file.write_text(json.dumps([outcome, failure]))


class Surveyor:
    """Collects the suite once, says what is in it, and then runs each trial that it is sent in a fork."""

    def __init__(self, file: Path, pipes: list[int]) -> None:
        self._file = file
        self._pipes = pipes
        self._files: list[str] = []
        self._random_state = random.getstate()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.passed and report.nodeid.endswith(".py"):
            self._files.append(report.nodeid)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = {item.nodeid: item for item in session.items}
        collected = {
            "tests": list(items),
            "files": files_of([*self._files, *items]),
            "forks": bool(self._pipes) and not _suite_has_threads(),
            "used_random": random.getstate() != self._random_state,
        }
        self._file.write_text(json.dumps(collected))
        if self._pipes and sys.platform != "win32":
            with os.fdopen(self._pipes[0]) as requests:
                os.write(self._pipes[1], b".")
                for request in requests:
                    tests, seed = json.loads(request)
                    if not (fork := os.fork()):
                        _run_and_exit(session, [items[test] for test in tests], seed)
                    os.waitpid(fork, 0)
                    os.write(self._pipes[1], b".")
        return True


def _suite_has_threads() -> bool:
    """A fork would lack them. It can do without a plugin's, such as that of pytest-rerunfailures."""
    others = [thread for thread in threading.enumerate() if thread is not threading.current_thread()]
    modules = [getattr(getattr(thread, "_target", None), "__module__", "") for thread in others]
    return not all(str(module).startswith("pytest_") for module in modules)


def _run_and_exit(session: pytest.Session, items: list[pytest.Item], seed: int | None) -> None:
    try:
        reseed_after_fork(session.config, seed)
        session.items = items
        for item, following in zip(items, [*items[1:], None]):
            session.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
    finally:
        # What the session would clean up at its end, later forks still need.
        os._exit(0)
