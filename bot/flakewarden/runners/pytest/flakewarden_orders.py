"""The pytest plugin that carries out `gate`'s orders. A copy of it runs in the project's own Python."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Generator
from pathlib import Path

import pytest
from _pytest.junitxml import bin_xml_escape, mangle_test_address

_VARIABLE = "FLAKEWARDEN_PYTEST_ORDERS"


@pytest.hookimpl(hookwrapper=True)  # ahead of pytest-cov, which starts to measure here
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    if folder := os.environ.get(_VARIABLE):
        early_config.pluginmanager.register(_Obedience(Path(folder), early_config))
    yield


class _Obedience:
    def __init__(self, folder: Path, config: pytest.Config) -> None:
        orders = json.loads((folder / "orders.json").read_bytes())
        self._folder, self._config = folder, config
        self._is_repeat = orders["only"] is not None
        self._tests = [tuple(test) for test in (orders["only"] if self._is_repeat else orders["skip"])]
        self._stop, self._has_passed = orders["stop"], False
        self._report = orders["reports"] and Path(orders["reports"], f"pytest-{os.getpid()}.xml")
        if self._is_repeat:
            config.known_args_namespace.no_cov = True
            config.pluginmanager.set_blocked("pytest_flakewarden")  # it would skip and mute them
        (folder / "reached").touch()

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self) -> None:
        option = self._config.option
        if self._is_repeat:
            option.maxfail, option.reruns, option.force_reruns = 0, 0, 0
        if self._report and (self._is_repeat or not option.xmlpath):
            option.xmlpath = str(self._report)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        os.environ.pop(_VARIABLE, None)  # a test may run pytest itself
        sys.path.append(str(self._folder / "shared"))
        from flakewarden_shared.matching import Matching

        names = {item: self._name_in_report(item) for item in items}
        covered = {
            name for found in Matching().covered(self._tests, names.values()).values() for name in found
        }
        chosen = [item for item in items if names[item] in covered]
        if self._is_repeat:
            self._config.hook.pytest_deselected(items=[item for item in items if names[item] not in covered])
            items[:] = chosen
            return
        for item in chosen:
            item.add_marker(pytest.mark.skip(reason="disabled by flakewarden"))

    def _name_in_report(self, item: pytest.Item) -> tuple[str, str]:
        *parts, name = mangle_test_address(item.nodeid)
        return ".".join(filter(None, [self._config.option.junitprefix, *parts])), bin_xml_escape(name)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._has_passed |= report.when == "call" and report.passed

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._is_repeat and session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            stops_script = self._stop == "always" or (self._stop == "after-tests" and self._has_passed)
            session.exitstatus = pytest.ExitCode.TESTS_FAILED if stops_script else pytest.ExitCode.OK

    def pytest_terminal_summary(self) -> None:
        """By now the report is written, if the project asked for one of its own."""
        own = self._config.invocation_params.dir / os.path.expandvars(self._config.option.xmlpath or "")
        is_worker = hasattr(self._config, "workerinput")
        if self._report and own != self._report and own.is_file() and not is_worker:
            shutil.copy(own, self._report)
