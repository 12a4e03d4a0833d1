"""Which of a test's failures are flakes, and whether it is broken."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import groupby, islice

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Conclusion, Job
from flakewarden.model.results import Result
from flakewarden.rules.episodes import find_bursts, find_episodes
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.timeline import Timeline, longest_stretch

BROKEN_AFTER = 3
# A test is erratic in a job if it had `SPELLS` spells of failure within its last `SPELLS_WITHIN` commits.
SPELLS, SPELLS_WITHIN = 7, 50


class Proof(StrEnum):
    RETRY = "retry"
    RERUN = "re-run"
    BLIP = "blip"


@dataclass(frozen=True, slots=True)
class Flake:
    position: int
    job: Job
    result: Result
    platform: str
    on_trunk: bool
    proof: Proof
    passed_in: Job  # the job that proves it
    weight: float = 1.0


class Failures:
    """What the jobs in `window` prove of one test.

    A muted test may fail thousands of times: with `latest`, `flakes` looks at so many on each platform.
    """

    def __init__(self, test: TestId, evidence: Evidence, window: BitMap, *, latest: int = 0) -> None:
        self.test, self._latest = test, latest
        self.history = evidence.histories[test]
        self._believed = evidence.believed
        self._timeline = timeline = evidence.timeline
        self._jobs = window & timeline.regular & timeline.usable
        self.positions = self.history.failed & self._jobs  # of the jobs in which it failed
        self._passed = self.history.passed & timeline.regular
        self._trunk_passes = (self._passed & evidence.believed & timeline.trunk) - timeline.queue

    @cached_property
    def flakes(self) -> list[Flake]:
        latest = ((self.positions & jobs)[-self._latest :] for jobs in self._timeline.by_platform.values())
        return self.flakes_in(BitMap.union(BitMap(), *latest))

    def flakes_in(self, jobs: BitMap) -> list[Flake]:
        timeline = self._timeline
        failures = self.positions & jobs
        provable = (failures & self._passed) | (failures & timeline.repeated) | (failures & timeline.trunk)
        return [flake for position in provable if (flake := self._flake(position))]

    @cached_property
    def broken_in(self) -> Job | None:
        last = next(broken_jobs(self.history, self._jobs, self._timeline), None)
        return None if last is None else self._timeline.jobs[last]

    @cached_property
    def bursts(self) -> dict[int, int]:
        return find_bursts(self.positions, self._passed & self._jobs, self._timeline)

    def count(self, flakes: Iterable[Flake]) -> list[Flake]:
        """Those of `flakes` that are independent: one to an episode, a commit's blips, and a branch."""
        by_job = {flake.position: flake for flake in flakes}
        counted: dict[int | str, Flake] = {}
        for episode in find_episodes(by_job, self._passed, self.bursts, self._timeline) if by_job else ():
            best = max((by_job[job] for job in episode), key=lambda flake: (flake.on_trunk, flake.weight))
            run = best.job.run
            own = best.position if best.on_trunk else run.branch
            counted[run.sha if best.proof is Proof.BLIP else own] = best
        return sorted(counted.values(), key=lambda flake: flake.position)

    def longest_gap(self, flakes: Sequence[Flake]) -> int:
        """Its most passes between two failures since the first of `flakes`, in the jobs that had them."""
        jobs = self._jobs & BitMap.union(*(self._timeline.in_lane(flake.position) for flake in flakes))
        jobs.remove_range(0, flakes[0].position)
        return longest_stretch(self.history.clean & jobs, between=self.positions & jobs)

    def _flake(self, position: int) -> Flake | None:
        timeline, result = self._timeline, self.history.results[position]
        if result.doubt or not (found := self._proof(position)):
            return None
        proof, passed_at = found
        return Flake(
            position,
            timeline.jobs[position],
            result,
            platform=timeline.lanes[position].platform,
            on_trunk=position in timeline.trunk,
            proof=proof,
            passed_in=timeline.jobs[passed_at],
            weight=0.5 if proof is Proof.BLIP and position not in self._spells and self._was_broken else 1.0,
        )

    def _proof(self, position: int) -> tuple[Proof, int] | None:
        if position in self.history.passed:
            return Proof.RETRY, position
        if position not in self._timeline.attributed:
            return None
        if (later := self._rerun(position)) is not None:
            return Proof.RERUN, later
        if (after := self._spells.get(position) or self._blip(position)) is not None:
            return Proof.BLIP, after
        return None

    def _rerun(self, position: int) -> int | None:
        timeline = self._timeline
        if position not in timeline.repeated:
            return None
        job = timeline.jobs[position]
        for other in self._passes(timeline.in_lane_on(position, job.run.sha)):
            run, attempt = timeline.jobs[other].run, timeline.jobs[other].attempt
            if run.id == job.run.id:
                if attempt > job.attempt:
                    return other
            # A pull request's runs test a merge commit, which moves with its base.
            elif position in timeline.trunk and other in timeline.trunk and other > position:
                return other
        return None

    def _blip(self, position: int) -> int | None:
        timeline = self._timeline
        if position not in timeline.trunk or position in timeline.queue:
            return None
        around = timeline.trunk_order.neighbours(position)
        if not around or self._trunk_pass(position, around[0]) is None:
            return None
        after = self._trunk_pass(position, around[1])
        return None if after is None or self._failed_everywhere(position) else after

    @cached_property
    def _spells(self) -> dict[int, int]:
        """Where it is erratic, one failure of each spell, with the pass that ended the spell."""
        found: dict[int, int] = {}
        failures = self.positions - self._passed - self._timeline.queue
        for series in self._timeline.trunk_order.series(failures) if len(failures) >= SPELLS else ():
            if len(series) >= SPELLS and len(spells := dict(self._spells_in(series))) >= SPELLS:
                found |= spells
        return found

    def _spells_in(self, failures: BitMap) -> Iterator[tuple[int, int]]:
        """A spell is failing commits between two passing ones, unless all of them failed everywhere."""
        timeline = self._timeline
        ran = (self.history.ran & self._believed & self._jobs) - timeline.queue
        commits = groupby(
            timeline.trunk_order.results(failures.max(), ran), key=lambda it: timeline.jobs[it].run.sha
        )
        after, spell = None, list[int]()
        for sha, jobs in islice(commits, SPELLS_WITHIN):
            newest = next(jobs)
            if (passed := self._trunk_pass(newest, sha)) is None:
                spell += [it for it in (newest, *jobs) if it in failures]
                continue
            local = next((it for it in reversed(spell) if not self._failed_everywhere(it)), None)
            if after is not None and local is not None:
                yield local, after
            after, spell = passed, []

    def _trunk_pass(self, position: int, sha: str) -> int | None:
        """A job of this one's lane that passed it on the trunk commit `sha`."""
        jobs = self._timeline.in_lane_on(position, sha)
        if not any(map(self._trunk_passes.__contains__, jobs)):
            return None
        return next((job for job in self._passes(jobs) if job in self._trunk_passes), None)

    def _passes(self, jobs: list[int]) -> list[int]:
        """Those of one lane's `jobs` that prove that the test can pass there."""
        timeline, history = self._timeline, self.history
        passes = [
            position for position in jobs if position in history.passed and position in timeline.attributed
        ]
        for position in jobs if passes else ():
            # Jobs that share a name may differ in what the name hides: one's pass does not clear the other.
            if position in history.failed and (position not in passes or history.results[position].doubt):
                attempt = timeline.jobs[position].run.id, timeline.jobs[position].attempt
                passes = [
                    it for it in passes if (timeline.jobs[it].run.id, timeline.jobs[it].attempt) != attempt
                ]
        return passes

    def _failed_everywhere(self, position: int) -> bool:
        """Whether its commit failed on all of several platforms, as a breakage that was reverted does."""
        timeline, lanes = self._timeline, self._timeline.lanes
        jobs = timeline.on_commit(timeline.jobs[position].run.sha) & timeline.trunk & timeline.regular
        failed = {lanes[job].platform for job in jobs & self.history.failed}
        # With fail-fast, the first platform to fail cancels the others.
        cancelled = {
            lanes[job].platform for job in jobs if timeline.jobs[job].conclusion is Conclusion.CANCELLED
        }
        passed = {lanes[job].platform for job in jobs & self.history.passed}
        return len(failed | cancelled) > 1 and passed <= failed

    @cached_property
    def _was_broken(self) -> bool:
        timeline, ran = self._timeline, self.history.ran & self._jobs
        failures = (self.positions - self._passed) & timeline.trunk & timeline.attributed
        for series in timeline.trunk_order.series(failures):
            results = (
                timeline.trunk_order.results(series.max(), ran) if len(series) >= BROKEN_AFTER else iter(())
            )
            if any(
                failed and _all_failed(it, series) for failed, it in groupby(results, series.__contains__)
            ):
                return True
        return any(self._failed_everywhere(it) and self._rerun(it) is None for it in failures)


def broken_jobs(history: History, jobs: BitMap, timeline: Timeline) -> Iterator[int]:
    """The last failure in each lane whose last trunk results among `jobs` all failed, latest first."""
    ran = history.ran & jobs
    for failures in timeline.trunk_order.series(history.never_passed & jobs):
        last = failures.max()
        if len(failures) >= BROKEN_AFTER and _all_failed(timeline.trunk_order.results(last, ran), failures):
            yield last


def _all_failed(newest_first: Iterable[int], failures: BitMap) -> bool:
    return sum(position in failures for position in islice(newest_first, BROKEN_AFTER)) == BROKEN_AFTER
