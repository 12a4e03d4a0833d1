"""How often a test fails."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from pyroaring import BitMap

from flakewarden.rules.evidence import History
from flakewarden.rules.timeline import Timeline

_MOST_UNREAD = 0.05  # for each job that was read


@dataclass(frozen=True)
class Rate:
    """Regular jobs on one platform."""

    platform: str
    failed: int
    ran: int
    unread: int = 0  # green jobs that may have run it too

    @property
    def share(self) -> float | None:
        """None where red jobs were read and many green ones were not, which would overstate it."""
        return self.failed / self.ran if self.unread <= _MOST_UNREAD * self.ran else None


class Rates:
    """In the runs created since `start`."""

    def __init__(self, timeline: Timeline, start: datetime) -> None:
        self._timeline = timeline
        self._jobs = timeline.started_since(start) & timeline.regular
        self._unopened = Counter(run.workflow for run in timeline.unopened if run.created_at >= start)

    def of(self, history: History) -> tuple[Rate, ...]:
        ran = history.ran & self._jobs & self._timeline.usable
        return tuple(
            self._rate(platform, history, ran & jobs)
            for platform, jobs in sorted(self._timeline.by_platform.items())
            if ran.intersect(jobs)
        )

    def _rate(self, platform: str, history: History, ran: BitMap) -> Rate:
        timeline, failed, unread = self._timeline, history.failed & ran, 0
        silent = (self._jobs & timeline.unreported_green) - history.reported
        if silent or self._unopened:
            for job in timeline.names_of(failed):
                unread += silent.intersection_cardinality(timeline.named(*job)) + self._unopened[job.workflow]
        return Rate(platform, len(failed), len(ran), unread)
