"""flakewarden as one of the simulation's bots."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache

from pyroaring import BitMap

from benchmarks.decisions import world
from benchmarks.decisions.muting import Disabled
from benchmarks.decisions.repository import Repository
from flakewarden.model.identity import TestId
from flakewarden.model.issues import State
from flakewarden.model.jobs import Conclusion, Job, Reading, Run, Trigger
from flakewarden.model.policy import Policy
from flakewarden.model.pull_requests import Excerpt
from flakewarden.model.results import Result

_START = datetime(2026, 1, 1, tzinfo=UTC)
_reading = cache(Reading)


class Flakewarden:
    def __init__(self, policy: Policy, tests: Sequence[TestId], *, reruns: bool) -> None:
        self._repository = Repository(policy, world.SUITE_SIZE)
        self._tests, self._reruns = tests, reruns
        # By platform, the regular jobs whose passes are not yet stored.
        self._new: defaultdict[str, BitMap] = defaultdict(BitMap)

    def see(self, attempt: world.Attempt) -> None:
        for job, stored in zip(attempt.jobs, _jobs(attempt), strict=True):
            position = self._repository.timeline.add(stored)
            for test, result in job.failures.items():
                self._repository.histories[test].record(position, result)
            if not attempt.rerun_disabled:
                self._new[job.platform].add(position)

    def decide(self, now: int) -> Disabled:
        self._store_passes()
        self._repository.sync(_time(now))
        return self._repository.disabled

    def asks_for_rerun(self, attempt: world.Attempt, newest: world.Run, now: int) -> bool:
        if not self._reruns:
            return False
        self._store_passes()
        excerpts = [
            Excerpt(stored, {**job.failures, **_unfollowed(job.others)})
            for job, stored in zip(attempt.jobs, _jobs(attempt), strict=True)
        ]
        return self._repository.asks_for_rerun(excerpts, [_run(newest)], _time(now))

    def _store_passes(self) -> None:
        for test in self._tests:
            history, disable = self._repository.histories[test], self._repository.disabled.get(test)
            for platform, jobs in self._new.items():
                if disable and disable.state is State.SKIPPED and platform in disable.platforms:
                    history.skipped |= jobs
                else:
                    history.passed |= jobs - history.failed
        self._new.clear()


def _jobs(attempt: world.Attempt) -> list[Job]:
    run, ended, jobs = _run(attempt.run), _time(attempt.ended), []
    for job in attempt.jobs:
        name = f"{'rerun-disabled' if attempt.rerun_disabled else 'test'} ({job.platform})"
        failed = job.others + sum(result.has_unmuted_failure for result in job.failures.values())
        conclusion = Conclusion.FAILURE if failed and job.is_red else Conclusion.SUCCESS
        reading = _reading(world.SUITE_SIZE, failed)
        jobs.append(
            Job(run, attempt.number, name, run.created_at, ended, conclusion=conclusion, reading=reading)
        )
    return jobs


@cache
def _unfollowed(count: int) -> dict[TestId, Result]:
    return {TestId("others", f"test{number}"): Result(failures=1) for number in range(count)}


def _run(run: world.Run) -> Run:
    trigger = Trigger.PUSH if run.on_trunk else Trigger.PULL_REQUEST
    return Run(run.id, "CI", trigger, run.branch, str(run.id), _time(run.created))


def _time(seconds: int) -> datetime:
    return _START + timedelta(seconds=seconds)
