"""Which of a commit's jobs count, over all its runs and attempts, and what they leave unsaid."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from flakewarden.model.jobs import Conclusion, Job, RunStatus
from flakewarden.model.pull_requests import Excerpt
from flakewarden.pull_requests.tips import BranchTip, series

_SKEW = timedelta(seconds=5)


def current_jobs(every: Sequence[Excerpt]) -> list[Excerpt]:
    """The last time that each job ran, and the reports of no known job that may be those of a red one."""
    latest, unattributed = {}, []
    for excerpt in sorted(every, key=_age):
        job = excerpt.job
        if job.began and job.attributed:
            latest[*series(job.run), job.name, job.key] = excerpt
        elif job.began:
            unattributed.append(excerpt)
    current = [latest[key] for key in sorted(latest)]
    red = {_attempt(excerpt.job) for excerpt in current if excerpt.job.conclusion is not Conclusion.SUCCESS}
    return current + [excerpt for excerpt in unattributed if _attempt(excerpt.job) in red]


def kept_from_running(every: Sequence[Excerpt], current: Sequence[Excerpt]) -> list[Job]:
    """The jobs that were skipped after a failure. Whatever explains that, they might have found a bug."""
    jobs, ran = [excerpt.job for excerpt in sorted(every, key=_age)], [excerpt.job for excerpt in current]
    still_red = {(job.run.id, job.name) for job in ran if job.conclusion.is_red}
    failures = [job for job in jobs if job.conclusion.is_red and (job.run.id, job.name) in still_red]
    have_run = {(series(job.run), job.name) for job in ran}
    never_ran = [job for job in jobs if not job.began and (series(job.run), job.name) not in have_run]
    stopped = [job for job in never_ran if any(_may_have_stopped(failure, job) for failure in failures)]
    return list({(job.run.id, job.name): job for job in stopped}.values())


def unexplained_runs(tip: BranchTip, current: Sequence[Excerpt]) -> list[RunStatus]:
    """The red runs whose own jobs do not say why."""
    jobs = [excerpt.job for excerpt in current if excerpt.job.attributed]
    ran = (status for status in tip.runs if status.conclusion is not Conclusion.SKIPPED)
    latest = {series(status.run): status for status in ran}
    return [
        status for status in latest.values() if status.conclusion.is_red and not _is_explained(status, jobs)
    ]


def _is_explained(status: RunStatus, jobs: Sequence[Job]) -> bool:
    conclusions = {job.conclusion for job in jobs if job.run.id == status.run.id}
    if Conclusion.NONE in conclusions:
        return False
    if status.conclusion is not Conclusion.FAILURE:
        conclusions.discard(Conclusion.FAILURE)  # the run was stopped, so other jobs may never have begun
    return any(conclusion.is_red for conclusion in conclusions)


def _may_have_stopped(failure: Job, job: Job) -> bool:
    """GitHub does not say why it skipped a job, but does so only once the jobs that it needs have ended."""
    return failure.run.id == job.run.id and failure.ended_at - _SKEW <= max(job.started_at, job.ended_at)


def _attempt(job: Job) -> tuple[int, int]:
    return job.run.id, job.attempt


def _age(excerpt: Excerpt) -> tuple[datetime, int, int]:
    return excerpt.job.run.created_at, *_attempt(excerpt.job)
