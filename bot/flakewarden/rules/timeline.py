"""Jobs in the order in which they ended. A set of jobs is a bitmap of positions in that order."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache, lru_cache
from itertools import pairwise, starmap
from typing import NamedTuple

from pyroaring import BitMap

from flakewarden.model.jobs import Job, Origin, Run
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.model.policy import Policy

_STRETCHES = 1000  # the latest; the marker remembers the longest of older gaps


def ending_order(job: Job) -> tuple[datetime, datetime, int, int, str, str]:
    """Total, and made only of facts, so that the order of reading changes no decision."""
    return job.ended_at, job.run.created_at, job.run.id, job.attempt, job.name, job.key


def longest_stretch(jobs: BitMap, between: BitMap) -> int:
    return max(starmap(jobs.range_cardinality, pairwise(between[-_STRETCHES:])), default=0)


class Lane(NamedTuple):
    """One job through many runs: what "that job" means in the rules. Its shards are one lane."""

    workflow: str
    name: str
    platforms: tuple[str, ...]
    rerun_disabled: bool

    @property
    def platform(self) -> str:
        """What a new disable names."""
        return self.platforms[0] if self.platforms else EVERYWHERE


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


class Timeline:
    """The jobs of one repository, indexed as the policy sees them."""

    def __init__(self, policy: Policy, jobs: Iterable[Job] = ()) -> None:
        self._policy = policy
        self._lane_of = cache(self._new_lane)
        self._origin_of = lru_cache(maxsize=64)(self._origin)
        self.jobs: list[Job] = []
        self.lanes: list[Lane] = []

        self.usable = BitMap()  # trusted, with a report, and no outage: nothing else is evidence
        self.trunk = BitMap()  # with the merge queue
        self.queue = BitMap()
        self.regular = BitMap()
        self.attributed = BitMap()
        self.crowded = BitMap()  # more than one test failed
        self.repeated = BitMap()  # its lane ran again on its commit
        self.by_platform: defaultdict[str, BitMap] = defaultdict(BitMap)  # by the first platform only

        self._on: defaultdict[str, BitMap] = defaultdict(BitMap)
        self._in_lane: defaultdict[Lane, BitMap] = defaultdict(BitMap)
        self._in_series: defaultdict[tuple[Lane, str], BitMap] = defaultdict(BitMap)
        self._on_commit: defaultdict[str, list[int]] = defaultdict(list)
        self._in_lane_on: defaultdict[tuple[Lane, str], list[int]] = defaultdict(list)
        self._commits: defaultdict[tuple[str, str, str], _Commits] = defaultdict(_Commits)
        self._trunk_order: defaultdict[tuple[Lane, str], list[int]] = defaultdict(list)
        self._run_order = array("I")
        self._since: dict[datetime, BitMap] = {}  # every disabled test asks about the same few moments
        # How long after its run's creation a job has ended. This ties the order of runs to that of jobs.
        self._least_lag = self._most_lag = timedelta(0)
        for job in jobs:
            self.add(job)

    def add(self, job: Job) -> int:
        """Append a job, in `ending_order`, and give its position."""
        position, reading, lane = len(self.jobs), job.reading, self.lane_of(job)
        self._since.clear()
        self.jobs.append(job)
        self.lanes.append(lane)
        origin = self._origin_of(job.run)
        if origin is Origin.UNTRUSTED:
            return position

        if reading and (lane.rerun_disabled or not reading.is_outage):
            self.usable.add(position)
        if reading and reading.failed > 1:
            self.crowded.add(position)
        if not lane.rerun_disabled:
            self.regular.add(position)
        if job.attributed:
            self.attributed.add(position)
        for platform in (*lane.platforms, EVERYWHERE):
            self._on[platform].add(position)
        self.by_platform[lane.platform].add(position)
        self._in_lane[lane].add(position)
        self._on_commit[job.run.sha].append(position)
        if earlier := self._in_lane_on[lane, job.run.sha]:
            self.repeated.update((earlier[-1], position))
        earlier.append(position)
        self._insert_by_run(self._run_order, position)
        lag = job.ended_at - job.run.created_at
        if not self._least_lag <= lag <= self._most_lag:
            self._least_lag, self._most_lag = min(self._least_lag, lag), max(self._most_lag, lag)
        if origin is not Origin.BRANCH:
            self._add_to_trunk(position, origin)
        return position

    def lane_of(self, job: Job) -> Lane:
        said = (job.reading.platforms, job.reading.rerun_disabled) if job.reading else ((), False)
        return self._lane_of(job.run.workflow, job.name, job.labels, *said)

    def on(self, platforms: Iterable[str]) -> BitMap:
        return BitMap.union(BitMap(), *(self._on[platform] for platform in platforms))

    def in_lane(self, position: int) -> BitMap:
        return self._in_lane[self.lanes[position]]

    def on_commit(self, sha: str) -> BitMap:
        return BitMap(self._on_commit[sha])

    def in_lane_on(self, position: int, sha: str) -> list[int]:
        """The jobs of a job's lane on one commit."""
        return self._in_lane_on.get((self.lanes[position], sha), [])

    def series(self, jobs: BitMap) -> Iterator[BitMap]:
        """The trunk jobs among `jobs`, by lane and branch, latest first."""
        rest = jobs & self.trunk & self.attributed
        while rest:
            part = rest & self._in_series[self._series_key(rest.max())]
            rest -= part
            yield part

    def started_since(self, moment: datetime) -> BitMap:
        """The jobs of runs first created at or after `moment`. A late re-run is not among them."""
        if moment not in self._since:
            order, certain = self._run_order, moment + self._most_lag
            first = bisect_left(order, moment, key=self._created_at)
            last = bisect_right(order, certain - self._least_lag, key=self._created_at)
            self._since[moment] = BitMap(order[first:last]) | (
                self.ended_after(certain) & self._on[EVERYWHERE]
            )
        return self._since[moment].copy()

    def ended_after(self, moment: datetime) -> BitMap:
        return BitMap(range(bisect_right(self.jobs, moment, key=lambda job: job.ended_at), len(self.jobs)))

    def ended_before(self, moment: datetime | None) -> BitMap:
        end = bisect_left(self.jobs, moment, key=lambda job: job.ended_at) if moment else len(self.jobs)
        return BitMap(range(end))

    def newest_first(self, jobs: BitMap) -> Iterator[int]:
        """Trusted `jobs`, by when their runs were created."""
        return self._walk(self._run_order, len(self._run_order), jobs)

    def trunk_results(
        self, position: int, among: BitMap | None = None, *, until_it: bool = False
    ) -> Iterator[int]:
        """The jobs of a trunk job's lane and branch, newest run first; with `until_it`, from itself back."""
        order = self._trunk_order[self._series_key(position)]
        end = bisect_right(order, self._run_key(position), key=self._run_key) if until_it else len(order)
        return self._walk(order, end, self.trunk if among is None else among)

    def neighbours(self, position: int) -> tuple[str, str] | None:
        """The nearest commits before and after a trunk job's own on which its lane ran."""
        lane, run = self.lanes[position], self.jobs[position].run
        return self._commits[lane.workflow, lane.name, run.branch].around(run.sha)

    def _add_to_trunk(self, position: int, origin: Origin) -> None:
        job, lane = self.jobs[position], self.lanes[position]
        self.trunk.add(position)
        if job.attributed:
            series = self._series_key(position)
            self._in_series[series].add(position)
            self._insert_by_run(self._trunk_order[series], position)
        if origin is Origin.QUEUE:
            self.queue.add(position)
        # A cancelled job never had a result; one whose report is lost had, and must stand between commits.
        elif not lane.rerun_disabled and (job.reading or job.lacks_report):
            self._commits[lane.workflow, lane.name, job.run.branch].add(job)

    def _walk(self, order: Sequence[int], end: int, jobs: BitMap) -> Iterator[int]:
        """`jobs` as `order[:end]` has them, last first. It looks only where they can be."""
        if not jobs:
            return iter(())
        oldest = self.jobs[jobs.min()].ended_at - self._most_lag
        newest = self.jobs[jobs.max()].ended_at - self._least_lag
        start = bisect_left(order, oldest, hi=end, key=self._created_at)
        end = bisect_right(order, newest, lo=start, hi=end, key=self._created_at)
        return filter(jobs.__contains__, map(order.__getitem__, reversed(range(start, end))))

    def _series_key(self, position: int) -> tuple[Lane, str]:
        return self.lanes[position], self.jobs[position].run.base

    def _created_at(self, position: int) -> datetime:
        return self.jobs[position].run.created_at

    def _run_key(self, position: int) -> tuple[datetime, int, int]:
        run = self.jobs[position].run
        return run.created_at, run.id, position

    def _insert_by_run(self, order: "list[int] | array[int]", position: int) -> None:
        if order and self._run_key(order[-1]) > self._run_key(position):
            insort(order, position, key=self._run_key)
        else:
            order.append(position)

    def _origin(self, run: Run) -> Origin:
        return run.origin(self._policy.jobs)

    def _new_lane(
        self, workflow: str, name: str, labels: Sequence[str], said: Sequence[str], rerun: bool
    ) -> Lane:
        jobs = self._policy.jobs
        platforms = self._policy.platforms.of_job(name, labels, said)
        return Lane(workflow, jobs.shard.sub("", name), platforms, rerun or jobs.is_rerun_disabled(name))
