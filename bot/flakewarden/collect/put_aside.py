"""Keeps one run that cannot be read, whatever the cause, from blocking the others."""

import logging
from collections.abc import Callable, Sequence
from datetime import timedelta

from flakewarden.collect.pulled import Pulled
from flakewarden.context import StoredRepo
from flakewarden.db.backlog import Unread
from flakewarden.errors import FlakewardenError
from flakewarden.model.jobs import RunStatus

log = logging.getLogger(__name__)

DEATHS = 2  # one may have been a restart, or the fault of another run
FIRST_WAIT = timedelta(hours=1)  # it doubles with each further death

_KILLS = "A run is put aside for a while: flakewarden died while reading it. It may need more memory."
_NO_MEMORY = "A run could not be read for want of memory."
_BUG = "A run could not be read. That is a bug in flakewarden. Please report it."


def riskiest_last(repo: StoredRepo, runs: Sequence[Unread]) -> list[list[Unread]]:
    """The runs that no process has died in, and then any others."""
    deaths = repo.store.unfinished_reads.by_run()
    safe = [run for run in runs if run.status.run.id not in deaths]
    risky = [run for run in runs if run.status.run.id in deaths]
    return [group for group in (safe, risky) if group]


def read_or_put_aside(repo: StoredRepo, status: RunStatus, pulled: Pulled, read: Callable[[], None]) -> None:
    """Raises only what would befall every other run too."""
    try:
        if _is_resting(repo, status):
            problem = _KILLS
        else:
            with repo.store.unfinished_reads.watching(status.run, repo.clock()):
                read()
            return
    except FlakewardenError:
        raise
    except MemoryError:
        problem = _NO_MEMORY
    except OSError as error:
        cure = "Check the permissions and the free space of TMPDIR."
        problem = f"A run is not read yet. A file cannot be written: {error.strerror or error}. {cure}"
    except Exception:
        log.exception("Reading %s failed unexpectedly.", status.url, extra={"repository": repo.name})
        problem = _BUG
    pulled.warn(problem, status.url)
    repo.store.backlog.mark_failing(status, repo.clock())


def _is_resting(repo: StoredRepo, status: RunStatus) -> bool:
    deaths = repo.store.unfinished_reads.by_run().get(status.run.id)
    if deaths is None or deaths.times < DEATHS:
        return False
    return bool(repo.clock() < deaths.last + FIRST_WAIT * 2 ** (deaths.times - DEATHS))
