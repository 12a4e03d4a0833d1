"""Flakes outside any test: a failed step and the shape of its error, in a job that passed when re-run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from flakewarden.model.jobs import Conclusion, Job, StepError
from flakewarden.rules.steps import failed_steps, steps_with_tests
from flakewarden.rules.timeline import Timeline

ESTABLISHED_AFTER = 2  # runs

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_LOST_RUNNER = "The job ended in the middle of this step, as when its runner is lost."


class PassedRerun(NamedTuple):
    failed: Job
    passed: Job


@dataclass(frozen=True)
class JobFlake:
    step: str
    error: str  # as it last was
    proofs: tuple[PassedRerun, ...]  # oldest first

    @property
    def job_names(self) -> list[str]:
        """The most affected first."""
        return [name for name, _ in Counter(proof.failed.name for proof in self.proofs).most_common()]

    @property
    def is_established(self) -> bool:
        """One outage fails every job of a matrix, so they are one proof."""
        return len({proof.failed.run.id for proof in self.proofs}) >= ESTABLISHED_AFTER


class JobFlakes:
    """Those that the runs since a moment prove. A fork's runs prove none."""

    def __init__(self, timeline: Timeline, since: datetime) -> None:
        window = timeline.started_since(since) & timeline.regular
        self.recoveries = recoveries(timeline.jobs[position] for position in window)
        proofs, latest = defaultdict(list), {}
        for failed, passed in self.recoveries.items():
            if error := _error_of(failed):
                proofs[_kind(error)].append(PassedRerun(failed, passed))
                latest[_kind(error)] = error
        self._by_kind = {
            kind: JobFlake(error.step, error.headline, tuple(proofs[kind])) for kind, error in latest.items()
        }
        self.worst = sorted(self._by_kind.values(), key=lambda it: (-len(it.proofs), it.step, it.error))

    def explaining(self, job: Job) -> JobFlake | None:
        """The flake that any job, even a fork's, failed like. An error that says nothing is like no other."""
        error = _error_of(job)
        return self._by_kind.get(_kind(error)) if error and error.shape else None


def recoveries(jobs: Iterable[Job]) -> dict[Job, Job]:
    """Each job that failed by itself and passed in a later attempt of its run, with the job that passed."""
    runs: defaultdict[int, list[Job]] = defaultdict(list)
    known = [job for job in jobs if job.attributed]
    for job in known:
        runs[job.run.id].append(job)
    return {
        job: passed
        for job in known
        if job.conclusion.has_failed and (passed := _later_pass(job, runs[job.run.id]))
        if not follows_failure(job, runs[job.run.id])
    }


def follows_failure(job: Job, others: Iterable[Job]) -> bool:
    """Whether it looks like an "all green" job: it runs no tests, and began once another had gone red."""
    if job.reading or steps_with_tests(job):
        return False
    beside = (other for other in others if (other.run.id, other.attempt) == (job.run.id, job.attempt))
    red = (other for other in beside if other.conclusion.is_red)
    return any(other.started_at < job.started_at and other.ended_at <= job.started_at for other in red)


def _error_of(job: Job) -> StepError | None:
    """How a job failed outside its tests, if it did. A lost runner leaves no log, but a step with no end."""
    if not job.conclusion.has_failed:
        return None
    if job.step_error or job.reading or failed_steps(job):
        return job.step_error
    unended = next((step for step in job.steps if step.started_at and not step.conclusion), None)
    return StepError(unended.name, _LOST_RUNNER, shape="lost runner") if unended else None


def _kind(error: StepError) -> tuple[str, str]:
    """Across a matrix, a step's name may hold a version."""
    return _NUMBER.sub("0", error.step), error.shape


def _later_pass(job: Job, of_its_run: list[Job]) -> Job | None:
    """Jobs that share a name cannot be told apart from one attempt to the next, so all have to pass."""
    later = [other for other in of_its_run if other.name == job.name and other.attempt > job.attempt]
    spoilt = {other.attempt for other in later if other.conclusion is not Conclusion.SUCCESS}
    passes = [other for other in later if other.attempt not in spoilt]
    return min(passes, key=lambda other: other.attempt, default=None)
