"""Reads the green logs of pull requests that say they fix a test, since a pass is their news."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial

from flakewarden.collect.pulled import Pulled
from flakewarden.collect.read_logs import read_green_logs
from flakewarden.context import ConnectedRepo
from flakewarden.github.errors import GitHubError
from flakewarden.github.pulls import Listed
from flakewarden.model.issues import Issue, Memory
from flakewarden.model.jobs import Job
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
        if is_due and source not in repo.store.sources.of(run):
            memories = [
                issue.marker.memories.get(entry.test) or Memory(platforms=entry.platforms)
                for issue in issues
                if issue.is_open
                for entry in issue.fixed_by(fixes[run.sha])
            ]
            choose = partial(_telling_names, memories=memories, finder=LaneFinder(repo.policy))
            with suppress(GitHubError):
                read_green_logs(repo, repo.remote.actions, status, Pulled(), choose=choose, errands={source})


def _telling_names(jobs: Collection[Job], memories: Sequence[Memory], finder: LaneFinder) -> list[str]:
    """The jobs in which the tests flaked or, failing those, any where they are disabled."""
    lanes: dict[str, Lane] = {job.name: finder.lane_of(job) for job in jobs}
    names: list[str] = []
    for memory in memories:
        flaked_in = {job.name for job in memory.flaked_in}
        there = [name for name, lane in lanes.items() if covers(memory.platforms, lane.platforms)]
        names += [name for name, lane in lanes.items() if lane.name in flaked_in] or there
    return list(dict.fromkeys(names))[:_MOST_LOGS]
