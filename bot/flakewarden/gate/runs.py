"""One run of the test command: its runner is given orders, and its reports are read."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from flakewarden.errors import ConfigError
from flakewarden.gate.command import CommandRun, announce, run_command
from flakewarden.gate.options import GateOptions
from flakewarden.gate.report_files import Stamps, preserved, snapshot, written_since
from flakewarden.model.identity import TestId
from flakewarden.model.provenance import FileSelection, Provenance
from flakewarden.model.results import Result
from flakewarden.reports import JobReport, Source, read_reports
from flakewarden.runners.driver import Driver, Launch, Orders, OutOfReach, WaitingRunner
from flakewarden.runners.entries import PASS, SKIP
from flakewarden.runners.registry import DRIVERS
from flakewarden_shared.scopes import scope_of


@dataclass(frozen=True)
class GatedRun:
    command: CommandRun
    report: JobReport
    fresh: JobReport  # in which what a cache replayed counts as skipped
    written: Mapping[str, Sequence[Source]]  # by pattern, of `--reports`
    is_up_to_date: bool  # it succeeded, and left the reports of an earlier run as they were
    out_of_reach: str = ""  # why the runner got no orders, as a clause
    hid_failures: bool = False  # as the driver says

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


StatusFor = Callable[["GatedCommand", GatedRun], int]


class GatedCommand(ExitStack):
    """The user's command, or one of its runners. On exit, the files at `--reports` are its first run's."""

    def __init__(
        self, options: GateOptions, environ: Mapping[str, str], from_logs: Collection[TestId]
    ) -> None:
        super().__init__()
        self.scope = scope_of(Path.cwd(), environ)
        self._options = options
        self._from_logs = from_logs
        self._plain = Launch(options.command, environ)
        self._driver = _driver_for(options)
        self._skip: Sequence[TestId] = ()
        self._first: GatedRun | None = None
        self._is_repeated = False

    @property
    def has_driver(self) -> bool:
        return self._driver is not None

    def run(
        self, *, skip: Sequence[TestId], muted: Sequence[TestId], status_for: StatusFor | None
    ) -> GatedRun:
        """`status_for` judges each runner that can wait for it."""
        self._skip = skip
        self._first = self._run(only=None, muted=muted, status_for=status_for)
        return self._first

    def run_again(self, only: Sequence[TestId] | None, purpose: str) -> GatedRun:
        """With None, all the tests of the first run."""
        if self._first and self._options.reports and not self._is_repeated:
            self.enter_context(preserved(source.path for source in self._first.report.sources))
        self._is_repeated = True
        announce(purpose)
        return self._run(only=only, muted=only or ())

    def within_reach(self, tests: Sequence[TestId]) -> list[TestId]:
        driver = self._driver or Driver()
        return [test for test in tests if driver.may_reach(test.scope, self.scope)]

    def _run(
        self, *, only: Sequence[TestId] | None, muted: Sequence[TestId], status_for: StatusFor | None = None
    ) -> GatedRun:
        began, before = datetime.now(UTC), self._snapshots()
        with TemporaryDirectory(prefix="flakewarden-", ignore_cleanup_errors=True) as folder:
            orders = Orders(
                Path(folder).resolve(),
                self.scope,
                skip=self._skip if only is None else (),
                only=only,
                muted=muted,
                wants_report=not self._options.reports,
                from_logs=self._from_logs,
                is_judged=status_for is not None,
            )
            orders.reports.mkdir()
            meanwhile = partial(self._judge_waiting, status_for, orders, dict(before), began)
            command, out_of_reach = self._launch(orders, meanwhile)
            run = self._read(command, before, sorted(orders.reports.iterdir()), began)
            hid_failures = self._driver is not None and self._driver.hid_failures(orders)
        return replace(run, out_of_reach=out_of_reach, hid_failures=hid_failures)

    def _judge_waiting(
        self,
        status_for: StatusFor | None,
        orders: Orders,
        judged: dict[str, Stamps],
        began: datetime,
        alarms: list[str],
    ) -> None:
        """Each runner answers for the files that are newer than `judged`, which then moves on."""
        if not (self._driver and status_for):
            return
        for waiting in self._driver.waiting(orders):
            command = CommandRun(waiting.status, scripts=[], alarms=alarms)
            # It need not have written to every one of `--reports`.
            run = replace(self._read(command, judged, waiting.reports, began), written={})
            with self._of_runner(waiting, run) as runner:
                status = status_for(runner, run)
            judged.update(self._snapshots())
            waiting.exit_with(status)

    def _of_runner(self, waiting: WaitingRunner, run: GatedRun) -> "GatedCommand":
        runner = GatedCommand(self._options, self._plain.environ, self._from_logs)
        runner._plain, runner._skip, runner._first = waiting.launch, self._skip, run
        return runner

    def _snapshots(self) -> dict[str, Stamps]:
        return {pattern: snapshot(pattern) for pattern in self._options.reports}

    def _read(
        self, command: CommandRun, before: Mapping[str, Stamps], asked_for: Sequence[Path], began: datetime
    ) -> GatedRun:
        """The files at `--reports` that are new, or else those that the runner was asked for."""
        written = {pattern: written_since(stamps, pattern) for pattern, stamps in before.items()}
        own = [Source(path, "The runner's report") for path in asked_for]
        sources = dict.fromkeys(chain.from_iterable(written.values()) if written else own)
        read = partial(read_reports, sources, folder=self.scope, succeeded=not command.status)
        report = fresh = read()
        if any(_has_replays(file, began) for file in report.provenances):
            every_file = frozenset(file.digest for file in report.provenances)
            fresh = read(FileSelection(every_file, frozenset(), began))
        is_up_to_date = not command.status and not sources and _hold_a_report(self._options.reports)
        return GatedRun(command, report, fresh, written, is_up_to_date)

    def _launch(self, orders: Orders, meanwhile: Callable[[list[str]], None]) -> tuple[CommandRun, str]:
        """Gives also why the runner got no orders."""
        options = self._options
        try:
            if self._driver is None:
                raise OutOfReach("the command names none that gate can drive")
            launch = self._driver.launch(self._plain, orders)
        except OutOfReach as reason:
            if orders.only is not None:
                raise ConfigError(f"Cannot run only some tests: {reason}.") from reason
            return run_command(self._plain, spare_stdout=options.spare_stdout), str(reason)
        timeout = options.repeat_timeout if options.rerun_disabled else None
        command = run_command(launch, spare_stdout=options.spare_stdout, timeout=timeout, meanwhile=meanwhile)
        try:
            self._driver.finish(orders)
        except OutOfReach as reason:
            return command, "" if command.timed_out else str(reason)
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
