"""Stores reports that are handed to us, from any CI."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from flakewarden.collect.branch import is_pull_request_ref
from flakewarden.collect.copies import FROM_A_CACHE, is_all_replayed, narrowed, select_own
from flakewarden.collect.uploads import proposal_of
from flakewarden.context import StoredRepo
from flakewarden.context.policies import trunk_name
from flakewarden.errors import ConfigError, FlakewardenError
from flakewarden.model.jobs import Job, Run, Trigger
from flakewarden.model.results import Report
from flakewarden.reports import JobReport, Source, read_reports

MAX_ATTEMPT = 10_000
_EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
_CLOCK_SKEW = timedelta(days=1)
_UNNAMED = "pull request"  # no branch can have this name
_LONGEST_JOB = timedelta(hours=12)  # an upload says only when its job ended


@dataclass(frozen=True)
class Upload:
    """What a caller says of the job that wrote some reports."""

    job: str
    sha: str
    branch: str | None = None  # default: where GitHub ran the commit, else trunk
    at: datetime | None = None  # when it ended; default: now
    run: str | None = None  # default: these reports are a run of their own
    attempt: int = 1
    url: str = ""
    pull_request: bool = False  # then it is never trunk, whatever its branch is called
    started_at: datetime | None = None  # of its run; default: the earliest date in the run's reports


@dataclass(frozen=True)
class Ingested:
    report: Report
    job: Job
    stored: bool  # false: it already was


def ingest(repo: StoredRepo, sources: Sequence[Source], upload: Upload) -> Ingested:
    """Store the reports of one job. The same reports, sent again, count once."""
    stored_repo = repo.store.repository()
    # A slow clock is put right as far as the last sync can tell, and a fast one by the next.
    now = max(repo.clock(), stored_repo.runs_listed_at or _EARLIEST)
    upload = _placed(repo, _checked(upload, now))
    report = read_reports(sources)
    if not report.files or (report.incomplete and not report.size):
        cause = " ".join(report.warnings[:3]) or f"There is no test report in {sources[0].name}."
        raise FlakewardenError(f"{cause} Nothing was stored.")

    at, branch = upload.at or now, upload.branch or trunk_name(repo.policy, stored_repo.default_branch)
    if not branch:
        raise ConfigError("jobs.trunk has only patterns, so there is no default for the branch. Name it.")
    # Without the branch, whose default is known only after a sync.
    source = _digest((upload.job, upload.sha, upload.attempt, upload.run or str(upload.at), report.digest))
    run = Run(
        _run_id(upload, source),
        workflow="",
        trigger=Trigger.PULL_REQUEST if upload.pull_request else Trigger.PUSH,
        branch=branch,
        sha=upload.sha,
        created_at=upload.started_at or _first_date(report, at),
    )
    repo.store.runs.add(run, upload.url, branch_guessed=not upload.branch)
    job = Job(run, upload.attempt, upload.job, at, at, url=upload.url)
    began = (upload.at or repo.clock()) - _LONGEST_JOB  # by the clock that dated the reports
    selection = select_own(repo, report.provenances, job, source=source, began=began)
    if not selection.files:  # they came with another upload of this run
        return Ingested(report, job, stored=False)
    from_a_cache = is_all_replayed(report.provenances, selection)
    report = narrowed(report, sources, selection)
    if from_a_cache:
        report.warnings.append(f"{FROM_A_CACHE} If the job is an old one, give the time when it ended.")
    stored = repo.store.jobs.add_report(job, report, {source: " ".join(report.warnings[:3])})
    return Ingested(report, job, stored)


def _first_date(report: JobReport, ended_at: datetime) -> datetime:
    """Pipelines overlap, so the order in which they end is not that of their commits."""
    dates = (date.at for file in report.provenances for date in file.dates)
    return min([ended_at, *(date for date in dates if date >= ended_at - _LONGEST_JOB)])


def _checked(upload: Upload, now: datetime) -> Upload:
    at = upload.at.replace(tzinfo=upload.at.tzinfo or UTC) if upload.at else None
    if not upload.job.strip() or not upload.sha.strip():
        raise ConfigError(
            "The job's name and the commit must not be empty. Check the variables that fill them."
        )
    if not 1 <= upload.attempt <= MAX_ATTEMPT:
        raise ConfigError(f"The attempt must be from 1 to {MAX_ATTEMPT:,}.")
    if at and not _EARLIEST <= at <= now + _CLOCK_SKEW:
        raise ConfigError(
            f"{at.isoformat()} is in the future or before 2000. Give the time when the job ended."
        )
    started_at = upload.started_at and upload.started_at.replace(tzinfo=upload.started_at.tzinfo or UTC)
    if started_at and not _EARLIEST <= started_at <= (at or now + _CLOCK_SKEW):
        raise ConfigError(
            f"{started_at.isoformat()} is after the job's end or before 2000. Give the run's start."
        )
    branch = upload.branch and upload.branch.removeprefix("refs/heads/")
    return replace(upload, at=at, started_at=started_at, branch=branch, sha=upload.sha.strip().lower())


def _placed(repo: StoredRepo, upload: Upload) -> Upload:
    if upload.branch:
        return replace(upload, pull_request=upload.pull_request or is_pull_request_ref(upload.branch))
    if proposal := proposal_of(repo, upload.sha):
        is_pull_request = upload.pull_request or proposal.trigger.is_pull_request
        return replace(upload, branch=proposal.branch, pull_request=is_pull_request)
    return replace(upload, branch=_UNNAMED if upload.pull_request else None)


def _run_id(upload: Upload, source: str) -> int:
    """Negative, so never one of GitHub's. With the commit, as other systems number each pipeline from 1."""
    return -1 - int(_digest((upload.run, upload.sha) if upload.run else source)[:15], 16)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
