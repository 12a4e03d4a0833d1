"""Which pass, in another job, shows that the code on which a test failed can pass."""

from collections.abc import Iterator
from functools import cached_property

from pyroaring import BitMap

from flakewarden.model.jobs import Conclusion
from flakewarden.rules.evidence import Evidence, History

# A mended breakage is a comeback too, but a sound test hardly ever has so many within the window.
ENOUGH_COMEBACKS = 7
_LATEST_FAILURES = 100  # of a job, among which comebacks are looked for


class Proofs:
    """For one test's `failures`, all among `jobs`."""

    def __init__(self, history: History, failures: BitMap, jobs: BitMap, evidence: Evidence) -> None:
        self._history, self._failures, self._jobs = history, failures, jobs
        self._timeline = timeline = evidence.timeline
        self._passed = history.passed & timeline.regular
        self._trunk_passes = (self._passed & evidence.believed & timeline.trunk) - timeline.queue
        self._pass_after: dict[int, int | None] = {}  # of the failures that have been looked at

    def rerun(self, position: int) -> int | None:
        """The job that passed it later on the same commit."""
        timeline = self._timeline
        if position not in timeline.repeated:
            return None
        job = timeline.jobs[position]
        for other in self._passes(timeline.in_lane_on(position, job.run.sha)):
            run_id, attempt = self._attempt(other)
            if run_id == job.run.id:
                if attempt > job.attempt:
                    return other
            # A pull request's runs test a merge commit, which moves with its base.
            elif position in timeline.trunk and other in timeline.trunk and other > position:
                return other
        return None

    def blip(self, position: int) -> int | None:
        """The job that passed it on the next commit."""
        return self._between_passes(position) or self._many_comebacks.get(position)

    def is_weak(self, position: int) -> bool:
        """Whether a blip may as well be a breakage that was mended."""
        return not (self._passed_elsewhere(position) and self._between_passes(position))

    @cached_property
    def comebacks(self) -> list[dict[int, int]]:
        """For each trunk job, the failures that it followed with a pass on a new commit, and those passes."""
        series = self._timeline.trunk_order.series(self._failures - self._passed)
        return [dict(self._comebacks_in(failures[-_LATEST_FAILURES:])) for failures in series]

    def _between_passes(self, position: int) -> int | None:
        if position not in self._pass_after:
            self._pass_after[position] = self._find_pass_after(position)
        return self._pass_after[position]

    def _find_pass_after(self, position: int) -> int | None:
        if position not in self._timeline.trunk or position in self._timeline.queue:
            return None
        around = self._timeline.trunk_order.neighbours(position)
        if not around or self._trunk_pass(position, around[0]) is None:
            return None
        after = self._trunk_pass(position, around[1])
        return after if after is not None and self._may_be_a_blip(position) else None

    def _may_be_a_blip(self, position: int) -> bool:
        return not (
            position in self._timeline.queue or self._was_repeated(position) or self._all_failed(position)
        )

    @cached_property
    def _many_comebacks(self) -> dict[int, int]:
        """A test that fails most of the time has few blips, so where it has enough comebacks those are."""
        if len(self._failures) < ENOUGH_COMEBACKS:
            return {}
        blips: dict[int, int] = {}
        for comebacks in self.comebacks:
            proved = {
                failure: passed
                for failure, passed in comebacks.items()
                if passed in self._trunk_passes and self._may_be_a_blip(failure)
            }
            if len(proved) >= ENOUGH_COMEBACKS:
                blips |= proved
        return blips

    def _comebacks_in(self, failures: BitMap) -> Iterator[tuple[int, int]]:
        timeline = self._timeline
        results = self._history.ran & self._jobs & timeline.trunk & timeline.in_lane(failures.max())
        for failure in failures - results[-1:]:
            following = results.next_set_bit(failure + 1)
            if following not in self._passed or self._history.results[failure].doubt:
                continue
            sha = timeline.jobs[following].run.sha
            is_new = sha != timeline.jobs[failure].run.sha
            if is_new and self._passes(timeline.in_lane_on(failure, sha)) and not self._was_repeated(failure):
                yield failure, following

    def _trunk_pass(self, position: int, sha: str) -> int | None:
        """A job of this one's lane that passed it on the trunk commit `sha`."""
        jobs = self._timeline.in_lane_on(position, sha)
        if not any(map(self._trunk_passes.__contains__, jobs)):
            return None
        return next((job for job in self._passes(jobs) if job in self._trunk_passes), None)

    def _passes(self, jobs: list[int]) -> list[int]:
        """Those of one lane's `jobs` that prove that the test can pass there."""
        timeline, history = self._timeline, self._history
        passes = [job for job in jobs if job in history.passed and job in timeline.attributed]
        if not passes or not any(map(history.failed.__contains__, jobs)):
            return passes
        # Jobs that share a name may differ in what the name hides: one's pass does not clear the other.
        failed = (job for job in jobs if job in history.failed)
        spoilt = {self._attempt(job) for job in failed if job not in passes or history.results[job].doubt}
        return [job for job in passes if self._attempt(job) not in spoilt]

    def _attempt(self, position: int) -> tuple[int, int]:
        job = self._timeline.jobs[position]
        return job.run.id, job.attempt

    def _was_repeated(self, position: int) -> bool:
        """Whether its job ran again on that commit, and failed it again."""
        timeline = self._timeline
        if position not in timeline.repeated:
            return False
        jobs = timeline.in_lane_on(position, timeline.jobs[position].run.sha)
        return (
            len({self._attempt(job) for job in jobs if job in self._failures and job in timeline.trunk}) > 1
        )

    def _all_failed(self, position: int) -> bool:
        """Whether several jobs ran its commit and none passed, as with a breakage that was reverted."""
        if self._passed_elsewhere(position):
            return False
        # With fail-fast, the first job to fail cancels the others.
        return any(
            job in self._history.failed or self._timeline.jobs[job].conclusion is Conclusion.CANCELLED
            for job in self._others_on_commit(position)
        )

    def _passed_elsewhere(self, position: int) -> bool:
        return self._others_on_commit(position).intersect(self._passed)

    def _others_on_commit(self, position: int) -> BitMap:
        timeline = self._timeline
        jobs = timeline.on_commit(timeline.jobs[position].run.sha) & timeline.trunk & timeline.regular
        jobs.discard(position)
        return jobs
