"""CPU time, which a busy machine changes far less than it does the time on the wall."""

import os
import resource
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

Clock = Callable[[], float]

_TICKS = os.sysconf("SC_CLK_TCK")


class Cost(NamedTuple):
    cpu: float
    wall: float

    def __str__(self) -> str:
        return f"{self.cpu:.2f} s ({self.wall:.2f} s on the wall)"


def cost(work: Callable[[], object], *clocks: Clock) -> Cost:
    cpu, wall = sum(clock() for clock in clocks), time.perf_counter()
    work()
    wall = time.perf_counter() - wall
    return Cost(sum(clock() for clock in clocks) - cpu, wall)


def least(costs: list[Cost]) -> Cost:
    return Cost(min(cpu for cpu, _ in costs), min(wall for _, wall in costs))


def children() -> float:
    """Of the commands that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def process(pid: int) -> float:
    """Of a process that still runs, with its children, living and dead."""
    while True:
        living = _children(pid)
        # A child that ends meanwhile moves to its parent's count, so the counting starts again.
        with suppress(FileNotFoundError, ProcessLookupError):
            ticks = sum(int(count) for member in (pid, *living) for count in _stat(member)[11:15])
            if _children(pid) == living:
                return ticks / _TICKS


def parent_of(pid: int) -> int:
    return int(_stat(pid)[1])


def _children(pid: int) -> list[int]:
    return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def _stat(pid: int) -> list[str]:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
