"""Reads the backlog into the database, run by run: all of it for `sync`, and a share for a worker."""

import logging
from collections.abc import Callable, Sequence

from flakewarden.collect.awaited import read_awaited_logs
from flakewarden.collect.backlog import backlog
from flakewarden.collect.discover import discover
from flakewarden.collect.provider import CiProvider
from flakewarden.collect.pulled import NEAR_RATE_LIMIT, Pulled
from flakewarden.collect.read_run import GIVE_UP_AFTER, read_run
from flakewarden.collect.skim import skim, without_reports
from flakewarden.context import StoredRepo
from flakewarden.db.runs import Unread
from flakewarden.errors import FlakewardenError
from flakewarden.github.errors import GitHubError, RateLimitedError
from flakewarden.model.jobs import find_gaps

log = logging.getLogger(__name__)

OnProgress = Callable[[int, int], None]


def pull(repo: StoredRepo, ci: CiProvider, on_progress: OnProgress = lambda done, total: None) -> Pulled:
    """Read every finished attempt that is still unread, as far as the rate limit allows."""
    discover(repo, ci)
    pulled = Pulled()
    read_runs(repo, ci, backlog(repo), pulled, on_progress=on_progress)
    read_awaited_logs(repo, ci, pulled)
    return pulled


def read_runs(
    repo: StoredRepo,
    ci: CiProvider,
    runs: Sequence[Unread],
    pulled: Pulled,
    *,
    should_pause: Callable[[int], bool] = lambda done: False,
    on_progress: OnProgress = lambda done, total: None,
) -> Sequence[Unread]:
    """Gives the runs that a pause left. If it stops for any other cause, `pulled` says why."""
    quiet = _without_reports(repo, ci, runs, pulled)
    left = _open(repo, ci, [run for run in runs if run not in quiet], pulled, should_pause, on_progress)
    # Last, as the others show which workflows write reports. There, a job without one is a gap.
    with_gaps = skim(repo, [run for run in runs if run in quiet], pulled) if quiet else []
    if left:
        left = [*left, *with_gaps]
    elif with_gaps and not pulled.stopped:
        left = _open(repo, ci, with_gaps, pulled, should_pause, on_progress)
    pulled.unread = len(runs) - pulled.runs
    _warn_of_gaps(repo, pulled)
    return left


def _without_reports(repo: StoredRepo, ci: CiProvider, runs: Sequence[Unread], pulled: Pulled) -> set[Unread]:
    try:
        return without_reports(repo, ci, runs, pulled)
    except GitHubError:  # each run is opened instead, which meets a lasting refusal again and says so
        return set()


def _open(
    repo: StoredRepo,
    ci: CiProvider,
    runs: Sequence[Unread],
    pulled: Pulled,
    should_pause: Callable[[int], bool],
    on_progress: OnProgress,
) -> Sequence[Unread]:
    left: Sequence[Unread] = ()
    failures_in_a_row = 0
    for done, run in enumerate(runs):
        on_progress(done, len(runs))
        if should_pause(done):
            left = runs[done:]
            break
        if not ci.can_spare_requests():
            pulled.stopped = NEAR_RATE_LIMIT
            break
        try:
            failures_in_a_row = 0 if read_run(repo, ci, run, pulled) else failures_in_a_row + 1
        except RateLimitedError as error:
            pulled.stopped = str(error)
            break
        except (FlakewardenError, OSError):
            raise
        except Exception:
            log.exception("Reading %s failed unexpectedly.", run.status.url, extra={"repository": repo.name})
            _put_off_after_bug(repo, run, pulled)
        if failures_in_a_row >= GIVE_UP_AFTER:
            pulled.stopped = "GitHub keeps failing. The next sync resumes."
            break
    on_progress(len(runs), len(runs))
    return left


def _put_off_after_bug(repo: StoredRepo, run: Unread, pulled: Pulled) -> None:
    """One run that trips a bug must not block the others for good."""
    pulled.warn("A run could not be read. That is a bug in flakewarden. Please report it.", run.status.url)
    repo.store.runs.mark_failing(run.status, repo.clock())


def _warn_of_gaps(repo: StoredRepo, pulled: Pulled) -> None:
    reporting = repo.store.jobs.reporting(repo.clock() - repo.policy.reach) if pulled.runs else set()
    pulled.known_to_report = bool(reporting) or (bool(pulled.runs) and repo.store.jobs.any_from_logs())
    for job in find_gaps(pulled.silent_jobs, reporting):
        pulled.warn(
            f'Job "{job.name}" has no report, so it is a gap. Either it wrote none, or its artifact '
            'expired or was erased by "Re-run all jobs".',
            job.url,
        )
