"""What is kept of a job: evidence if its run is trusted, and an excerpt if it tests a proposal."""

from collections.abc import Collection

from flakewarden.context import StoredRepo
from flakewarden.db.sources import Problems
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job, Run
from flakewarden.model.logs import JobLog
from flakewarden.model.results import Report
from flakewarden.quarantine import issue_cache


def note_jobs(repo: StoredRepo, run: Run, jobs: Collection[Job], *, unread: Collection[Job] = ()) -> None:
    """The `unread` ones stay out of the evidence, where each would part a failure from the next pass."""
    if run.trusted:
        repo.store.jobs.note(job for job in jobs if job.began and job not in unread)
    if run.is_proposal(repo.policy.jobs):
        repo.store.excerpts.note(jobs)


def add_excerpt(repo: StoredRepo, job: Job, report: Report, source: str) -> None:
    if job.run.is_proposal(repo.policy.jobs):
        repo.store.excerpts.add_report(job, report, source, _passes_to_name(repo, job.run, report))


def add_evidence(
    repo: StoredRepo, job: Job, report: Report, sources: Problems, log: JobLog | None = None
) -> bool:
    """The `sources` then count as read, so the excerpt comes first. False if they already did."""
    if job.run.trusted:
        return repo.store.jobs.add_report(job, report, sources, log)
    repo.store.sources.add(job.run, sources)
    return True


def _passes_to_name(repo: StoredRepo, run: Run, report: Report) -> list[TestId]:
    """A stranger's tests get no numbers, but it may fix a disabled one that no trusted run has named."""
    if run.trusted:
        return []
    issues = issue_cache.cached_issues(repo).issues
    listed = (entry.test for issue in issues if issue.is_open for entry in issue.entries)
    covered = repo.policy.tests.matching.covered(listed, report.passed)
    return [TestId(*test) for tests in covered.values() for test in tests]
