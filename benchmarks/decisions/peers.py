"""Other tools' rules, as we read them from their documentation or source. None of the tools was run."""

from collections import defaultdict

from benchmarks.decisions.muting import Disable, Disabled
from benchmarks.decisions.simulation import Bot
from benchmarks.decisions.world import DAY, HOUR, Attempt, Job
from flakewarden.model.identity import TestId
from flakewarden.model.issues import State
from flakewarden.model.results import Result

_OUTAGE_TESTS = 10


class PyTorch(Bot):
    """Skips after 3 trunk jobs with a retry in 6 hours; one more, elsewhere, adds its platform.

    Closes after 150 passes and no failure in 7 days of rerun-disabled jobs, and 14 days without an update.
    """

    def __init__(self) -> None:
        self._retries: defaultdict[TestId, list[tuple[int, str]]] = defaultdict(list)  # when and where
        self._repeats: defaultdict[TestId, list[tuple[int, Result]]] = defaultdict(list)
        self._platforms: dict[TestId, set[str]] = {}
        self._updated: dict[TestId, int] = {}

    def see(self, attempt: Attempt) -> None:
        for job in attempt.jobs:
            for test, result in job.failures.items():
                if attempt.rerun_disabled:
                    self._repeats[test].append((attempt.ended, result))
                elif result.passes and attempt.run.on_trunk and not _is_outage(job):
                    self._note_retry(test, attempt.ended, job.platform)

    def _note_retry(self, test: TestId, now: int, platform: str) -> None:
        recent = [(time, where) for time, where in self._retries[test] if time > now - 6 * HOUR]
        self._retries[test] = recent = [*recent, (now, platform)]
        if len(recent) >= 3 or test in self._platforms:
            self._platforms.setdefault(test, set()).update(where for _, where in recent)
            self._updated[test] = now

    def decide(self, now: int) -> Disabled:
        for test in list(self._platforms):
            week = [result for time, result in self._repeats[test] if time > now - 7 * DAY]
            passes, failures = sum(result.passes for result in week), sum(result.failures for result in week)
            if passes >= 150 and not failures and now - self._updated[test] >= 14 * DAY:
                del self._platforms[test]
        return {test: Disable(State.SKIPPED, tuple(names)) for test, names in self._platforms.items()}


class TrunkLike(Bot):
    """Mutes on a platform from a pass and a failure on one trunk commit, until 7 days go by with none."""

    def __init__(self) -> None:
        self._failed: dict[tuple[int, str], set[TestId]] = {}  # by run and platform
        self._flipped: dict[tuple[TestId, str], int] = {}

    def see(self, attempt: Attempt) -> None:
        if attempt.rerun_disabled or not attempt.run.on_trunk:
            return
        for job in attempt.jobs:
            if _is_outage(job):
                continue
            flipped = {test for test, result in job.failures.items() if result.passes}
            if attempt.number == 1:
                self._failed[attempt.run.id, job.platform] = set(job.failures)
            elif before := self._failed.get((attempt.run.id, job.platform)):
                flipped |= before ^ job.failures.keys()
            for test in flipped:
                self._flipped[test, job.platform] = attempt.ended

    def decide(self, now: int) -> Disabled:
        platforms = defaultdict(list)
        for (test, platform), time in self._flipped.items():
            if now - time < 7 * DAY:
                platforms[test].append(platform)
        return {test: Disable(State.MUTED, tuple(names)) for test, names in platforms.items()}


def _is_outage(job: Job) -> bool:
    """Both rules are given this guard, so that neither loses for want of one."""
    return job.others + sum(not result.muted for result in job.failures.values()) >= _OUTAGE_TESTS
