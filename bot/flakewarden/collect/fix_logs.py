"""Reads the green logs of pull requests that say they fix a test, since a pass is their news."""

from collections.abc import Sequence
from contextlib import suppress

from flakewarden.collect.pulled import Pulled
from flakewarden.collect.read_logs import RunLogs
from flakewarden.context import ConnectedRepo
from flakewarden.github.errors import GitHubError
from flakewarden.github.pulls import Listed
from flakewarden.model.issues import Issue, Memory
from flakewarden.model.jobs import Job, RunStatus
from flakewarden.model.platforms import covers
from flakewarden.rules.lanes import Lane, LaneFinder

_MOST_LOGS = 10  # of one run
_SOURCE = "fixes "  # then the attempt


def read_fix_logs(repo: ConnectedRepo, pulls: Sequence[Listed], issues: Sequence[Issue]) -> None:
    """Until a log is read, the comment says that nothing was proved. The next sync tries again."""
    if not pulls or not repo.policy.jobs.logs:
        return
    fixes = {listed.sha: listed.pull.fixes for listed in pulls}
    runs = repo.store.runs.listed(repo.clock() - repo.policy.reach)
    for status, read in runs.items():
        run, source = status.run, f"{_SOURCE}{status.finished}"
        is_due = run.sha in fixes and read >= status.attempt and run.is_proposal(repo.policy.jobs)
        if is_due and source not in repo.store.runs.sources(run):
            memories = [
                issue.marker.memories.get(entry.test) or Memory(platforms=entry.platforms)
                for issue in issues
                if issue.is_open
                for entry in issue.fixed_by(fixes[run.sha])
            ]
            with suppress(GitHubError):
                _read(repo, status, memories)
                repo.store.jobs.add_sources(run, {source: ""})


def _read(repo: ConnectedRepo, status: RunStatus, memories: Sequence[Memory]) -> None:
    ci, store = repo.remote.actions, repo.store.jobs
    listed = {job_id: job for job_id, job in ci.jobs(status.run).items() if job.attempt <= status.finished}
    jobs = {job_id: job for job_id, job in listed.items() if job.began}
    store.excerpts.note(listed.values())
    if status.run.trusted:
        store.note(jobs.values())
    names = _telling_names(list(jobs.values()), memories, LaneFinder(repo.policy))
    RunLogs(repo, ci, status, jobs, Pulled()).read_named(names[:_MOST_LOGS])


def _telling_names(jobs: Sequence[Job], memories: Sequence[Memory], finder: LaneFinder) -> list[str]:
    """The jobs in which the tests flaked or, failing those, any where they are disabled."""
    lanes: dict[str, Lane] = {job.name: finder.lane_of(job) for job in jobs}
    names: list[str] = []
    for memory in memories:
        flaked_in = {job.name for job in memory.flaked_in}
        there = [name for name, lane in lanes.items() if covers(memory.platforms, lane.platforms)]
        names += [name for name, lane in lanes.items() if lane.name in flaked_in] or there
    return list(dict.fromkeys(names))
