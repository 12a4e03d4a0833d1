"""Runs the test command, passes its output on, and listens for what no report shows."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, Thread
from typing import IO

from flakewarden.errors import ConfigError
from flakewarden.gate.processes import kill_tree
from flakewarden.runners.driver import Launch
from flakewarden.runners.registry import ALARMS

_STDOUT, _STDERR = 1, 2
_CHUNK_BYTES = 65536
_MAX_LINE_BYTES = 4000
_DRAIN_TICKS, _TICK_SECONDS = 20, 0.1
_MAX_SCRIPTS = 1000
# From 124 up a status is not a runner's: it comes from `timeout`, from a shell, or from a signal.
_RUNNERS_STATUSES = range(124)

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\r")
# npm, yarn and `sh -x` echo what they run behind a mark, and make echoes it bare.
_ECHO = re.compile(r"^(?:[>$+] |(?=go test |gotestsum |npx |\./gradlew ))(.{1,1000})", re.MULTILINE)


@dataclass(frozen=True)
class CommandRun:
    status: int
    scripts: list[str]  # the command line, flags from the environment, and the scripts that it echoed
    alarms: list[str]  # what they mean, as clauses
    timed_out: bool = False

    @property
    def was_killed(self) -> bool:
        return self.status not in _RUNNERS_STATUSES


def announce(purpose: str) -> None:
    print(f"\nflakewarden: {purpose}", file=sys.stderr, flush=True)


def run_command(
    launch: Launch,
    *,
    spare_stdout: bool,
    timeout: float | None = None,
    meanwhile: Callable[[list[str]], None] = lambda alarms: None,
) -> CommandRun:
    """`spare_stdout` sends all its output to stderr. `meanwhile` is called often, with the alarms so far."""
    command, environ = launch.command, launch.environ
    # Windows does not find npm.cmd by itself.
    program = shutil.which(command[0], path=environ.get("PATH")) or command[0]
    try:
        process = subprocess.Popen(
            [program, *command[1:]],
            env=environ,
            cwd=launch.cwd,
            bufsize=0,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        raise ConfigError(
            f"Cannot run {command[0]}: {error.strerror}. Put the test command after --, word by word."
        ) from error
    assert process.stdout
    assert process.stderr
    target = _STDERR if spare_stdout else _STDOUT
    chunks = (
        _report_shown(process.stdout, launch.stdout_file, launch.show)
        if launch.stdout_file
        else _chunks(process.stdout)
    )
    relays = [_Relay(chunks, target), _Relay(_chunks(process.stderr), _STDERR)]
    for relay in relays:
        relay.start()
    try:
        has_ended = _wait(process, timeout, lambda: meanwhile(_alarms_in(relays)))
    finally:
        if process.poll() is None:  # time is up, or the wait was interrupted
            kill_tree(process)
    for relay in relays:
        relay.drain()
    echoed = [script for relay in relays for script in relay.scripts]
    return CommandRun(
        process.wait(),
        scripts=[" ".join(command), environ.get("GOFLAGS", ""), *echoed],
        alarms=_alarms_in(relays),
        timed_out=not has_ended,
    )


def _wait(process: subprocess.Popen[bytes], timeout: float | None, meanwhile: Callable[[], None]) -> bool:
    """Whether it ended in time."""
    began = time.monotonic()
    while timeout is None or time.monotonic() - began < timeout:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_TICK_SECONDS)
            return True
        meanwhile()
    return False


def _alarms_in(relays: "list[_Relay]") -> list[str]:
    return list(dict.fromkeys(alarm for relay in relays for alarm in relay.alarms))


def _chunks(pipe: IO[bytes]) -> Iterator[bytes]:
    with pipe:
        while chunk := pipe.read(_CHUNK_BYTES):
            yield chunk


def _report_shown(pipe: IO[bytes], path: Path, show: Callable[[bytes], bytes]) -> Iterator[bytes]:
    """Keeps a report that is printed, and gives what to show in its place."""
    unfinished = b""
    with path.open("wb", buffering=0) as report:
        for chunk in _chunks(pipe):
            report.write(chunk)
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            yield b"".join(show(line + b"\n") for line in lines)
    yield unfinished


class _Relay(Thread):
    def __init__(self, source: Iterator[bytes], target: int) -> None:
        super().__init__(daemon=True)
        self._source, self._descriptor = source, target
        self._relaying = Lock()
        self.scripts: list[str] = []
        self.alarms: list[str] = []

    def run(self) -> None:
        unfinished = b""
        for chunk in self._source:
            lines, _, unfinished = (unfinished[-_MAX_LINE_BYTES:] + chunk).rpartition(b"\n")
            with self._relaying:
                self._listen(lines)
                self._pass_on(chunk)
        self._listen(unfinished)

    def drain(self) -> None:
        """Wait for a slow reader of ours, but not for a server that the tests left holding the pipe."""
        for _ in range(_DRAIN_TICKS):
            with self._relaying:
                pass
            self.join(_TICK_SECONDS)

    def _listen(self, lines: bytes) -> None:
        text = _COLOUR.sub("", lines.decode(errors="replace"))
        self.alarms += [
            alarm.meaning for alarm in ALARMS if alarm.meaning not in self.alarms and alarm.sounds_in(text)
        ]
        if len(self.scripts) < _MAX_SCRIPTS:
            self.scripts += _ECHO.findall(text)

    def _pass_on(self, chunk: bytes) -> None:
        with suppress(OSError):  # with nobody reading, the command must still run to its end
            while chunk:
                chunk = chunk[os.write(self._descriptor, chunk) :]
