"""What flakes have cost, day by day."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from pyroaring import BitMap

from flakewarden.model.jobs import Conclusion, Job
from flakewarden.model.results import Doubt
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.flakes import Failures

MOST_DAYS = 60


@dataclass
class Day:
    date: date
    jobs: int = 0
    red: int = 0
    lost: int = 0  # red through flakes alone
    minutes: float = 0  # that the lost jobs took


def losses(evidence: Evidence, start: datetime, now: datetime) -> list[Day]:
    """The regular jobs that have reports, by the day in UTC on which they ended."""
    timeline = evidence.timeline
    window = timeline.started_since(start)
    failed, flaked_only = _failing_jobs(evidence, window & timeline.usable)
    first = max(_day(start), _day(now) - timedelta(days=MOST_DAYS - 1))
    dates = (first + timedelta(days=offset) for offset in range((_day(now) - first).days + 1))
    days = {it: Day(it) for it in dates}
    for position in window & timeline.regular:
        job = timeline.jobs[position]
        if job.reading and (day := days.get(_day(min(job.ended_at, now)))):
            day.jobs += 1
            # An upload has no conclusion, so its report must say.
            if _has_failed(job) if job.conclusion else position in failed or job.reading.is_outage:
                day.red += 1
                if position in flaked_only and not job.reading.incomplete:
                    day.lost += 1
                    day.minutes += (job.ended_at - job.started_at) / timedelta(minutes=1)
    return list(days.values())


def _failing_jobs(evidence: Evidence, window: BitMap) -> tuple[BitMap, BitMap]:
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
            unexplained |= fatal - BitMap(flake.position for flake in failures.flakes)
    return failed, failed - unexplained


def _has_failed(job: Job) -> bool:
    return job.conclusion in (Conclusion.FAILURE, Conclusion.TIMED_OUT)


def _day(moment: datetime) -> date:
    return moment.astimezone(UTC).date()
