"""Reads the most telling runs first, since the rate limit or the user may end it at any time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum, auto
from itertools import count

from flakewarden.collect.awaited import read_awaited_logs
from flakewarden.collect.discover import discover
from flakewarden.collect.provider import CiProvider
from flakewarden.collect.pulled import Pulled
from flakewarden.collect.read_loop import read_runs
from flakewarden.context import StoredRepo
from flakewarden.db.backlog import Unread
from flakewarden.github.budget import Priority
from flakewarden.github.errors import RateLimitedError, UnavailableError
from flakewarden.model.jobs import Conclusion, RunStatus

OnProgress = Callable[[int, int, str], None]  # done, total, and of what

_PAGES_AT_ONCE = 10  # listing a very busy repository could use up the whole rate limit


class Worth(IntEnum):
    """Of a run, the most telling first."""

    RE_RUN = auto()  # it may hold a failure and its proof
    FAILED = auto()
    FORKS_RE_RUN = auto()  # no proof, but a cost
    OTHER = auto()
    NONE = auto()


def worth(status: RunStatus) -> Worth:
    if not status.run.trusted:
        recovered = status.attempt > 1 and status.conclusion is Conclusion.SUCCESS
        return Worth.FORKS_RE_RUN if recovered and status.run.from_fork else Worth.NONE
    if status.attempt > 1:
        return Worth.RE_RUN
    return Worth.FAILED if status.conclusion.has_failed else Worth.OTHER


@dataclass
class ScanProgress:
    pulled: Pulled = field(default_factory=Pulled)
    stopped: str = ""  # why it ended early
    interrupted: bool = False


class _StoppedError(Exception):
    """Nothing more can be read for now."""


def read(repo: StoredRepo, ci: CiProvider, on_progress: OnProgress) -> ScanProgress:
    progress = ScanProgress()
    try:
        _Reader(repo, ci, progress.pulled, on_progress).read()
    except KeyboardInterrupt:
        progress.stopped, progress.interrupted = "It was interrupted.", True
    except (_StoppedError, RateLimitedError, UnavailableError) as error:
        if isinstance(error, UnavailableError) and repo.store.repository().listed_from is None:
            raise
        progress.stopped = cause_of(str(error))
    return progress


def cause_of(stop: str) -> str:
    """Without its advice, which is about `sync`."""
    return stop.partition(". ")[0].removesuffix(".") + "."


def unread(repo: StoredRepo, least: Worth = Worth.OTHER) -> list[Unread]:
    """Those of one worth are newest first. One that could not be read before goes last, to block no other."""
    start, backlog = repo.clock() - repo.policy.reach, repo.store.backlog
    runs = backlog.unread(start) + backlog.unread_untrusted(start)
    wanted = [run for run in runs if worth(run.status) <= least]
    return sorted(wanted, key=lambda run: (run.failing_since is not None, worth(run.status)))


class _Reader:
    def __init__(self, repo: StoredRepo, ci: CiProvider, pulled: Pulled, on_progress: OnProgress) -> None:
        self._repo, self._ci, self._pulled, self._on_progress = repo, ci, pulled, on_progress
        self._now = repo.clock()
        self._start = self._now - repo.policy.reach

    def read(self) -> None:
        # A re-run keeps its place in the list, so the runs that were red last time need another look.
        known = self._repo.store.runs.listed(self._start)
        self._list(again=[status for status in known if status.run.trusted and status.conclusion.is_red])
        while self._days_unlisted():
            self._read(unread(self._repo, Worth.RE_RUN))
            with self._ci.budget.spending_on(Priority.RED):
                self._ci.budget.check()
            self._list(again=[])
        self._read(unread(self._repo, Worth.FORKS_RE_RUN))
        self._read([run for run in unread(self._repo) if worth(run.status) is Worth.OTHER], "other runs")
        self._on_progress(0, 1, "Reading the commits around failures")
        read_awaited_logs(self._repo, self._ci, self._pulled)
        self._stop_if_it_must()

    def _list(self, again: list[RunStatus]) -> None:
        pages = count(1)

        def has_listed_enough() -> bool:
            self._show_listing()
            return next(pages) >= _PAGES_AT_ONCE

        self._show_listing()
        discover(self._repo, self._ci, is_stopping=has_listed_enough, again=again)

    def _show_listing(self) -> None:
        days = self._repo.policy.reach.days
        self._on_progress(days - round(self._days_unlisted()), days, "Listing days of runs")

    def _days_unlisted(self) -> float:
        listed_from = self._repo.store.repository().listed_from or self._now
        start = self._repo.clock() - self._repo.policy.reach
        return max((listed_from - start).total_seconds(), 0) / 86400

    def _read(self, runs: list[Unread], which: str = "failed runs") -> None:
        def show(done: int, total: int) -> None:
            self._on_progress(done, total, f"Reading {which} (Ctrl-C reports)")

        read_runs(self._repo, self._ci, runs, self._pulled, on_progress=show)
        self._stop_if_it_must()

    def _stop_if_it_must(self) -> None:
        if self._pulled.stopped:
            raise _StoppedError(self._pulled.stopped)
