"""Which of a test's failures are flakes, and whether it is broken."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import islice

from pyroaring import BitMap

from flakewarden.triage.evidence import Evidence, History
from flakewarden.triage.identity import TestId
from flakewarden.triage.jobs import Job
from flakewarden.triage.results import Result
from flakewarden.triage.timeline import Timeline

BROKEN_AFTER = 3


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


class Case:
    """What the jobs in `window` prove of one test."""

    def __init__(self, test: TestId, evidence: Evidence, window: BitMap) -> None:
        self.test = test
        self.history = evidence.histories[test]
        self._settled = evidence.settled
        self._timeline = timeline = evidence.timeline
        self._jobs = window & timeline.regular & timeline.sound
        self.failures = self.history.failed & self._jobs

    @cached_property
    def flakes(self) -> list[Flake]:
        return [flake for position in self.failures if (flake := self._flake(position))]

    @cached_property
    def broken_in(self) -> Job | None:
        return broken_in(self.history, self._jobs, self._timeline)

    def count(self, flakes: Iterable[Flake]) -> list[Flake]:
        """Those of `flakes` that are independent: one to an episode, and one to a branch other than trunk."""
        counted: dict[int | str, Flake] = {}
        for episode in self._episodes(flakes):
            best = max(episode, key=lambda flake: (flake.on_trunk, flake.weight))
            counted[best.position if best.on_trunk else best.job.run.branch] = best
        return sorted(counted.values(), key=lambda flake: flake.position)

    def _episodes(self, flakes: Iterable[Flake]) -> list[list[Flake]]:
        """Flakes in one run belong together, and so do failures with no pass between them."""
        episodes: list[list[Flake]] = []
        by_run: dict[int, list[Flake]] = {}
        last_in: dict[object, Flake] = {}
        passed = self.history.passed & self._timeline.regular
        for flake in flakes:
            lane = self._timeline.lanes[flake.position]
            episode = by_run.get(flake.job.run.id)
            for scope, passes in ((lane, passed & self._timeline.in_lane(flake.position)), (None, passed)):
                last = last_in.get(scope)
                if episode is None and last and not passes.range_cardinality(last.position, flake.position):
                    episode = by_run[last.job.run.id]
                last_in[scope] = flake
            if episode is None:
                episodes.append(episode := [])
            episode.append(flake)
            by_run[flake.job.run.id] = episode
        return episodes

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
            weight=0.5 if proof is Proof.BLIP and self._was_broken else 1.0,
        )

    def _proof(self, position: int) -> tuple[Proof, int] | None:
        if position in self.history.passed:
            return Proof.RETRY, position
        if position not in self._timeline.tied:
            return None
        if (later := next(self._reruns(position), None)) is not None:
            return Proof.RERUN, later
        if (after := self._blip(position)) is not None:
            return Proof.BLIP, after
        return None

    def _reruns(self, position: int) -> Iterator[int]:
        timeline = self._timeline
        job = timeline.jobs[position]
        for other in self._passes(timeline.on_commit(job.run.sha) & timeline.in_lane(position)):
            run, attempt = timeline.jobs[other].run, timeline.jobs[other].attempt
            if run.id == job.run.id:
                if attempt > job.attempt:
                    yield other
            # A pull request's runs test a merge commit, which moves with its base.
            elif position in timeline.trunk and other in timeline.trunk and other > position:
                yield other

    def _blip(self, position: int) -> int | None:
        timeline = self._timeline
        if position not in timeline.trunk or position in timeline.queue:
            return None
        around = timeline.neighbours(position)
        if not around or self._failed_everywhere(position):
            return None
        before, after = (self._passes(jobs & self._settled) for jobs in around)
        return after[0] if before and after else None

    def _passes(self, jobs: BitMap) -> list[int]:
        """Those of one lane's `jobs` that prove that the test can pass there."""
        timeline, history = self._timeline, self.history

        def attempt(position: int) -> tuple[int, int]:
            return timeline.jobs[position].run.id, timeline.jobs[position].attempt

        # Jobs that share a name may differ in what the name hides: one's pass does not clear the other.
        spoilt = {
            attempt(position)
            for position in jobs & history.failed
            if position not in history.passed or history.results[position].doubt
        }
        return [
            position for position in jobs & history.passed & timeline.tied if attempt(position) not in spoilt
        ]

    def _failed_everywhere(self, position: int) -> bool:
        """Whether its commit failed on all of several platforms, as a breakage that was reverted does."""
        timeline = self._timeline
        jobs = timeline.on_commit(timeline.jobs[position].run.sha) & timeline.trunk & timeline.regular
        failed = {timeline.lanes[job].platform for job in jobs & self.history.failed}
        return len(failed) > 1 and failed >= {
            timeline.lanes[job].platform for job in jobs & self.history.passed
        }

    @cached_property
    def _was_broken(self) -> bool:
        timeline, ran = self._timeline, self.history.ran & self._jobs
        failures = self.history.never_passed & self._jobs & timeline.trunk & timeline.tied
        return any(
            _all_failed(timeline.trunk_results(position, until_it=True), ran, failures)
            or (self._failed_everywhere(position) and next(self._reruns(position), None) is None)
            for position in failures
        )


def broken_in(history: History, jobs: BitMap, timeline: Timeline) -> Job | None:
    """The latest failure in a lane whose last trunk results among `jobs` are all failures."""
    ran, failures = history.ran & jobs, history.never_passed & jobs & timeline.trunk & timeline.tied
    latest = {(timeline.lanes[position], timeline.jobs[position].run.base): position for position in failures}
    for position in sorted(latest.values(), reverse=True):
        if _all_failed(timeline.trunk_results(position), ran, failures):
            return timeline.jobs[position]
    return None


def _all_failed(newest_first: Iterable[int], ran: BitMap, failures: BitMap) -> bool:
    last = list(islice((position for position in newest_first if position in ran), BROKEN_AFTER))
    return len(last) == BROKEN_AFTER and all(position in failures for position in last)
