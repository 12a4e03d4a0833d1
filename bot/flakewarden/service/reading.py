"""Reads one share of a repository's unread runs, a slice of time at a go."""

import logging
import time
from collections.abc import Callable

from flakewarden.collect.pull import NEARLY_USED_UP, may_read, report_gaps, to_read
from flakewarden.collect.read_run import Pulled, read_run
from flakewarden.context import ConnectedRepo
from flakewarden.db.runs import Unread
from flakewarden.errors import FlakewardenError
from flakewarden.github.errors import RateLimitedError
from flakewarden.service.task import share_of

log = logging.getLogger(__name__)

_SLICE_SECONDS = 10  # then other repositories, and runs that have just ended, get a turn


def unread_shares(repo: ConnectedRepo) -> list[int]:
    return sorted({share_of(run.status.run.id) for run in to_read(repo)})


def is_caught_up(repo: ConnectedRepo) -> bool:
    """Whether every run has been read, or at least tried."""
    return all(run.failing_since for run in to_read(repo))


def read_share(repo: ConnectedRepo, share: int, pulled: Pulled, *, is_stopping: Callable[[], bool]) -> bool:
    """Whether the share needs another slice. Runs that have failed before go last, and earn none."""
    deadline = time.monotonic() + _SLICE_SECONDS
    runs = [run for run in to_read(repo) if share_of(run.status.run.id) == share]
    # Evidence first, and of that the latest to end: a re-run, which erases artifacts, is likeliest there.
    runs.sort(
        key=lambda it: (not it.failing_since, it.status.run.trusted, it.status.updated_at), reverse=True
    )
    more = False
    for done, run in enumerate(runs):
        if is_stopping() or (done and time.monotonic() > deadline):
            more = not run.failing_since
            break
        if not may_read(repo):
            pulled.stopped = NEARLY_USED_UP
            break
        try:
            _read(repo, run, pulled)
        except RateLimitedError as error:
            pulled.stopped = str(error)
            break
    pulled.unread = 0 if more else len(runs) - pulled.runs
    report_gaps(repo, pulled)
    return more


def _read(repo: ConnectedRepo, run: Unread, pulled: Pulled) -> None:
    try:
        read_run(repo, run, pulled)
    except (FlakewardenError, OSError):
        raise
    except Exception:
        # One run that trips a bug must not block its share for good.
        log.exception("Reading %s failed unexpectedly.", run.status.url, extra={"repository": repo.name})
        repo.store.runs.mark_failing(run.status, repo.clock())
