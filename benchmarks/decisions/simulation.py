"""The closed loop: what a bot disables changes what runs, what is re-run, and so what it sees next."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from random import Random
from typing import NamedTuple, Protocol

from benchmarks.decisions.world import HOUR, REPEATS, Failures, Fault, Job, Nature, World
from flakewarden.model.identity import TestId
from flakewarden.model.issues import State
from flakewarden.model.results import Result
from flakewarden_shared.guard import Guard

DECIDE_EVERY = 8 * HOUR
_ALL_PASS = Result(passes=REPEATS)


class Disable(NamedTuple):
    state: State
    platforms: frozenset[str]
    guard: Guard | None = None


Disabled = Mapping[TestId, Disable]


class Bot(Protocol):
    def see(self, job: Job, results: Failures) -> None:
        """A regular job gives only its failures, and a rerun-disabled job all that it ran."""

    def decide(self, now: int) -> Disabled: ...


class Hit(Enum):
    """What made a disabled test fail in a first attempt."""

    FLAKE = auto()  # of a muted test
    BUG = auto()
    RANDOM_BUG = auto()  # one that fails only some tries


@dataclass
class Record:
    """What one bot did in one world."""

    flake_red: int = 0  # first attempts that a flaky test would have failed with no bot
    still_red: int = 0
    hits: Counter[Hit] = field(default_factory=Counter)
    red_hits: Counter[Hit] = field(default_factory=Counter)  # those that failed their job
    changes: defaultdict[TestId, list[tuple[int, State]]] = field(default_factory=lambda: defaultdict(list))


def simulate(world: World, bot: Bot) -> Record:
    record, moments = Record(), _moments(world)
    luck = Random(len(world.jobs))  # of a guard's retries
    disabled: Disabled = {}
    here: defaultdict[str, dict[TestId, Disable]] = defaultdict(dict)
    red: set[tuple[int, str]] = set()
    for job in world.jobs:
        while moments and moments[-1] < job.ended:
            now = moments.pop()
            before, disabled = disabled, bot.decide(now)
            for test in before.keys() | disabled.keys():
                if _state(before, test) is not _state(disabled, test):
                    record.changes[test].append((now, _state(disabled, test)))
            here.clear()
            for test, disable in disabled.items():
                for platform in disable.platforms:
                    here[platform][test] = disable

        listed, results = here[job.platform], job.failures
        if job.attempt > 1 and (job.run.id, job.platform) not in red:
            continue
        if job.rerun_disabled:
            results = {test: results.get(test, _ALL_PASS) for test in listed}
        elif results:
            results = _as_run(job, listed, luck)
            failed = {test for test, result in results.items() if result.fails_job}
            if job.others or failed:
                red.add((job.run.id, job.platform))
            if job.attempt == 1 and not job.others:
                _count(record, job, listed, failed)
        bot.see(job, results)
    return record


def _as_run(job: Job, listed: Disabled, luck: Random) -> Failures:
    """A regular job's failures, once the list is applied."""
    results = dict(job.failures)
    for test, result in job.failures.items():
        if test in listed and listed[test].state is State.SKIPPED:
            del results[test]
        elif test in listed:
            results[test] = _muted(result, job.causes[test], listed[test].guard, luck)
    return results


def _muted(result: Result, cause: Fault, guard: Guard | None, luck: Random) -> Result:
    if guard is None or result.passes:
        return replace(result, muted=True)
    for failures in range(result.failures, guard.retries + 1):
        if luck.random() >= cause.rate:
            return replace(result, passes=1, failures=failures, muted=True)
    return replace(result, failures=guard.retries + 1, muted=guard.forgives(result.shape, retried=True))


def _count(record: Record, job: Job, listed: Disabled, failed: set[TestId]) -> None:
    flaked = {test for test, cause in job.causes.items() if cause.nature is Nature.FLAKE}
    if any(not job.failures[test].passes for test in flaked):
        record.flake_red += 1
        record.still_red += bool(flaked & failed)
    for test in job.causes.keys() & listed.keys():
        cause = job.causes[test]
        if test in flaked and listed[test].state is State.MUTED:
            hit = Hit.FLAKE
        elif cause.nature is Nature.BUG and not job.failures[test].passes:
            hit = Hit.BUG if cause.rate == 1 else Hit.RANDOM_BUG
        else:
            continue
        record.hits[hit] += 1
        record.red_hits[hit] += test in failed


def _moments(world: World) -> list[int]:
    """When to decide, last first. Hourly in an outage, so that no rule gains by sleeping through it."""
    moments = set(range(DECIDE_EVERY, world.end, DECIDE_EVERY))
    for outage in world.outages:
        moments.update(range(int(outage.start) + HOUR, int(outage.end) + HOUR, HOUR))
    return sorted(moments, reverse=True)


def _state(disabled: Disabled, test: TestId) -> State:
    return disabled[test].state if test in disabled else State.CLOSED
