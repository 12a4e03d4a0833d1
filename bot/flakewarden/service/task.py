"""The units of work. A task says only where to look, so it is safe to merge, repeat or lose."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


class TaskKind(StrEnum):
    SYNC_ALL = "sync_all"  # find the repositories, and sync each
    SYNC = "sync"  # list one repository's runs
    READ = "read"  # read the unread runs of one share
    RECONCILE = "reconcile"  # read the issues, decide, act and publish
    CONSIDER = "consider"  # decide with no request, and reconcile only if an issue should change
    PRUNE = "prune"


class Pool(StrEnum):
    """Each has threads of its own, so a change to an issue never waits behind a download."""

    QUICK = "quick"
    SLOW = "slow"


THREADS = {Pool.QUICK: 2, Pool.SLOW: 3}
_BURST_SECONDS = 0.5  # a task waits this long, so that a burst of events becomes one


@dataclass(frozen=True)
class Task:
    kind: TaskKind
    repository: str = ""
    share: int = 0
    urgent: bool = False  # it goes before the others in its pool

    @property
    def pool(self) -> Pool:
        return Pool.SLOW if self.kind in (TaskKind.SYNC, TaskKind.READ, TaskKind.PRUNE) else Pool.QUICK

    @property
    def lock(self) -> str:
        return f"{self.kind} {self.repository.lower()} {self.share}"


Perform = Callable[[Task], None]


class Queue(Protocol):
    """Equal tasks that wait are one task, and tasks with the same `lock` never run at once."""

    def put(self, task: Task, *, delay: float = 0) -> None: ...

    def backlog(self) -> int:
        """How many tasks wait or run."""

    def work(self, perform: Perform) -> None:
        """Do tasks until `stop` is called, and return when those under way have ended."""

    def stop(self) -> None: ...


def sync_all_soon(queue: Queue) -> None:
    queue.put(Task(TaskKind.SYNC_ALL), delay=_BURST_SECONDS)


def reconcile_soon(queue: Queue, repository: str) -> None:
    queue.put(Task(TaskKind.RECONCILE, repository), delay=_BURST_SECONDS)


def consider_soon(queue: Queue, repository: str) -> None:
    """For results that came with no request, and as a rule call for none."""
    queue.put(Task(TaskKind.CONSIDER, repository), delay=_BURST_SECONDS)
