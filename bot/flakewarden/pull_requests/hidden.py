"""The jobs that a failure kept from running. Whatever explains the failure, they may have found a bug."""

from collections.abc import Sequence
from datetime import timedelta

from flakewarden.model.jobs import Job
from flakewarden.pull_requests.tips import series

_SKEW = timedelta(seconds=5)


def kept_from_running(every: Sequence[Job], current: Sequence[Job]) -> list[Job]:
    """`every` has the jobs of all attempts, and `current` the last time that each one ran.

    GitHub does not say why it skipped a job, but it does so only once the jobs that it needs have ended.
    """
    still_red = {(job.run.id, job.name) for job in current if job.conclusion.is_red}
    failures = [job for job in every if job.conclusion.is_red and (job.run.id, job.name) in still_red]
    ran = {(series(job.run), job.name) for job in current}
    skipped = {
        (job.run.id, job.name): job
        for job in sorted(every, key=lambda job: job.attempt)
        if not job.began and (series(job.run), job.name) not in ran
        if any(_may_have_stopped(failure, job) for failure in failures)
    }
    return list(skipped.values())


def _may_have_stopped(failure: Job, job: Job) -> bool:
    return failure.run.id == job.run.id and failure.ended_at - _SKEW <= max(job.started_at, job.ended_at)
