"""Whether results are coming in, and what is being lost on the way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from flakewarden.db.intake import Problem
from flakewarden.model.jobs import Job, find_gaps, reporting_jobs
from flakewarden.quarantine.issue_cache import KnownIssues
from flakewarden.rules.evidence import Evidence


@dataclass(frozen=True)
class Health:
    """Of the runs that may be evidence, within the window."""

    reported: list[Job]  # oldest first
    gaps: list[Job]  # with no report, though that job has had one
    outages: list[Job]
    unread_runs: int
    problems: list[Problem]


def health(
    evidence: Evidence, known: KnownIssues, start: datetime, unread_runs: int, problems: Sequence[Problem]
) -> Health:
    timeline = evidence.timeline
    window = timeline.started_since(start)
    jobs = [timeline.jobs[position] for position in window]
    reported = [job for job in jobs if job.reading]
    return Health(
        reported,
        find_gaps(jobs, reporting_jobs(jobs)),
        [job for position in window - timeline.usable if (job := timeline.jobs[position]).reading],
        unread_runs,
        [*problems, *_in_issues(known)],
    )


def _in_issues(known: KnownIssues) -> Iterator[Problem]:
    for issue in known.issues:
        if issue.is_open:
            yield from (Problem(f"Issue #{issue.number}: {text}", url=issue.url) for text in issue.problems)
    if known.ignored:
        first = known.ignored[0]
        text = (
            f"Issues by people with no write access are ignored, such as #{first.number} by {first.author}."
        )
        yield Problem(
            f"{text} To obey one, add its author to issues.trusted_authors.", len(known.ignored), first.url
        )
