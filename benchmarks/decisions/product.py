"""The product's own `decide`, given what a sync would give it, with its actions applied to a list."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache

from pyroaring import BitMap

from benchmarks.decisions import world
from benchmarks.decisions.simulation import Disable, Disabled
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue, State
from flakewarden.model.jobs import Job, Reading, Run, Trigger
from flakewarden.model.policy import Policy
from flakewarden.rules.decide import counts_from, decide
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.timeline import Timeline
from flakewarden.rules.verdicts import Decision

_START = datetime(2026, 1, 1, tzinfo=UTC)
_reading = cache(Reading)


class Repository:
    """The database and the issues, in memory."""

    def __init__(self, policy: Policy, tests: Iterable[TestId], test_count: int) -> None:
        self.timeline = Timeline(policy)
        self.histories = {test: History() for test in tests}
        self.issues: dict[int, Issue] = {}
        self._policy, self._test_count = policy, test_count

    def disabled(self) -> list[tuple[Issue, Entry]]:
        return [(it, entry) for it in self.issues.values() if it.is_open for entry in it.entries]

    def sync(self, now: datetime) -> Decision:
        issues = self.issues.values()
        # A sync loads no older job, so the issues' markers must do the remembering here too.
        old = len(self.timeline.ended_before(counts_from(issues, self._policy, now)))
        for history in self.histories.values():
            for jobs in (history.passed, history.failed, history.skipped):
                jobs.remove_range(0, old)
        listed = {entry.test for _, entry in self.disabled()}
        histories = {test: it for test, it in self.histories.items() if it.failed or test in listed}
        decision = decide(Evidence(self.timeline, histories, self._test_count), issues, self._policy, now)
        for action in decision.actions:
            number = action.after.number or len(self.issues) + 1
            self.issues[number] = replace(action.after, number=number, changed_at=now)
        return decision


class Flakewarden:
    def __init__(self, policy: Policy, tests: Iterable[TestId]) -> None:
        self._repository = Repository(policy, tests, world.SUITE_SIZE)
        self._disabled: Disabled = {}
        self._new: defaultdict[str, BitMap] = defaultdict(BitMap)  # regular jobs since the last decision

    def see(self, job: world.Job, results: world.Failures) -> None:
        failed = job.others + sum(result.has_unmuted_failure for result in results.values())
        name = f"{'rerun-disabled' if job.rerun_disabled else 'test'} ({job.platform})"
        run, reading = _run(job.run), _reading(world.SUITE_SIZE, failed)
        position = self._repository.timeline.add(
            Job(run, job.attempt, name, run.created_at, _time(job.ended), reading=reading)
        )
        for test, result in results.items():
            self._repository.histories[test].record(position, result)
        if not job.rerun_disabled:
            self._new[job.platform].add(position)

    def decide(self, now: int) -> Disabled:
        self._record_passes(self._repository.histories)
        self._repository.sync(_time(now))
        self._disabled = {
            entry.test: Disable(issue.state, frozenset(entry.platforms), issue.guard(entry.test))
            for issue, entry in self._repository.disabled()
        }
        return self._disabled

    def _record_passes(self, histories: Mapping[TestId, History]) -> None:
        for platform, jobs in self._new.items():
            for test, history in histories.items():
                if self._is_off(test, platform) and self._disabled[test].state is State.SKIPPED:
                    history.skipped |= jobs
                else:
                    history.passed |= jobs - history.failed
        self._new.clear()

    def _is_off(self, test: TestId, platform: str) -> bool:
        return test in self._disabled and platform in self._disabled[test].platforms


@lru_cache(maxsize=1)
def _run(run: world.Run) -> Run:
    trigger = Trigger.PUSH if run.on_trunk else Trigger.PULL_REQUEST
    return Run(run.id, "CI", trigger, run.branch, str(run.id), _time(run.created))


@lru_cache(maxsize=1)
def _time(seconds: int) -> datetime:
    return _START + timedelta(seconds=seconds)
