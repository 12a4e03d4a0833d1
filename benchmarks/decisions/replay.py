"""A real history as it would have gone with the bot, which learns of each attempt only once it has ended."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice, repeat
from typing import NamedTuple

from benchmarks.decisions.history import PastJob, PastRuns
from benchmarks.decisions.muting import SKIP
from benchmarks.decisions.repository import Repository
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Conclusion, Job, Reading, Run
from flakewarden.model.platforms import covers
from flakewarden.model.policy import Policy
from flakewarden.model.pull_requests import Excerpt
from flakewarden.model.results import Result

_SUITE_SIZE = 3300  # Dask's; a file lists only the tests that failed at some time
_JOB_TIME = timedelta(minutes=30)  # a guess


class Setup(NamedTuple):
    title: str
    plugin: bool
    reruns: bool
    blindly: bool = False  # every red job is re-run, with no rule


SETUPS = {
    "default": Setup("The plugin and re-runs", plugin=True, reruns=True),
    "reruns_off": Setup("The plugin alone", plugin=True, reruns=False),
    "ci_unchanged": Setup("Re-runs alone, with CI unchanged", plugin=False, reruns=True),
    "rerun_all": Setup("No bot: re-run every red job once", plugin=False, reruns=True, blindly=True),
}


@dataclass(frozen=True)
class Totals:
    """All are counts of jobs."""

    jobs: int
    flake_red: int
    flake_red_removed: int
    persistent_red: int
    persistent_hidden: int
    extra_jobs: int
    left_without_rerun: int  # the last two are of the flake-red ones that stay red
    left_by_another_test: int  # which failed in the re-run


class _Played(NamedTuple):
    past: PastJob
    job: Job
    results: dict[TestId, Result]


class Replay:
    def __init__(self, history: PastRuns, policy: Policy, setup: Setup) -> None:
        self._history, self._policy, self._setup = history, policy, setup
        self._repository = Repository(policy, _SUITE_SIZE)
        self._started: list[Run] = []
        self._running: deque[list[_Played]] = deque()  # attempts, which all take as long
        self._green: set[PastJob] = set()
        self._reruns: list[_Played] = []

    def play(self) -> Totals:
        for run, jobs in self._history.by_run.items():
            while self._running and self._running[0][0].job.ended_at <= run.created_at:
                self._finish(self._running.popleft())
            self._started.append(run)
            self._running.append([self._first_attempt(job) for job in jobs])
        while self._running:
            self._finish(self._running.popleft())

        red = {job for job in self._history.jobs if job.failed}
        persistent = {job for job in red if job.persistent}
        flake_red = red - persistent
        left = flake_red - self._green
        cured = {rerun.past for rerun in self._reruns if not _fail_job(rerun.results)}
        return Totals(
            jobs=len(self._history.jobs),
            flake_red=len(flake_red),
            flake_red_removed=len(flake_red - left),
            persistent_red=len(persistent),
            persistent_hidden=len(persistent & self._green),
            extra_jobs=len(self._reruns),
            left_without_rerun=len(left - {rerun.past for rerun in self._reruns}),
            left_by_another_test=len(left & cured),
        )

    def _finish(self, attempt: Sequence[_Played]) -> None:
        job = attempt[0].job
        for played in attempt:
            self._store(played)
        if not self._setup.blindly:
            self._repository.sync(job.ended_at)

        red = [played for played in attempt if played.job.conclusion.is_red]
        self._green.update(played.past for played in attempt if not played.job.conclusion.is_red)
        if red and job.attempt == 1 and self._is_rerun(attempt):
            reruns = [self._second_attempt(played, job.ended_at) for played in red]
            self._running.append(reruns)
            self._reruns += reruns

    def _store(self, played: _Played) -> None:
        position = self._repository.timeline.add(played.job)
        for test, result in played.results.items():
            self._repository.histories[test].record(position, result)

    def _is_rerun(self, attempt: Sequence[_Played]) -> bool:
        if self._setup.blindly or not self._setup.reruns:
            return self._setup.blindly
        excerpts = [
            Excerpt(job, {test: result for test, result in results.items() if result.failures})
            for _, job, results in attempt
        ]
        return self._repository.asks_for_rerun(excerpts, self._started, attempt[0].job.ended_at)

    def _first_attempt(self, past: PastJob) -> _Played:
        results = {
            test: self._as_run(past, test, result, self._further_tries(past, test))
            for test, result in past.results.items()
        }
        return _played(past, 1, past.run.created_at, results, is_red=_fail_job(results))

    def _second_attempt(self, first: _Played, start: datetime) -> _Played:
        """Any failure in the stand-in fails the re-run, but the bot hears only of tests that had failed."""
        past, again = first.past, {}
        for test in past.failed:
            used = first.results[test].failures - 1
            tries = islice(self._further_tries(past, test), max(0, used), None)
            again[test] = self._as_run(past, test, next(tries), tries)
        others = {
            test: self._as_run(stand_in, test, stand_in.results[test], self._further_tries(stand_in, test))
            for stand_in in self._history.stand_ins(past)[:1]
            for test in stand_in.failed
        }
        return _played(past, 2, start, again, is_red=_fail_job(others | again))

    def _as_run(self, past: PastJob, test: TestId, result: Result, retries: Iterator[Result]) -> Result:
        disable = self._repository.disabled.get(test) if self._setup.plugin else None
        if disable and covers(disable.platforms, self._policy.platforms.of_job(past.name)):
            return disable.applied_to(result, retries)
        return result

    def _further_tries(self, past: PastJob, test: TestId) -> Iterator[Result]:
        """When the stand-ins run out, the failure repeats."""
        later = (job.results.get(test, SKIP) for job in self._history.stand_ins(past))
        yield from (result for result in later if not result.skips)
        yield from repeat(past.results[test])


def _fail_job(results: dict[TestId, Result]) -> bool:
    return any(result.fails_job for result in results.values())


def _played(
    past: PastJob, attempt: int, start: datetime, results: dict[TestId, Result], *, is_red: bool
) -> _Played:
    reading = Reading(_SUITE_SIZE, failed=sum(result.has_unmuted_failure for result in results.values()))
    conclusion = Conclusion.FAILURE if is_red else Conclusion.SUCCESS
    job = Job(past.run, attempt, past.name, start, start + _JOB_TIME, conclusion=conclusion, reading=reading)
    return _Played(past, job, results)
