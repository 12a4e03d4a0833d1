"""Starts the test command, as often as is needed, and gives its runner orders each time."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from flakewarden.errors import ConfigError
from flakewarden.gate.command import CommandRun, announce, run_command
from flakewarden.gate.options import GateOptions
from flakewarden.gate.report_files import preserved
from flakewarden.gate.runs import GatedRun, ReportWatch
from flakewarden.gate.scripts import is_lone_runner
from flakewarden.model.identity import TestId
from flakewarden.runners.driver import Driver, Launch, Orders, OutOfReach, Stop, WaitingRunner
from flakewarden.runners.preload.driver import with_witness, witnessed
from flakewarden.runners.registry import DRIVERS
from flakewarden_shared.scopes import scope_of

_NO_DRIVER = Driver()

StatusFor = Callable[["GatedCommand", GatedRun], int]


class GatedCommand(ExitStack):
    """The user's command, or one of its runners. On exit, the files at `--reports` are its first run's."""

    def __init__(self, options: GateOptions, plain: Launch, from_logs: Collection[TestId]) -> None:
        super().__init__()
        self.scope = scope_of(Path.cwd(), plain.environ)
        self.is_script = not is_lone_runner(plain.command)  # it may do more than run the tests once
        self.has_succeeded = False  # in a further run of all its tests
        self._options, self._plain, self._from_logs = options, plain, from_logs
        self._driver = _driver_for(options)
        self._skip: Sequence[TestId] = ()
        self._muted: Sequence[TestId] = ()
        self._first_reports: list[Path] = []  # those that are not yet put aside

    @property
    def has_driver(self) -> bool:
        return self._driver is not _NO_DRIVER

    def can_go_past_failures(self, run: GatedRun) -> bool:
        """Whether only a run without the failed tests shows what the rest of the command makes of it."""
        return self.is_script and not self._driver.waits and not run.out_of_reach

    def may_fail_unseen(self, suite: str) -> bool:
        return self._driver.may_fail_unseen(self._plain, suite)

    def within_reach(self, tests: Collection[TestId]) -> list[TestId]:
        return [test for test in tests if self._driver.may_reach(test.scope, self.scope)]

    def run(
        self, *, skip: Sequence[TestId], muted: Sequence[TestId], status_for: StatusFor | None
    ) -> GatedRun:
        """`status_for` is asked for each runner that can wait for it."""
        self._skip, self._muted = skip, muted
        run = self._run(status_for=status_for)
        self._first_reports = [source.path for source in run.report.sources]
        return run

    def leave_out(self, tests: Collection[TestId]) -> None:
        """From every further run."""
        self._skip = list(dict.fromkeys([*self._skip, *tests]))

    def run_all(self, purpose: str) -> GatedRun:
        self._begin_again(purpose)
        run = self._run()
        self.has_succeeded |= not run.command.status
        return run

    def run_only(self, tests: Sequence[TestId], purpose: str, stop: Stop = Stop.AFTER_TESTS) -> GatedRun:
        self._begin_again(purpose)
        return self._run(only=tests, stop=stop if self.is_script else Stop.NEVER)

    def _begin_again(self, purpose: str) -> None:
        if self._options.reports:
            self.enter_context(preserved(self._first_reports))
            self._first_reports = []
        announce(purpose)

    def _run(
        self,
        *,
        only: Sequence[TestId] | None = None,
        stop: Stop = Stop.NEVER,
        status_for: StatusFor | None = None,
    ) -> GatedRun:
        with TemporaryDirectory(prefix="flakewarden-", ignore_cleanup_errors=True) as folder:
            orders = Orders(
                Path(folder).resolve(),
                self.scope,
                skip=self._skip,
                only=only,
                stop=stop,
                muted=self._muted,
                wants_report=not self._options.reports,
                from_logs=self._from_logs,
                must_wait=status_for is not None,
            )
            orders.reports.mkdir()
            watch = self._new_watch()
            command, out_of_reach = self._launch(orders, self._attendant(orders, watch, status_for))
            command = replace(command, alarms=command.alarms or witnessed(orders))
            run = watch.read(command, sorted(orders.reports.iterdir()))
        return replace(run, out_of_reach=out_of_reach)

    def _launch(self, orders: Orders, meanwhile: Callable[[list[str]], None]) -> tuple[CommandRun, str]:
        """Gives also why the runner got no orders."""
        options = self._options
        plain = with_witness(self._plain, orders) if options.reports and orders.may_forgive else self._plain
        try:
            launch = self._driver.launch(plain, orders)
        except OutOfReach as reason:
            if orders.only is not None:
                raise ConfigError(f"Cannot run only some tests: {reason}.") from reason
            return run_command(plain, spare_stdout=options.spare_stdout), str(reason)
        timeout = options.repeat_timeout if options.rerun_disabled else None
        command = run_command(launch, spare_stdout=options.spare_stdout, timeout=timeout, meanwhile=meanwhile)
        try:
            self._driver.finish(orders)
        except OutOfReach as reason:
            return command, "" if command.timed_out else str(reason)
        return command, ""

    def _attendant(
        self, orders: Orders, watch: ReportWatch, status_for: StatusFor | None
    ) -> Callable[[list[str]], None]:
        """What to do while the command runs. Each waiting runner answers for the reports since the last."""

        def attend(alarms: list[str]) -> None:
            nonlocal watch
            self._driver.meanwhile(orders)
            for waiting in self._driver.waiting(orders):
                assert status_for
                command = CommandRun(waiting.status, scripts=[], alarms=alarms or witnessed(orders))
                # It need not have written to every one of `--reports`.
                run = replace(watch.read(command, waiting.reports), written={})
                with self._without_script(waiting, run) as runner:
                    status = status_for(runner, run)
                watch = self._new_watch()
                waiting.exit_with(status)

        return attend

    def _without_script(self, waiting: WaitingRunner, run: GatedRun) -> "GatedCommand":
        runner = GatedCommand(self._options, waiting.launch, self._from_logs)
        runner.scope, runner.is_script = self.scope, False
        runner._skip, runner._muted = self._skip, self._muted
        runner._first_reports = [source.path for source in run.report.sources]
        return runner

    def _new_watch(self) -> ReportWatch:
        return ReportWatch(self._options.reports, self.scope)


def _driver_for(options: GateOptions) -> Driver:
    names = ", ".join(sorted(DRIVERS))
    if options.runner:
        if options.runner not in DRIVERS:
            raise ConfigError(f"--runner is {options.runner!r}. Use one of {names}.")
        return DRIVERS[options.runner]
    for driver in DRIVERS.values():
        if driver.recognises(options.command):
            return driver
    if options.rerun_disabled:
        raise ConfigError(f"--rerun-disabled needs to know the runner. Add --runner with one of {names}.")
    if not options.reports:
        raise ConfigError(f"The runner is not known. Add --reports PATH, or --runner with one of {names}.")
    return _NO_DRIVER
