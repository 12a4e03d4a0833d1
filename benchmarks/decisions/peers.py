"""Other tools' rules, as we read them from their documentation or source. None of the tools was run."""

from collections import defaultdict

from benchmarks.decisions.simulation import Disable, Disabled
from benchmarks.decisions.world import DAY, HOUR, PLATFORMS, Failures, Job
from flakewarden.model.identity import TestId
from flakewarden.model.issues import State
from flakewarden.model.results import Result


class PyTorch:
    """Skips after 3 trunk jobs with a retry in 6 hours; one more, elsewhere, adds its platform.

    Closes after 150 passes and no failure in 7 days of rerun-disabled jobs, and 14 days without an update.
    """

    def __init__(self) -> None:
        self._retries: defaultdict[TestId, list[Job]] = defaultdict(list)
        self._repeats: defaultdict[TestId, list[tuple[int, Result]]] = defaultdict(list)
        self._platforms: dict[TestId, set[str]] = {}
        self._updated: dict[TestId, int] = {}

    def see(self, job: Job, results: Failures) -> None:
        for test, result in results.items():
            if job.rerun_disabled:
                self._repeats[test].append((job.ended, result))
            elif result.passes and job.run.on_trunk:
                recent = [it for it in self._retries[test] if it.ended > job.ended - 6 * HOUR] + [job]
                self._retries[test] = recent
                if len(recent) >= 3 or test in self._platforms:
                    self._platforms.setdefault(test, set()).update(it.platform for it in recent)
                    self._updated[test] = job.ended

    def decide(self, now: int) -> Disabled:
        for test in list(self._platforms):
            week = self._repeats[test] = [it for it in self._repeats[test] if it[0] > now - 7 * DAY]
            green = sum(it.passes for _, it in week) >= 150 and not any(it.failures for _, it in week)
            if green and now - self._updated[test] >= 14 * DAY:
                del self._platforms[test]
        return {test: Disable(State.SKIPPED, frozenset(names)) for test, names in self._platforms.items()}


class TrunkLike:
    """Mutes on a platform after a pass and a failure on one commit there, until 7 days go by without one."""

    def __init__(self) -> None:
        self._failed: dict[tuple[int, str], Failures] = {}
        self._flipped: dict[tuple[TestId, str], int] = {}

    def see(self, job: Job, results: Failures) -> None:
        if job.rerun_disabled or not (results or job.attempt > 1):
            return
        flipped = {test for test, result in results.items() if result.passes}
        if job.attempt == 1:
            self._failed[job.run.id, job.platform] = results
        else:
            flipped |= self._failed.get((job.run.id, job.platform), {}).keys() ^ results.keys()
        for test in flipped:
            self._flipped[test, job.platform] = job.ended

    def decide(self, now: int) -> Disabled:
        platforms = defaultdict(set)
        for (test, platform), time in self._flipped.items():
            if now - time < 7 * DAY:
                platforms[test].add(platform)
        return {test: Disable(State.MUTED, frozenset(names)) for test, names in platforms.items()}


class CodecovLike:
    """Mutes everywhere after any trunk failure, until 30 trunk passes in a row. Codecov only reports."""

    def __init__(self) -> None:
        self._jobs = 0
        self._failed_in: dict[TestId, int] = {}

    def see(self, job: Job, results: Failures) -> None:
        if job.run.on_trunk and not job.rerun_disabled:
            self._jobs += 1
            self._failed_in |= dict.fromkeys(results, self._jobs)

    def decide(self, now: int) -> Disabled:
        muted = Disable(State.MUTED, frozenset(PLATFORMS))
        return {test: muted for test, job in self._failed_in.items() if self._jobs - job < 30}
