"""How `gate` makes a runner skip some tests, or run only some, with no edit to the project."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from flakewarden.model.identity import TestId
from flakewarden_shared.matching import covers_scope


class OutOfReach(Exception):
    """The runner cannot be steered through this command. The message says why, as a clause."""


@dataclass(frozen=True)
class Launch:
    """A process to start."""

    command: Sequence[str]
    environ: Mapping[str, str]
    # For a runner that prints its report: the file that keeps standard output, and what to show of a line.
    stdout_file: Path | None = None
    show: Callable[[bytes], bytes] = bytes
    cwd: Path | None = None


class Stop(StrEnum):
    """When a runner of only some tests is to fail although they passed, so that its script does not go on."""

    NEVER = "never"
    AFTER_TESTS = "after-tests"  # if it had any of them. Otherwise a later runner may have them
    ALWAYS = "always"


@dataclass(frozen=True)
class Orders:
    """What one run of the command is to do. Tests are named as in reports, and any of them may be stale."""

    folder: Path  # new and empty, for the driver's own files
    scope: str = ""  # of the working folder
    skip: Sequence[TestId] = ()
    only: Sequence[TestId] | None = None  # each once, with no retries or coverage. None is all of them
    stop: Stop = Stop.NEVER
    muted: Sequence[TestId] = ()
    wants_report: bool = True  # False if `gate` reads the reports that the command writes anyway
    from_logs: Collection[TestId] = ()  # their suites may have more or fewer leading folders
    must_wait: bool = False  # a runner that can is to wait, before it exits, to be told its status

    @property
    def may_forgive(self) -> bool:
        """So a failure should not end the run, and a retry may follow."""
        return bool(self.only or self.muted)

    @property
    def reports(self) -> Path:
        """`gate` reads every report in this folder, which exists."""
        return self.folder / "reports"


@dataclass(frozen=True)
class WaitingRunner:
    """It has run its tests, and the script that started it has not gone on."""

    launch: Launch  # starts it again, without the rest of the script
    status: int  # its own
    reports: Sequence[Path]  # among those of the orders
    exit_with: Callable[[int], None]


class Driver:
    """`gate` starts the command, or a waiting runner, again for each try, and goes only by the reports.

    This one stands for a runner that cannot be driven.
    """

    name = ""  # for `--runner`, if that is not the runner's own
    waits = False  # its runners can wait to be told their status

    def recognises(self, command: Sequence[str]) -> bool:
        """Whether this command seems to start the runner."""
        return False

    def may_reach(self, scope: str, working_scope: str) -> bool:
        """Whether a command that starts in the one scope may run the tests of the other."""
        return covers_scope(scope, working_scope)

    def launch(self, plain: Launch, orders: Orders) -> Launch:
        """The user's command, made to follow the orders. May raise `OutOfReach`."""
        raise OutOfReach("the command names none that gate can drive")

    def may_fail_unseen(self, plain: Launch, suite: str) -> bool:
        """Whether the suite has checks of its own, of which no report tells once a test has failed."""
        return False

    def meanwhile(self, orders: Orders) -> None:
        """Called again and again while the command runs."""

    def waiting(self, orders: Orders) -> Iterable[WaitingRunner]:
        """Asked as often. Gives each runner once."""
        return ()

    def finish(self, orders: Orders) -> None:
        """Called once the command has ended. Raises `OutOfReach` if the orders never got to the runner."""
