"""The main pytest process: it reads the list once, for itself and any xdist workers, and reports."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
from _pytest.junitxml import xml_key

from flakewarden_shared.disabled_list import DisabledList, read_list
from flakewarden_shared.event import EventError, fixed_in_event
from flakewarden_shared.fixes import NO_FIXES, Fixes
from flakewarden_shared.matching import covers_scope
from flakewarden_shared.scopes import scope_of
from flakewarden_shared.sources import ListError, is_url, without_secrets
from pytest_flakewarden import WORKER_INPUT_KEY
from pytest_flakewarden.collector import RecordCollector
from pytest_flakewarden.completeness import Completeness
from pytest_flakewarden.coverage_floor import waive_coverage_floor
from pytest_flakewarden.hard_timeouts import before_hard_timeout
from pytest_flakewarden.junit import JUnitReport
from pytest_flakewarden.options import Options, repro_budget
from pytest_flakewarden.plan import Plan
from pytest_flakewarden.repro.replay import replay_properties
from pytest_flakewarden.selection import Selection
from pytest_flakewarden.summary import summarize

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter


class Controller:
    def __init__(self, config: pytest.Config, options: Options) -> None:
        self._options = options
        self._repro_budget = repro_budget(config)
        # Not Python's warnings: under `-W error` a list that is missing would stop the run.
        self._warnings: list[str] = []
        self._scope = scope_of(config.rootpath, os.environ)
        listed = self._read_list()
        entries = [entry for entry in listed.entries if covers_scope(entry.scope, self._scope)]
        fixed = listed.fixed_by(self._read_fixes(listed))
        self._plan = Plan(entries, fixed=fixed, times=options.repeat, rerun_disabled=options.rerun_disabled)
        self._check_rootdir(config)
        if options.rerun_disabled:
            waive_coverage_floor(config)

    def _read_list(self) -> DisabledList:
        if source := self._options.list_source:
            try:
                return read_list(source, self._options.platforms, os.environ)
            except ListError as error:
                effect = "no test is rerun" if self._options.rerun_disabled else "every test runs"
                self._warnings.append(
                    f"the list {without_secrets(source)} is not used, so {effect}: {error}."
                )
        return DisabledList(repository="", entries=[])

    def _read_fixes(self, listed: DisabledList) -> Fixes:
        if listed.entries and (event_file := os.environ.get("GITHUB_EVENT_PATH")):
            try:
                return fixed_in_event(Path(event_file), listed.repository)
            except EventError as error:
                self._warnings.append(
                    f"GITHUB_EVENT_PATH is unreadable, so `Fixes #N` has no effect: {error}."
                )
        return NO_FIXES

    def _check_rootdir(self, config: pytest.Config) -> None:
        # pytest picks its rootdir before it knows our flags, and takes a value that exists for a test path.
        source = self._options.list_source
        if (
            "--flakewarden-list" in config.invocation_params.args
            and source
            and not is_url(source)
            and config.inipath is None
            and config.rootpath != config.invocation_params.dir
            and config.option.rootdir is None
        ):
            self._warnings.append(
                f"the list's path may have moved pytest's rootdir to {config.rootpath}, which renames every "
                "test. Write --flakewarden-list=FILE, with the equals sign."
            )

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        writer = config.stash.get(xml_key, None)
        self._junit = JUnitReport(writer, self._options, self._scope) if writer else None
        self._collector = RecordCollector(self._junit)
        self._completeness = Completeness()
        for plugin in (self._collector, self._completeness, Selection(self._plan)):
            config.pluginmanager.register(plugin)
        before_hard_timeout(config, self._report_hang)

    def _report_hang(self, crash: pytest.TestReport) -> None:
        if self._junit:
            self._collector.pytest_runtest_logreport(crash)
            self._junit.write_early(self._collector.records, crash)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        # Workers that each read the list might get different ones, and then collect different tests.
        node.workerinput[WORKER_INPUT_KEY] = self._plan.to_json()

    # Ahead of pytest's JUnit writer.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        records = self._collector.records
        if self._options.rerun_disabled and self._repro_budget and session.exitstatus == pytest.ExitCode.OK:
            from pytest_flakewarden.repro.nightly import find_causes

            find_causes(session.config, records, self._repro_budget)
        if self._junit:
            self._annotate(self._junit, session)
        if self._options.rerun_disabled and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK

    def _annotate(self, junit: JUnitReport, session: pytest.Session) -> None:
        collector = self._collector
        if not self._options.rerun_disabled:
            failed = {record.node_id for record in collector.records if "failed" in record.attempts}
            junit.add_suite_properties(replay_properties(session.config, collector.orders, failed))
        shortfall = self._completeness.shortfall(
            session.exitstatus, retried_crashes=collector.retried_crashes
        )
        junit.annotate(collector.records, incomplete=shortfall)

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        verbose = terminalreporter.verbosity > 0
        lines = list(summarize(self._collector.records, repeat=self._plan.repeat, verbose=verbose))
        if self._options.rerun_disabled and not lines:
            lines = [f"No disabled test ran on {', '.join(self._options.platforms)}."]
        if lines or self._warnings:
            terminalreporter.section("flakewarden")
        for warning in self._warnings:
            terminalreporter.line(f"warning: {warning}", yellow=True)
        for line in lines:
            terminalreporter.line(line)
