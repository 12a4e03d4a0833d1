"""Keeps a job to the reports that it ran: not a cache's, and not those of the jobs before it."""

from collections.abc import Collection, Sequence
from datetime import datetime

from flakewarden.context import StoredRepo
from flakewarden.db.report_files import Bringer
from flakewarden.model.jobs import Job
from flakewarden.model.provenance import FileSelection, Provenance
from flakewarden.reports import JobReport, Source, read_reports

FROM_A_CACHE = (
    "No test in its reports counts: they are dated before the job began, or came before, as from a cache."
)


def select_own(
    repo: StoredRepo,
    files: Sequence[Provenance],
    job: Job,
    *,
    source: str,
    began: datetime,
    others: Collection[Job] = (),
) -> FileSelection:
    """`others` are the jobs of its run, as far as they are known."""
    # One that is plainly older stays free for the job that did run it, which may be read later.
    repo.store.report_files.claim([file for file in files if not file.is_well_before(began)], job, source)
    brought = repo.store.report_files.brought_by_others(files, job.run, source)
    seen = {file: first for file, first in brought.items() if _is_copy(file, first, job, others)}
    # Within an attempt it is the same report again. Any other copy stands in for tests that were left out.
    again = {file for file, first in seen.items() if _is_uploaded_again(first, job)}
    replayed = [file for file in files if file in seen or written_by_earlier_job(file, job, others)]
    return FileSelection(
        files=frozenset(file.digest for file in files if file not in again),
        replayed=frozenset(file.digest for file in replayed),
        began=began,
    )


def narrowed(report: JobReport, sources: Collection[Source], selection: FileSelection) -> JobReport:
    """`report` is all that `sources` hold. They are read again only if the selection changes it."""
    is_whole = not selection.replayed and all(
        file.digest in selection.files
        and not file.has_cached_suites
        and not any(date.is_well_before(selection.began) for date in file.dates)
        for file in report.provenances
    )
    return report if is_whole else read_reports(sources, selection, succeeded=report.succeeded)


def is_all_replayed(files: Sequence[Provenance], selection: FileSelection) -> bool:
    return all(file.digest in selection.replayed or file.is_well_before(selection.began) for file in files)


def written_by_earlier_job(file: Provenance, job: Job, others: Collection[Job]) -> list[Job]:
    """The jobs that were running at the file's date, and had ended before `job` began."""
    return [other for other in others if _is_dated_in(file, other) and other.ended_at < job.started_at]


def _is_copy(file: Provenance, first: Bringer, job: Job, others: Collection[Job]) -> bool:
    if first.run_id != job.run.id:
        return True
    if (first.attempt, first.job) == (job.attempt, job.name):
        return job.attributed and not job.key  # else it may be a namesake's
    in_one_matrix = first.job.partition(" (")[0] == job.name.partition(" (")[0]
    if file.is_unique:
        return not (in_one_matrix and _is_dated_in(file, job))
    return not in_one_matrix and _waits_for(job.name, first.job, others)


def _is_uploaded_again(first: Bringer, job: Job) -> bool:
    return first.run_id == job.run.id and (first.job != job.name or first.attempt == job.attempt)


def _is_dated_in(file: Provenance, job: Job) -> bool:
    return bool(file.dates) and job.started_at <= file.dates[-1].at <= job.ended_at


def _waits_for(name: str, other_name: str, jobs: Collection[Job]) -> bool:
    """By the first time that each ran, since a re-run begins after every other job."""
    first_runs = {job.name: job for job in sorted(jobs, key=lambda job: job.attempt, reverse=True)}
    job, other = first_runs.get(name), first_runs.get(other_name)
    return bool(job and other and job.started_at >= other.ended_at and job.started_at > other.started_at)
