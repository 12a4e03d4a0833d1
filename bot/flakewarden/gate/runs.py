"""One run of the test command: its runner is given orders, and its reports are read."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from flakewarden.errors import ConfigError
from flakewarden.gate.command import CommandRun, announce, run_command
from flakewarden.gate.options import GateOptions
from flakewarden.gate.report_files import preserved, snapshot, written_since
from flakewarden.model.identity import TestId
from flakewarden.model.provenance import Provenance, Selection
from flakewarden.model.results import Result
from flakewarden.reports import JobReport, Source, read_reports
from flakewarden.runners.driver import Driver, Launch, Orders, OutOfReach
from flakewarden.runners.entries import PASS, SKIP
from flakewarden.runners.registry import DRIVERS
from flakewarden_shared.scopes import scope_of


@dataclass(frozen=True)
class GatedRun:
    command: CommandRun
    report: JobReport
    fresh: JobReport  # in which what a cache replayed counts as skipped
    written: Mapping[str, Sequence[Source]]  # by pattern, of `--reports`
    out_of_reach: str  # why the runner got no orders, as a clause
    hid_failures: bool  # as the driver says
    is_up_to_date: bool  # it succeeded, and left the reports of an earlier run as they were

    def results(self) -> dict[TestId, Result]:
        """Of every test, each with its scope. Only what really ran has passed or failed."""
        report = self.fresh
        results = {TestId(*test): PASS for test in report.scoped(report.passed)}
        results |= {TestId(*test): SKIP for test in report.scoped(report.skipped)}
        return results | {self.scoped(test): result for test, result in report.results.items()}

    def scoped(self, test: TestId) -> TestId:
        return test.within(test.scope or self.report.scope)

    def unscoped(self, test: TestId) -> TestId:
        """As the report has it: with no scope, if all its tests share one."""
        return test.within("") if test.scope == self.report.scope else test


class GatedCommand(ExitStack):
    """The user's command. On exit, the files at `--reports` are those of its first run."""

    def __init__(
        self, options: GateOptions, environ: Mapping[str, str], from_logs: Collection[TestId]
    ) -> None:
        super().__init__()
        self.scope = scope_of(Path.cwd(), environ)
        self._options = options
        self._from_logs = from_logs
        self._plain = Launch(options.command, environ)
        self._driver = _driver_for(options)
        self._first: GatedRun | None = None
        self._is_repeated = False

    @property
    def has_driver(self) -> bool:
        return self._driver is not None

    def run(self, *, skip: Sequence[TestId], muted: Sequence[TestId]) -> GatedRun:
        self._first = self._run(skip=skip, only=None, muted=muted)
        return self._first

    def run_only(self, tests: Sequence[TestId], purpose: str) -> GatedRun:
        if self._first and self._options.reports and not self._is_repeated:
            self.enter_context(preserved(source.path for source in self._first.report.sources))
        self._is_repeated = True
        announce(purpose)
        return self._run(skip=(), only=tests, muted=tests)

    def within_reach(self, tests: Sequence[TestId]) -> list[TestId]:
        driver = self._driver or Driver()
        return [test for test in tests if driver.may_reach(test.scope, self.scope)]

    def _run(
        self, *, skip: Sequence[TestId], only: Sequence[TestId] | None, muted: Sequence[TestId]
    ) -> GatedRun:
        patterns, began = self._options.reports, datetime.now(UTC)
        before = {pattern: snapshot(pattern) for pattern in patterns}
        with TemporaryDirectory(prefix="flakewarden-", ignore_cleanup_errors=True) as folder:
            orders = Orders(
                Path(folder).resolve(), self.scope, skip, only, muted, not patterns, self._from_logs
            )
            orders.reports.mkdir()
            command, out_of_reach = self._launch(orders)
            written = {pattern: written_since(stamps, pattern) for pattern, stamps in before.items()}
            asked_for = [Source(path, "The runner's report") for path in sorted(orders.reports.iterdir())]
            sources = dict.fromkeys(chain.from_iterable(written.values()) if patterns else asked_for)
            read = partial(read_reports, sources, folder=self.scope, succeeded=not command.status)
            report = fresh = read()
            if any(_has_replays(file, began) for file in report.provenances):
                every_file = frozenset(file.digest for file in report.provenances)
                fresh = read(Selection(every_file, frozenset(), began))
            hid_failures = self._driver is not None and self._driver.hid_failures(orders)
        is_up_to_date = not command.status and not sources and _hold_a_report(patterns)
        return GatedRun(command, report, fresh, written, out_of_reach, hid_failures, is_up_to_date)

    def _launch(self, orders: Orders) -> tuple[CommandRun, str]:
        """Gives also why the runner got no orders."""
        spare_stdout = self._options.spare_stdout
        try:
            if self._driver is None:
                raise OutOfReach("the command names none that gate can drive")
            launch = self._driver.launch(self._plain, orders)
        except OutOfReach as reason:
            if orders.only is not None:
                raise ConfigError(f"Cannot run only some tests: {reason}.") from reason
            return run_command(self._plain, spare_stdout=spare_stdout), str(reason)
        command = run_command(launch, spare_stdout=spare_stdout)
        try:
            self._driver.finish(orders)
        except OutOfReach as reason:
            return command, str(reason)
        return command, ""


def _hold_a_report(patterns: Sequence[str]) -> bool:
    return any(read_reports(written_since({}, pattern)).files for pattern in patterns)


def _has_replays(file: Provenance, began: datetime) -> bool:
    return file.has_cached_suites or any(date.is_well_before(began) for date in file.dates[:1])


def _driver_for(options: GateOptions) -> Driver | None:
    names = ", ".join(sorted(DRIVERS))
    if options.runner:
        if options.runner not in DRIVERS:
            raise ConfigError(f"--runner is {options.runner!r}. Use one of {names}.")
        return DRIVERS[options.runner]
    driver = next((driver for driver in DRIVERS.values() if driver.recognises(options.command)), None)
    if driver is None and options.rerun_disabled:
        raise ConfigError(f"--rerun-disabled needs to know the runner. Add --runner with one of {names}.")
    if driver is None and not options.reports:
        raise ConfigError(f"The runner is not known. Add --reports PATH, or --runner with one of {names}.")
    return driver
