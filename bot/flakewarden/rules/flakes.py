"""Which of a test's failures are flakes, and whether it is broken."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import islice

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job
from flakewarden.model.results import Result
from flakewarden.rules.episodes import find_episodes, find_outages
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.proofs import Proofs
from flakewarden.rules.timeline import longest_stretch, union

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
    is_weak: bool = False  # a blip that may as well be a breakage that was mended

    @property
    def tries(self) -> str:
        """Empty unless its job tried it more than once."""
        total = self.result.failures + self.result.passes
        return f"{self.result.failures} of {total} tries failed" if total > 1 else ""


class Failures:
    """What the jobs in `window` prove of one test.

    A muted test may fail thousands of times: with `latest`, `flakes` looks at so many on each platform.
    """

    def __init__(self, test: TestId, evidence: Evidence, window: BitMap, *, latest: int = 0) -> None:
        self.test, self._latest = test, latest
        self.history = evidence.histories[test]
        self._evidence = evidence
        self._timeline = timeline = evidence.timeline
        self._jobs = window & timeline.regular & timeline.usable
        self.positions = self.history.failed & self._jobs  # of the jobs in which it failed
        self._own = self.positions - evidence.failed_with_its_suite(test)
        self._passed = self.history.passed & timeline.regular
        self.proofs = Proofs(self.history, self._own, self._jobs, evidence)
        self._found: dict[int, Flake | None] = {}  # for the failures that have been looked at

    @cached_property
    def flakes(self) -> list[Flake]:
        latest = ((self.positions & jobs)[-self._latest :] for jobs in self._timeline.by_platform.values())
        return self.flakes_in(union(latest))

    def flakes_in(self, jobs: BitMap) -> list[Flake]:
        timeline = self._timeline
        failures = self._own & jobs
        provable = (failures & self._passed) | (failures & timeline.repeated) | (failures & timeline.trunk)
        for position in provable:
            if position not in self._found:
                self._found[position] = self._flake(position)
        return [flake for position in provable if (flake := self._found[position])]

    @cached_property
    def independent_flakes(self) -> list[Flake]:
        return self.independent(self.flakes)

    @cached_property
    def broken_in(self) -> Job | None:
        last = next(broken_jobs(self.history, self._jobs, self._evidence), None)
        return None if last is None else self._timeline.jobs[last]

    @cached_property
    def outages(self) -> dict[int, int]:
        return find_outages(self.test, self.positions, self._passed & self._jobs, self._evidence)

    def independent(self, flakes: Sequence[Flake]) -> list[Flake]:
        """Those of `flakes` that count: one for each episode, each commit's blips and each branch."""
        if len(flakes) < 2:
            return list(flakes)
        by_job = {flake.position: flake for flake in _without_odd_blips(flakes)}
        counted: dict[int | str, Flake] = {}
        for episode in find_episodes(by_job, self._passed, self.outages, self._timeline):
            best = max(
                (by_job[job] for job in episode), key=lambda flake: (flake.on_trunk, not flake.is_weak)
            )
            counted[self._source_of(best)] = best
        return sorted(counted.values(), key=lambda flake: flake.position)

    def longest_gap(self, flakes: Sequence[Flake]) -> int:
        """Its most passes between two failures since the first of `flakes`, in the jobs that had them."""
        jobs = self._jobs & union(self._timeline.in_lane(flake.position) for flake in flakes)
        jobs.remove_range(0, flakes[0].position)
        return longest_stretch(self.history.clean & jobs, between=self.positions & jobs)

    def _source_of(self, flake: Flake) -> int | str:
        """All flakes of one commit's blips, one branch or one queued pull request may be one bug."""
        run = flake.job.run
        if flake.proof is Proof.BLIP:
            return run.sha
        if flake.position in self._timeline.queue:
            return run.branch.rpartition("-")[0]  # it ends in the base's commit, which moves
        return flake.position if flake.on_trunk else run.branch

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
            is_weak=proof is Proof.BLIP and self.proofs.is_weak(position),
        )

    def _proof(self, position: int) -> tuple[Proof, int] | None:
        if position in self.history.passed:
            return Proof.RETRY, position
        if position not in self._timeline.attributed:
            return None
        if (later := self.proofs.rerun(position)) is not None:
            return Proof.RERUN, later
        if (after := self.proofs.blip(position)) is not None:
            return Proof.BLIP, after
        return None


def _without_odd_blips(flakes: Sequence[Flake]) -> list[Flake]:
    """A flake fails in the same way again and again, where each breakage has an error of its own."""
    [(usual, _)] = Counter(flake.result.shape for flake in reversed(flakes)).most_common(1)
    return [flake for flake in flakes if flake.proof is not Proof.BLIP or flake.result.shape == usual]


def broken_jobs(history: History, jobs: BitMap, evidence: Evidence) -> Iterator[int]:
    """The last failure in each lane whose last trunk results among `jobs` all failed, latest first."""
    timeline = evidence.timeline
    order, ran = timeline.trunk_order, history.ran & jobs
    for failures in order.series(history.never_passed & jobs):
        if len(failures) < BROKEN_AFTER:
            continue
        # A green log seldom names the test. That proves no pass, but it does end a row of failures.
        results = ran if timeline.jobs[failures.max()].has_report else ran | timeline.unreported_green
        latest = BitMap(islice(order.results(failures.max(), results), BROKEN_AFTER))
        if latest <= failures and not _has_moved_on(latest, ran, evidence):
            yield failures.max()


def _has_moved_on(failures: BitMap, ran: BitMap, evidence: Evidence) -> bool:
    """Whether their job no longer runs the test: it has missed as many commits as they took."""
    timeline = evidence.timeline
    on_trunk = (ran & timeline.trunk & timeline.regular) - timeline.queue

    def commits(jobs: BitMap) -> set[str]:
        return {timeline.jobs[job].run.sha for job in jobs}

    during = commits(on_trunk & BitMap(range(failures.min(), failures.max() + 1)))
    since = timeline.started_since(timeline.jobs[failures.max()].ended_at) & evidence.believed
    missed = commits(on_trunk & since) - during
    return len(missed) >= max(len(during), BROKEN_AFTER)
