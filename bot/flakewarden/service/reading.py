"""Reads one share of a repository's unread runs, a slice of time at a go."""

import time
from collections.abc import Callable

from flakewarden.collect.backlog import backlog
from flakewarden.collect.pulled import Pulled
from flakewarden.collect.read_loop import read_runs
from flakewarden.collect.shares import holding_shares, share_of
from flakewarden.context import ConnectedRepo
from flakewarden.github.budget import Priority, Turn

_SLICE_SECONDS = 10  # then other repositories, and runs that have just ended, get a turn


def unread_shares(repo: ConnectedRepo) -> list[int]:
    """What was passed over is worth a connection only when requests are no longer short."""
    is_short = repo.remote.api.budget.is_short(Priority.GREEN)
    return sorted({share_of(run.status.run.id) for run in backlog(repo) if not (is_short and run.can_wait)})


def is_caught_up(repo: ConnectedRepo) -> bool:
    """Whether every run has been read, tried or passed over."""
    return all(run.failing_since or run.can_wait for run in backlog(repo))


def read_share(repo: ConnectedRepo, share: int, pulled: Pulled, *, is_stopping: Callable[[], bool]) -> bool:
    """Whether the share needs another slice. Runs that have failed before go last, and earn none."""

    def should_pause(done: int) -> bool:
        return is_stopping() or (done > 0 and time.monotonic() > deadline)

    budget = repo.remote.api.budget
    waiting = repo.store.backlog.others_waiting(repo.clock() - repo.policy.reach)
    rested = repo.clock() - (repo.store.repository().starved_since or repo.clock())
    budget.take_turn(Turn(waiting, rested, lists_are_due=False))
    with holding_shares(repo, [share]):
        deadline = time.monotonic() + _SLICE_SECONDS
        runs = [run for run in backlog(repo) if share_of(run.status.run.id) == share]
        left = read_runs(repo, repo.remote.actions, runs, pulled, should_pause=should_pause)
    # Once a turn gives nothing, the next sync is soon enough.
    had_its_turn = pulled.is_short and bool(pulled.runs) and not is_caught_up(repo)
    needs_more = had_its_turn or any(not run.failing_since for run in left)
    if needs_more:
        pulled.unread = 0  # they only wait for their turn, which is nothing to warn of
    return needs_more
