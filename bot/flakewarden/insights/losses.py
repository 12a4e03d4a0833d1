"""What flakes have cost and the bot has saved, day by day."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job
from flakewarden.model.results import Doubt
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.flakes import Failures
from flakewarden.rules.job_flakes import JobFlakes, follows_failure
from flakewarden.rules.verdicts import Verdict


@dataclass
class Day:
    date: date
    jobs: int = 0
    red: int = 0
    lost: int = 0  # red through flakes alone
    minutes: float = 0  # that the lost jobs took
    unexplained: int = 0  # red, and passed when re-run, with no flake proved
    untimed: int = 0  # lost, and uploaded with no duration
    muted: int = 0  # green thanks to a mute
    reran: int = 0  # red, and passed in the bot's re-run


def losses(
    evidence: Evidence,
    verdicts: Iterable[Verdict],
    job_flakes: JobFlakes,
    start: datetime,
    now: datetime,
    *,
    muted: Iterable[Job],
    reran: Iterable[Job],
) -> list[Day]:
    """The regular jobs that have results or failed, by the day in UTC on which they ended."""
    timeline = evidence.timeline
    window = timeline.started_since(start)
    unproved = {verdict.test for verdict in verdicts if verdict.has_only_blips}
    failed, flaked_only = _failing_jobs(evidence, window & timeline.usable, unproved)
    with_job_flake = {proof.failed for flake in job_flakes.worst for proof in flake.proofs}
    days = {day: Day(day) for day in dates_between(day_of(start), day_of(now))}

    def day_when_ended(job: Job) -> Day:
        return days[day_of(min(max(job.ended_at, start), now))]

    def is_red(position: int, job: Job) -> bool:
        if job.conclusion:
            beside = (timeline.jobs[other] for other in timeline.on_commit(job.run.sha))
            return job.conclusion.has_failed and not follows_failure(job, beside)
        # An upload has no conclusion, so its report must say.
        return position in failed or bool(job.reading and job.reading.is_outage)

    def is_lost(position: int, job: Job) -> bool:
        if position not in failed:
            return job in with_job_flake
        hides_nothing = job in job_flakes.recoveries or position not in timeline.incomplete
        return position in flaked_only and hides_nothing

    for position in window & timeline.regular:
        job = timeline.jobs[position]
        day = day_when_ended(job)
        if not is_red(position, job):
            day.jobs += job.reading is not None
            continue
        day.jobs += 1
        day.red += 1
        if is_lost(position, job):
            day.lost += 1
            day.minutes += job.minutes
            day.untimed += not job.minutes
        elif job in job_flakes.recoveries:
            day.unexplained += 1
    for job in muted:
        day_when_ended(job).muted += 1
    for job in reran:
        day_when_ended(job).reran += 1
    return list(days.values())


def _failing_jobs(evidence: Evidence, window: BitMap, unproved: Container[TestId]) -> tuple[BitMap, BitMap]:
    """The jobs that a test failed for good, and those of them in which each such failure was a flake."""
    failed, unexplained = BitMap(), BitMap()
    for test, history in evidence.histories.items():
        failures = Failures(test, evidence, window)
        fatal = BitMap(
            position
            for position in failures.positions
            if (result := history.results[position]).fails_job
            and result.doubt is not Doubt.PARENT  # its subtest answers for it
        )
        if fatal - unexplained:
            failed |= fatal
            flakes = [] if test in unproved else failures.flakes
            unexplained |= fatal - BitMap(flake.position for flake in flakes)
    return failed, failed - unexplained


def day_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date()


def dates_between(first: date, last: date) -> list[date]:
    return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
