"""Runs trials within a budget, each in a process of its own, and remembers what they showed."""

from __future__ import annotations

import json
import os
import select
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

from pytest_flakewarden.repro.command_lines import RANDOMLY_SEED, Commands
from pytest_flakewarden.repro.probe import ORDERS_VARIABLE, OUTCOME_FILE, SUITE_FILE
from pytest_flakewarden.repro.trials import CollectedSuite, Experiment, TrialOutcome

_CAN_FORK = sys.platform == "linux"  # macOS has `fork`, but its system libraries do not survive one
_SECONDS_TO_EXIT = 5
_OUTPUT_SHOWN = 2000


class OutOfTimeError(Exception):
    pass


class Lab:
    def __init__(self, commands: Commands, target: str, budget: float) -> None:
        self.runs = 0
        self.failure = ""  # the latest
        # By trial, and whether it ran in a fork.
        self.history: defaultdict[tuple[Experiment, bool], list[TrialOutcome]] = defaultdict(list)
        self._commands = commands
        self._target = target
        self._deadline = time.monotonic() + budget
        self._surveyor = ExitStack()
        self._surveyed: Experiment | None = None  # what forks start from, while they are in use
        self._forks_take_seeds = False

    def __enter__(self) -> Lab:
        self._scratch = TemporaryDirectory(prefix="flakewarden-")
        self._folder = Path(self._scratch.name)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_forking()
        with suppress(OSError):  # a test may have left a process that still writes there
            self._scratch.cleanup()

    def collect(self, seeds: Experiment) -> CollectedSuite:
        """Collect the user's tests. Where it can, that process stays, to be forked for each trial."""
        command = self._commands.for_paths(seeds, self._commands.paths)
        if _CAN_FORK:
            self._start_surveyor(command, seeds)
        else:
            self._finish(command, seeds, node_ids=[], pipes=[])
        if not (self._folder / SUITE_FILE).exists():
            raise pytest.UsageError(f"pytest could not collect the tests:\n{self.output()}")
        collected = json.loads((self._folder / SUITE_FILE).read_bytes())
        suite = CollectedSuite(tuple(collected["tests"]), tuple(collected["files"]))
        self._surveyed = seeds._replace(files=suite.files)
        self._forks_take_seeds = self._commands.seed_flag == RANDOMLY_SEED or not collected["used_random"]
        if not collected["forks"]:
            self.stop_forking()
        return suite

    def can_fork(self, trial: Experiment) -> bool:
        start = self._surveyed
        if start is None or (trial.hash_seed, trial.files) != (start.hash_seed, start.files):
            return False
        return self._forks_take_seeds or trial.random_seed == start.random_seed

    @property
    def is_forking(self) -> bool:
        return self._surveyed is not None

    def stop_forking(self) -> None:
        self._surveyed = None
        self._surveyor.close()

    def outcome(self, trial: Experiment) -> TrialOutcome:
        """Runs it only if it has not run yet."""
        earlier = self.history.get((trial, self.can_fork(trial)))
        return earlier[-1] if earlier else self.run(trial)

    def run(self, trial: Experiment) -> TrialOutcome:
        """In the quickest way."""
        tests = [*trial.before, self._target]
        if forked := self.can_fork(trial):
            self._ask_for_fork(tests, trial.random_seed)
        else:
            # The node ids go in a file, as there may be more than a command line holds.
            command = self._commands.for_trial(trial.alone, self._target)
            self._finish(command, trial, node_ids=[*trial.files, *tests])
        return self._read_outcome(trial, forked=forked)

    def run_as_pasted(self, trial: Experiment) -> TrialOutcome:
        self._finish(self._commands.for_trial(trial, self._target), trial)
        return self._read_outcome(trial, forked=False)

    def output(self) -> str:
        """The end of what pytest last printed."""
        return (self._folder / "output").read_text(errors="replace")[-_OUTPUT_SHOWN:]

    def _read_outcome(self, trial: Experiment, *, forked: bool) -> TrialOutcome:
        outcome, file = TrialOutcome.NOT_RUN, self._folder / OUTCOME_FILE
        if file.exists():
            word, failure = json.loads(file.read_bytes())
            outcome, self.failure = TrialOutcome(word), failure or self.failure
            file.unlink()
        self.runs += 1
        self.history[trial, forked].append(outcome)
        return outcome

    def _start_surveyor(self, command: Sequence[str], seeds: Experiment) -> None:
        their_requests, requests = os.pipe()
        self._replies, their_replies = os.pipe()
        self._surveyor.callback(os.close, self._replies)
        pipes = [their_requests, their_replies]
        process = self._surveyor.enter_context(self._started(command, seeds, node_ids=[], pipes=pipes))
        self._surveyor.callback(self._let_exit, process)
        self._requests = self._surveyor.enter_context(os.fdopen(requests, "w"))
        for pipe in pipes:
            os.close(pipe)
        self._await_reply()

    def _ask_for_fork(self, tests: Sequence[str], seed: int | None) -> None:
        print(json.dumps([tests, seed]), file=self._requests, flush=True)
        if not self._await_reply():
            self.stop_forking()

    def _await_reply(self) -> bool:
        """False if the surveyor has died."""
        if not select.select([self._replies], [], [], self._seconds_left())[0]:
            raise OutOfTimeError
        return bool(os.read(self._replies, 1))

    def _let_exit(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_EXIT)

    def _finish(self, command: Sequence[str], seeds: Experiment, **orders: Any) -> None:
        seconds = self._seconds_left()
        with self._started(command, seeds, **orders) as process:
            try:
                process.wait(seconds)
            except subprocess.TimeoutExpired:
                raise OutOfTimeError from None

    @contextmanager
    def _started(
        self, command: Sequence[str], seeds: Experiment, **orders: Any
    ) -> Iterator[subprocess.Popen[bytes]]:
        orders_file = self._folder / "orders.json"
        orders_file.write_text(json.dumps({"target": self._target, **orders}))
        variables = {
            ORDERS_VARIABLE: str(orders_file),
            "PYTHONHASHSEED": str(seeds.hash_seed),
            "COVERAGE_FILE": str(self._folder / "coverage"),
        }
        with (self._folder / "output").open("wb") as output:
            process = subprocess.Popen(
                command,
                cwd=self._commands.folder,
                env=self._commands.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=orders.get("pipes", ()),
                start_new_session=True,
            )
        try:
            yield process
        finally:
            if process.poll() is None:
                _kill_with_children(process)

    def _seconds_left(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise OutOfTimeError
        return seconds


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
