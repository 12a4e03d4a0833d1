"""The closed loop: what a bot disables changes what runs, what is re-run, and so what it sees next."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from benchmarks.decisions.world import HOUR, REPEATS, Failures, Job, World
from flakewarden.model.identity import TestId
from flakewarden.model.issues import State
from flakewarden.model.results import Result

DECIDE_EVERY = 8 * HOUR
_ALL_PASS = Result(passes=REPEATS)


class Disable(NamedTuple):
    state: State
    platforms: frozenset[str]


Disabled = Mapping[TestId, Disable]


class Bot(Protocol):
    def see(self, job: Job, results: Failures) -> None:
        """A regular job gives only its failures, and a rerun-disabled job all that it ran."""

    def decide(self, now: int) -> Disabled: ...


@dataclass
class Record:
    """What one bot did in one world."""

    flake_red: int = 0  # first attempts that a flaky test would have failed with no bot
    still_red: int = 0
    changes: defaultdict[TestId, list[tuple[int, State]]] = field(default_factory=lambda: defaultdict(list))


def simulate(world: World, bot: Bot) -> Record:
    record, moments = Record(), _moments(world)
    disabled: Disabled = {}
    here: defaultdict[str, dict[TestId, State]] = defaultdict(dict)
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
                    here[platform][test] = disable.state

        states, results = here[job.platform], job.failures
        if job.attempt > 1 and (job.run.id, job.platform) not in red:
            continue
        if job.rerun_disabled:
            results = {test: results.get(test, _ALL_PASS) for test in states}
        elif results:
            failed = [test for test, result in results.items() if not result.passes]
            if job.others or any(test not in states for test in failed):
                red.add((job.run.id, job.platform))
            if job.attempt == 1 and not job.others and (flaky := world.flaky.keys() & failed):
                record.flake_red += 1
                record.still_red += not flaky <= states.keys()
            results = {test: it for test, it in results.items() if states.get(test) is not State.SKIPPED}
        bot.see(job, results)
    return record


def _moments(world: World) -> list[int]:
    """When to decide, last first. Hourly in an outage, so that no rule gains by sleeping through it."""
    moments = set(range(DECIDE_EVERY, world.end, DECIDE_EVERY))
    for outage in world.outages:
        moments.update(range(int(outage.start) + HOUR, int(outage.end) + HOUR, HOUR))
    return sorted(moments, reverse=True)


def _state(disabled: Disabled, test: TestId) -> State:
    return disabled[test].state if test in disabled else State.CLOSED
