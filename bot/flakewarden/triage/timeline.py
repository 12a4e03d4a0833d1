"""Jobs in the order in which they ended. A set of jobs is a bitmap of positions in that order."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from pyroaring import BitMap

from flakewarden.triage.jobs import Job, Origin
from flakewarden.triage.platforms import EVERYWHERE
from flakewarden.triage.policy import Policy


def ending_order(job: Job) -> tuple[datetime, datetime, int, int, str, str]:
    """Total, and made only of facts, so that the order of reading changes no decision."""
    return job.ended_at, job.run.created_at, job.run.id, job.attempt, job.name, job.key


@dataclass(frozen=True, slots=True)
class Lane:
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
        self.jobs: list[Job] = []
        self.lanes: list[Lane] = []

        self.sound = BitMap()  # trusted, with a report, and no outage: nothing else is evidence
        self.trunk = BitMap()  # with the merge queue
        self.queue = BitMap()
        self.regular = BitMap()
        self.tied = BitMap()
        self.by_platform: defaultdict[str, BitMap] = defaultdict(BitMap)  # by the first platform only

        self._on: defaultdict[str, BitMap] = defaultdict(BitMap)
        self._in_lane: defaultdict[Lane, BitMap] = defaultdict(BitMap)
        self._on_commit: defaultdict[str, list[int]] = defaultdict(list)
        self._commits: defaultdict[tuple[str, str, str], _Commits] = defaultdict(_Commits)
        self._trunk_order: defaultdict[tuple[Lane, str], list[int]] = defaultdict(list)
        self._run_order = array("I")
        for job in jobs:
            self.add(job)

    def add(self, job: Job) -> int:
        """Append a job, in `ending_order`, and give its position."""
        position, reading = len(self.jobs), job.reading
        said = (reading.platforms, reading.rerun_disabled) if reading else ((), False)
        lane = self._lane_of(job.run.workflow, job.name, job.labels, *said)
        self.jobs.append(job)
        self.lanes.append(lane)
        origin = job.run.origin(self._policy.jobs)
        if origin is Origin.UNTRUSTED:
            return position

        for jobs, member in (
            (self.sound, reading and (lane.rerun_disabled or not reading.is_outage)),
            (self.trunk, origin is not Origin.BRANCH),
            (self.queue, origin is Origin.QUEUE),
            (self.regular, not lane.rerun_disabled),
            (self.tied, job.tied),
        ):
            if member:
                jobs.add(position)
        for platform in (*lane.platforms, EVERYWHERE):
            self._on[platform].add(position)
        self.by_platform[lane.platform].add(position)
        self._in_lane[lane].add(position)
        self._on_commit[job.run.sha].append(position)
        self._insert_by_run(self._run_order, position)
        if origin is not Origin.BRANCH and job.tied:
            self._insert_by_run(self._trunk_order[lane, job.run.base], position)
        # A cancelled job never had a result; one whose report is lost had, and must stand between commits.
        if origin is Origin.TRUNK and not lane.rerun_disabled and (reading or job.conclusion != "cancelled"):
            self._commits[lane.workflow, lane.name, job.run.branch].add(job)
        return position

    def on(self, platforms: Iterable[str]) -> BitMap:
        return BitMap.union(BitMap(), *(self._on[platform] for platform in platforms))

    def in_lane(self, position: int) -> BitMap:
        return self._in_lane[self.lanes[position]]

    def on_commit(self, sha: str) -> BitMap:
        return BitMap(self._on_commit[sha])

    def started_since(self, moment: datetime) -> BitMap:
        """The jobs of runs first created at or after `moment`. A late re-run is not among them."""
        index = bisect_left(self._run_order, moment, key=lambda position: self.jobs[position].run.created_at)
        return BitMap(self._run_order[index:])

    def ended_after(self, moment: datetime) -> BitMap:
        return BitMap(range(bisect_right(self.jobs, moment, key=lambda job: job.ended_at), len(self.jobs)))

    def ended_before(self, moment: datetime | None) -> BitMap:
        end = bisect_left(self.jobs, moment, key=lambda job: job.ended_at) if moment else len(self.jobs)
        return BitMap(range(end))

    def trunk_results(self, position: int, *, until_it: bool = False) -> Iterator[int]:
        """The jobs of a trunk job's lane and branch, newest run first; with `until_it`, from itself back."""
        order = self._trunk_order[self.lanes[position], self.jobs[position].run.base]
        end = bisect_right(order, self._run_key(position), key=self._run_key) if until_it else len(order)
        return (order[index] for index in reversed(range(end)))

    def neighbours(self, position: int) -> tuple[BitMap, BitMap] | None:
        """A trunk job's lane on the nearest commits before and after its own."""
        lane, run = self.lanes[position], self.jobs[position].run
        shas = self._commits[lane.workflow, lane.name, run.branch].around(run.sha)
        if shas is None:
            return None
        before, after = (
            (self.on_commit(sha) & self._in_lane[lane] & self.trunk) - self.queue for sha in shas
        )
        return before, after

    def _run_key(self, position: int) -> tuple[datetime, int, int]:
        run = self.jobs[position].run
        return run.created_at, run.id, position

    def _insert_by_run(self, order: "list[int] | array[int]", position: int) -> None:
        if order and self._run_key(order[-1]) > self._run_key(position):
            insort(order, position, key=self._run_key)
        else:
            order.append(position)

    def _new_lane(
        self, workflow: str, name: str, labels: Sequence[str], said: Sequence[str], rerun: bool
    ) -> Lane:
        jobs = self._policy.jobs
        platforms = self._policy.platforms.of_job(name, labels, said)
        return Lane(workflow, jobs.shard.sub("", name), platforms, rerun or jobs.is_rerun_disabled(name))
