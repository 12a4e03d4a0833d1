"""Jobs in the order in which they ended. A set of jobs is a bitmap of positions in that order."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from heapq import merge
from itertools import groupby, pairwise, starmap

from pyroaring import BitMap

from flakewarden.model.issues import LONG_AGO, JobName
from flakewarden.model.jobs import Conclusion, Job, Origin, Run
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.model.policy import Policy
from flakewarden.rules.lanes import Lane, LaneFinder, matrix_of
from flakewarden.rules.run_order import RunOrder
from flakewarden.rules.trunk_order import TrunkOrder

_STRETCHES = 1000  # the latest; the marker remembers the longest of older gaps


def ending_order(job: Job) -> tuple[datetime, datetime, int, int, str, str]:
    """Total, and made only of facts, so that the order of reading changes no decision."""
    return job.ended_at, job.run.created_at, job.run.id, job.attempt, job.name, job.key


def union(sets: Iterable[BitMap]) -> BitMap:
    return BitMap.union(BitMap(), *sets)


def longest_stretch(jobs: BitMap, between: BitMap) -> int:
    return max(starmap(jobs.range_cardinality, pairwise(between[-_STRETCHES:])), default=0)


class Timeline:
    """The jobs of one repository, indexed as the policy sees them."""

    def __init__(self, policy: Policy, jobs: Iterable[Job] = ()) -> None:
        self._policy = policy
        self.lane_of = LaneFinder(policy).lane_of
        self._origin_of = lru_cache(maxsize=64)(self._origin)
        self.jobs: list[Job] = []
        self.lanes: list[Lane] = []
        self.run_order = RunOrder(self.jobs)  # of the trusted ones
        self.trunk_order = TrunkOrder(self.jobs, self.lanes)
        self.unopened: list[Run] = []  # green and trusted, with no job here: newest first

        self.usable = BitMap()  # trusted, with a report, and no outage: nothing else is evidence
        self.trunk = BitMap()  # with the merge queue
        self.queue = BitMap()
        self.regular = BitMap()
        self.attributed = BitMap()
        self.incomplete = BitMap()  # its run crashed or stopped early, or its reports are damaged
        self.unreported_green = BitMap()  # it passed, and at most a log says which tests did
        self.unreported = BitMap()  # it has no whole report
        self.concluded = BitMap()  # it was not cancelled
        self.crowded = BitMap()  # more than one test failed
        self.repeated = BitMap()  # its lane ran again on its commit
        self.by_platform: defaultdict[str, BitMap] = defaultdict(BitMap)  # by the first platform only
        self.matrices: defaultdict[tuple[str, str], set[JobName]] = defaultdict(set)  # the legs of each

        self._named: defaultdict[tuple[str, str], BitMap] = defaultdict(BitMap)
        self._on: defaultdict[str, BitMap] = defaultdict(BitMap)
        self._in_lane: defaultdict[Lane, BitMap] = defaultdict(BitMap)
        self._on_branch: defaultdict[str, BitMap] = defaultdict(BitMap)
        self._on_commit: defaultdict[str, list[int]] = defaultdict(list)
        self._in_lane_on: defaultdict[tuple[Lane, str], list[int]] = defaultdict(list)
        self._since: dict[datetime, BitMap] = {}  # every disabled test asks about the same few moments
        for job in jobs:
            self.add(job)

    def add(self, job: Job) -> int:
        """Append a job, in `ending_order`, and give its position."""
        position, lane = len(self.jobs), self.lane_of(job)
        self._since.clear()
        self.jobs.append(job)
        self.lanes.append(lane)
        origin = self._origin_of(job.run)
        if origin is Origin.UNTRUSTED:
            return position

        self._classify(position, job, lane)
        self._index(position, job, lane)
        self.run_order.add(position)
        if origin is not Origin.BRANCH:
            self.trunk.add(position)
            self.trunk_order.add(position, origin)
            if origin is Origin.QUEUE:
                self.queue.add(position)
        return position

    def runs(self) -> Iterator[Run]:
        """The trusted ones, newest first."""
        positions = self.run_order.newest_first(self._on[EVERYWHERE])
        opened = (run for run, _ in groupby(self.jobs[position].run for position in positions))
        return merge(opened, self.unopened, key=lambda run: run.created_at, reverse=True)

    def on(self, platforms: Iterable[str]) -> BitMap:
        return union(self._on[platform] for platform in platforms)

    def in_lane(self, position: int) -> BitMap:
        return self._in_lane[self.lanes[position]]

    def lanes_of(self, jobs: BitMap) -> dict[Lane, BitMap]:
        """The lanes that hold some of `jobs`, each with all its jobs."""
        lanes, rest = {}, jobs & self._on[EVERYWHERE]
        while rest:
            lane = self.lanes[rest.min()]
            lanes[lane] = self._in_lane[lane]
            rest -= lanes[lane]
        return lanes

    def names_of(self, jobs: BitMap) -> set[JobName]:
        return {lane.job for lane in self.lanes_of(jobs)}

    def named(self, workflow: str, name: str) -> BitMap:
        """One job through many runs, whatever its reports said of their platform."""
        return BitMap(self._named.get((workflow, name), ()))

    def on_branch(self, base: str) -> BitMap:
        """With the merge queue that feeds it."""
        return self._on_branch[base]

    def on_commit(self, sha: str) -> BitMap:
        return BitMap(self._on_commit[sha])

    def in_lane_on(self, position: int, sha: str) -> list[int]:
        """The jobs of a job's lane on one commit."""
        return self._in_lane_on.get((self.lanes[position], sha), [])

    def started_since(self, moment: datetime) -> BitMap:
        """The jobs of runs first created at or after `moment`. A late re-run is not among them."""
        if moment not in self._since:
            # The run of a job that ended this late cannot be older, so only the others need be looked up.
            late = moment + self.run_order.most_lag
            ended_late = self.ended_after(late) & self._on[EVERYWHERE]
            others = self.run_order.created_between(moment, late - self.run_order.least_lag)
            self._since[moment] = ended_late | others
        return self._since[moment].copy()

    def ended_after(self, moment: datetime) -> BitMap:
        return BitMap(range(bisect_right(self.jobs, moment, key=lambda job: job.ended_at), len(self.jobs)))

    def ended_before(self, moment: datetime | None) -> BitMap:
        end = bisect_left(self.jobs, moment, key=lambda job: job.ended_at) if moment else len(self.jobs)
        return BitMap(range(end))

    def last_end(self, jobs: BitMap) -> datetime:
        return self.jobs[jobs.max()].ended_at if jobs else LONG_AGO

    def _classify(self, position: int, job: Job, lane: Lane) -> None:
        reading = job.reading
        if reading and (lane.rerun_disabled or not reading.is_outage):
            self.usable.add(position)
        if reading and reading.failed > 1:
            self.crowded.add(position)
        if reading and reading.incomplete:
            self.incomplete.add(position)
        if job.conclusion is Conclusion.SUCCESS and not job.has_report:
            self.unreported_green.add(position)
        if not job.has_report or position in self.incomplete:
            self.unreported.add(position)
        if job.conclusion is not Conclusion.CANCELLED:
            self.concluded.add(position)
        if not lane.rerun_disabled:
            self.regular.add(position)
        if job.attributed:
            self.attributed.add(position)

    def _index(self, position: int, job: Job, lane: Lane) -> None:
        for platform in (*lane.platforms, EVERYWHERE):
            self._on[platform].add(position)
        self.by_platform[lane.platform].add(position)
        self._in_lane[lane].add(position)
        if (lane.workflow, lane.name) not in self._named:
            self.matrices[lane.workflow, matrix_of(lane.name, self._policy)].add(lane.job)
        self._named[lane.workflow, lane.name].add(position)
        self._on_branch[job.run.base].add(position)
        self._on_commit[job.run.sha].append(position)
        if earlier := self._in_lane_on[lane, job.run.sha]:
            self.repeated.update((earlier[-1], position))
        earlier.append(position)

    def _origin(self, run: Run) -> Origin:
        return run.origin(self._policy.jobs)
