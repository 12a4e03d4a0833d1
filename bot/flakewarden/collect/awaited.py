"""Reads the logs of the green jobs that a proof or a recovery waits on."""

import hashlib
from collections.abc import Collection

from flakewarden.collect.provider import GIVE_UP_AFTER, CiProvider
from flakewarden.collect.pulled import Pulled
from flakewarden.collect.read_logs import read_green_logs
from flakewarden.context import StoredRepo
from flakewarden.github.budget import Priority
from flakewarden.github.errors import BlockedError, GitHubError, RateLimitedError
from flakewarden.model.jobs import Job, RunStatus
from flakewarden.quarantine import issue_cache
from flakewarden.quarantine.deciding import gather
from flakewarden.rules.awaited import awaited_logs
from flakewarden.rules.lanes import LaneFinder

_SOURCE = "awaited "


def read_awaited_logs(repo: StoredRepo, ci: CiProvider, pulled: Pulled) -> None:
    if pulled.stopped and not pulled.is_short:
        return
    if not repo.policy.jobs.logs or not repo.store.jobs.any_from_logs():
        return
    failures, unread = 0, _unread(repo)
    for done, (status, lanes) in enumerate(unread.items()):
        try:
            with ci.budget.spending_on(Priority.SAMPLE):
                _read(repo, ci, status, lanes, pulled)
        except RateLimitedError as error:
            pulled.stop_for(error)
            repo.store.backlog.pass_over(list(unread)[done:])
            return
        except BlockedError:
            raise
        except GitHubError as error:
            pulled.warn(f"A log is not read yet. {error}", status.url)
            if (failures := failures + 1) >= GIVE_UP_AFTER:
                return


def _unread(repo: StoredRepo) -> dict[RunStatus, set[str]]:
    issues, now = issue_cache.cached_issues(repo).issues, repo.clock()
    listed = repo.store.runs.listed(repo.store.runs.read_from(repo.policy, now))
    awaited = awaited_logs(gather(repo, issues, now), issues, listed, repo.policy)
    done = repo.store.sources.starting_with(_SOURCE)
    unread = {
        status: {lane for lane in lanes if (status.run.id, _source(status, lane)) not in done}
        for status, lanes in awaited.items()
        if listed[status] >= status.attempt  # its reports come first
    }
    return {status: lanes for status, lanes in unread.items() if lanes}


def _read(
    repo: StoredRepo, ci: CiProvider, status: RunStatus, lanes: Collection[str], pulled: Pulled
) -> None:
    lane_of = LaneFinder(repo.policy).lane_of

    def in_lanes(jobs: Collection[Job]) -> set[str]:
        return {job.name for job in jobs if lane_of(job).name in lanes}

    read_green_logs(
        repo, ci, status, pulled, choose=in_lanes, errands={_source(status, lane) for lane in lanes}
    )


def _source(status: RunStatus, lane: str) -> str:
    """By a digest, as a name may be too long to index."""
    return f"{_SOURCE}{status.finished} {hashlib.sha256(ascii(lane).encode()).hexdigest()[:16]}"
