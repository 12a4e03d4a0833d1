"""What came before and after a job on trunk. A series is the jobs of one lane on one trunk branch."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pyroaring import BitMap

from flakewarden.model.jobs import Job, Origin
from flakewarden.rules.lanes import Lane
from flakewarden.rules.run_order import RunOrder


@dataclass
class _Commits:
    """The trunk commits on which a job ran, oldest first."""

    first_run: dict[str, tuple[datetime, int]] = field(default_factory=dict)
    order: list[str] = field(default_factory=list)

    def add(self, job: Job) -> None:
        sha, key = job.run.sha, (job.run.created_at, job.run.id)
        if sha in self.first_run:
            if self.first_run[sha] <= key:
                return
            self.order.remove(sha)
        self.first_run[sha] = key
        insort(self.order, sha, key=self.first_run.__getitem__)

    def around(self, sha: str) -> tuple[str, str] | None:
        index = bisect_left(self.order, self.first_run[sha], key=self.first_run.__getitem__)
        return (self.order[index - 1], self.order[index + 1]) if 0 < index < len(self.order) - 1 else None


class TrunkOrder:
    """The trunk jobs among a timeline's `jobs`, as positions."""

    def __init__(self, jobs: Sequence[Job], lanes: Sequence[Lane]) -> None:
        self._jobs, self._lanes = jobs, lanes
        self._in_any_series = BitMap()
        self._in_series: defaultdict[tuple[Lane, str], BitMap] = defaultdict(BitMap)
        self._by_run: defaultdict[tuple[Lane, str], RunOrder] = defaultdict(lambda: RunOrder(jobs))
        self._commits: defaultdict[tuple[str, str, str], _Commits] = defaultdict(_Commits)

    def add(self, position: int, origin: Origin) -> None:
        job, lane = self._jobs[position], self._lanes[position]
        if job.attributed:
            series = self._series_of(position)
            self._in_any_series.add(position)
            self._in_series[series].add(position)
            self._by_run[series].add(position)
        if origin is Origin.QUEUE or lane.rerun_disabled:
            return
        # A cancelled job never had a result; one whose report is lost had, and must stand between commits.
        if job.reading or job.lacks_report:
            self._commits[lane.workflow, lane.name, job.run.branch].add(job)

    def series(self, jobs: BitMap) -> Iterator[BitMap]:
        """The trunk jobs among `jobs`, a series at a time, latest first."""
        rest = jobs & self._in_any_series
        while rest:
            part = rest & self._in_series[self._series_of(rest.max())]
            rest -= part
            yield part

    def results(self, position: int, among: BitMap) -> Iterator[int]:
        """Those of `among` that are in a job's series, newest run first."""
        return self._by_run[self._series_of(position)].newest_first(among)

    def results_back_from(self, position: int, among: BitMap) -> Iterator[int]:
        """As `results`, less those of later runs."""
        return self._by_run[self._series_of(position)].newest_first(among, back_from=position)

    def neighbours(self, position: int) -> tuple[str, str] | None:
        """The nearest commits before and after a job's own on which its lane ran."""
        lane, run = self._lanes[position], self._jobs[position].run
        return self._commits[lane.workflow, lane.name, run.branch].around(run.sha)

    def _series_of(self, position: int) -> tuple[Lane, str]:
        return self._lanes[position], self._jobs[position].run.base
