"""How far back flakes count. Two weeks of a quiet repository are too few runs to show any."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import groupby, islice

from pyroaring import BitMap

from flakewarden.model.issues import LONG_AGO
from flakewarden.model.jobs import Origin, Run
from flakewarden.model.policy import Policy
from flakewarden.rules.timeline import Timeline

ENOUGH_COMMITS = 50
MOST_RUNS = 500  # bounds what is read from GitHub, and loaded for each decision
LONGEST_READ = timedelta(days=90)  # by default GitHub keeps no older artifact or log


def window_length(timeline: Timeline, start: datetime, policy: Policy, now: datetime) -> timedelta:
    """As people are told it: a window is said to stretch no further than its oldest result."""
    jobs = timeline.started_since(start) & timeline.usable
    stretch = now - timeline.jobs[jobs.min()].run.created_at if jobs else timedelta()
    return max(policy.disable.window, stretch)


def window_start(newest_first: Iterable[Run], policy: Policy, now: datetime) -> datetime:
    """The default window stretches to hold enough trunk commits. One that the policy sets is obeyed."""
    usual = now - policy.disable.window
    if "window" in policy.disable.model_fields_set:
        return usual
    oldest_kept, commits = now - policy.storage.keep, set()
    for count, run in enumerate(islice(newest_first, MOST_RUNS), 1):
        if run.origin(policy.jobs) is Origin.TRUNK:
            commits.add(run.sha)
        if count == MOST_RUNS or len(commits) == ENOUGH_COMMITS:
            return min(usual, max(run.created_at, oldest_kept))
    return min(usual, oldest_kept)


class LastRuns:
    """A flake counts only for its own job's last `disable.within_runs` runs on trunk."""

    def __init__(self, timeline: Timeline, policy: Policy) -> None:
        self._timeline, self._policy, self._limit = timeline, policy, policy.disable.within_runs
        self._start_by_workflow: dict[str, datetime] = {}
        self._start_by_jobs: dict[bytes, datetime] = {}  # most tests ran in the very same ones

    def too_old(self, failures: BitMap, ran_on_trunk: BitMap) -> BitMap:
        """Some of one test's `failures`. Only the runs that ran the test push them out."""
        timeline, old = self._timeline, BitMap()
        if timeline.unopened:
            old.update(filter(self._is_too_old_by_log, failures))
        if len(ran_on_trunk) >= self._limit:
            for lane in timeline.lanes_of(failures).values():
                old |= (failures & lane) - timeline.started_since(self._start_among(ran_on_trunk & lane))
        return old

    def _is_too_old_by_log(self, position: int) -> bool:
        """Few runs of a job with no report are opened, so those of its workflow are counted."""
        job = self._timeline.jobs[position]
        if job.has_report:
            return False
        workflow = job.run.workflow
        if workflow not in self._start_by_workflow:
            runs = (run for run in self._timeline.runs() if run.workflow == workflow)
            on_trunk = (run for run in runs if run.origin(self._policy.jobs) is not Origin.BRANCH)
            self._start_by_workflow[workflow] = self._start_of(on_trunk)
        return job.run.created_at < self._start_by_workflow[workflow]

    def _start_among(self, jobs: BitMap) -> datetime:
        timeline, key = self._timeline, jobs.serialize()
        if key not in self._start_by_jobs:
            runs = groupby(timeline.jobs[position].run for position in timeline.run_order.newest_first(jobs))
            self._start_by_jobs[key] = self._start_of(run for run, _ in runs)
        return self._start_by_jobs[key]

    def _start_of(self, newest_first: Iterable[Run]) -> datetime:
        oldest = next(islice(newest_first, self._limit - 1, None), None)
        return oldest.created_at if oldest else LONG_AGO
