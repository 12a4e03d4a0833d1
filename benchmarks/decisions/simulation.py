"""The closed loop: what a bot disables changes what runs, what is re-run, and so what it sees next."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from heapq import heappop, heappush
from random import Random
from typing import Protocol

from benchmarks.decisions.muting import PASS, Disable, Disabled
from benchmarks.decisions.world import DAY, HOUR, REPEATS, Attempt, Fault, Job, Nature, Run, World, result_of
from flakewarden.model.identity import TestId
from flakewarden.model.issues import State
from flakewarden.model.results import Result

_ALL_PASS = Result(passes=REPEATS)
_SYNC_DELAY = 300  # a sync runs every ten minutes


class Bot(Protocol):
    def see(self, attempt: Attempt) -> None:
        """A regular job gives only its failures, and a rerun-disabled job all that it ran."""

    def decide(self, now: int) -> Disabled: ...

    def asks_for_rerun(self, attempt: Attempt, newest: Run, now: int) -> bool:
        """Of the red first attempt that it has just seen. `newest` is the latest run on its branch."""
        return False


class Hit(Enum):
    """Something in a first attempt, after which the job may end red or green."""

    FLAKE_RED = auto()  # flakes alone would fail it with no bot
    BUG = auto()  # in any test
    LANDED_RANDOM_BUG = auto()  # it fails only some tries, and is already on trunk
    PROPOSED_RANDOM_BUG = auto()  # the same, but a pull request's own
    MUTED_FLAKE = auto()  # the last three are of disabled tests, and are counted before any re-run
    MUTED_BUG = auto()
    MUTED_RANDOM_BUG = auto()


@dataclass
class Record:
    """What one bot did in one world."""

    jobs: int = 0  # regular first attempts
    reruns: int = 0  # jobs that the bot ran again
    hits: Counter[Hit] = field(default_factory=Counter)
    red_hits: Counter[Hit] = field(default_factory=Counter)
    changes: defaultdict[TestId, list[tuple[int, State]]] = field(default_factory=lambda: defaultdict(list))


class Simulation:
    def __init__(self, world: World, bot: Bot, decide_every: int) -> None:
        self._world, self._bot, self._record = world, bot, Record()
        self._moments = _moments(world)  # a heap
        self._decide_every, self._decided_at = decide_every, 0
        self._luck = Random(len(world.attempts))  # of a guard's retries
        self._disabled: Disabled = {}
        self._on: defaultdict[str, dict[TestId, Disable]] = defaultdict(dict)  # the same, by platform
        self._red: dict[Run, dict[str, Hit | None]] = {}  # the jobs of a first attempt, by platform
        self._asked: set[Run] = set()

    def play(self) -> Record:
        for attempt in self._world.attempts:
            while self._moments and self._moments[0] < attempt.ended:
                self._decide(heappop(self._moments))
            if attempt.rerun_disabled:
                self._bot.see(replace(attempt, jobs=[self._repeated(job) for job in attempt.jobs]))
            elif attempt.number == 1:
                self._first(attempt)
            elif attempt.run in self._red and (attempt.by_person or attempt.run in self._asked):
                self._second(attempt)
        return self._record

    def _decide(self, now: int) -> None:
        self._decided_at = now
        before, self._disabled = self._disabled, self._bot.decide(now)
        for test in before.keys() | self._disabled.keys():
            if _state(before, test) is not (state := _state(self._disabled, test)):
                self._record.changes[test].append((now, state))
        self._on.clear()
        for test, disable in self._disabled.items():
            for platform in disable.platforms:
                self._on[platform][test] = disable

    def _decide_soon(self, now: int) -> None:
        """A failure has been seen to pass. Deciding at every sync would take hours."""
        moment = max(now + _SYNC_DELAY, self._decided_at + self._decide_every)
        if self._moments and moment < self._moments[0]:
            heappush(self._moments, moment)

    def _first(self, attempt: Attempt) -> None:
        self._record.jobs += len(attempt.jobs)
        if not any(job.failures for job in attempt.jobs):
            self._bot.see(attempt)
            return
        seen = replace(attempt, jobs=[self._as_run(job) for job in attempt.jobs])
        self._bot.see(seen)
        red = {}
        for job, as_run in zip(attempt.jobs, seen.jobs, strict=True):
            self._count_disabled(job, as_run)
            if hit := _worst_hit(job):
                self._count(hit, is_red=as_run.is_red)
            if as_run.is_red:
                red[job.platform] = hit
            if any(result.passes and not result.muted for result in as_run.failures.values()):
                self._decide_soon(attempt.ended)
        if red:
            self._red[attempt.run], now = red, attempt.ended + _SYNC_DELAY
            if self._bot.asks_for_rerun(seen, self._world.newest_run(attempt.run.branch, now), now):
                self._asked.add(attempt.run)

    def _second(self, attempt: Attempt) -> None:
        """A bot gets neither credit nor blame for a person's re-run."""
        red = self._red.pop(attempt.run)
        jobs = [self._as_run(job) for job in attempt.jobs if job.platform in red]
        self._bot.see(replace(attempt, jobs=jobs))
        if not all(job.is_red for job in jobs):
            self._decide_soon(attempt.ended)
        if attempt.run in self._asked:
            self._record.reruns += len(jobs)
            cured = (red[job.platform] for job in jobs if not job.is_red)
            self._record.red_hits.subtract(hit for hit in cured if hit)

    def _repeated(self, job: Job) -> Job:
        return Job(job.platform, {test: job.failures.get(test, _ALL_PASS) for test in self._on[job.platform]})

    def _as_run(self, job: Job) -> Job:
        """With the list applied, and without the causes, which no bot may know."""
        listed, results = self._on[job.platform], dict(job.failures)
        for test, result in job.failures.items():
            if test in listed:
                results[test] = listed[test].applied_to(result, self._retries(job.causes[test]))
        failures = {test: result for test, result in results.items() if result.failures}
        return Job(job.platform, failures, others=job.others)

    def _retries(self, cause: Fault) -> Iterator[Result]:
        while True:
            yield result_of(0, 1, cause.error) if self._luck.random() < cause.rate else PASS

    def _count_disabled(self, job: Job, as_run: Job) -> None:
        listed = self._on[job.platform]
        for test in () if job.others else job.causes.keys() & listed.keys():
            cause, is_red = job.causes[test], test in as_run.failures and as_run.failures[test].fails_job
            if cause.nature is Nature.FLAKE and listed[test].state is State.MUTED:
                self._count(Hit.MUTED_FLAKE, is_red=is_red)
            elif cause.nature is Nature.BUG and not job.failures[test].passes:
                self._count(Hit.MUTED_BUG if cause.rate == 1 else Hit.MUTED_RANDOM_BUG, is_red=is_red)

    def _count(self, hit: Hit, *, is_red: bool) -> None:
        self._record.hits[hit] += 1
        self._record.red_hits[hit] += is_red


def _worst_hit(job: Job) -> Hit | None:
    """Why it would be red with no bot. None if it would be green, or meets an outage."""
    causes = [job.causes[test] for test, result in job.failures.items() if result.fails_job]
    if not causes or job.others or any(cause.nature is Nature.OUTAGE for cause in causes):
        return None
    bugs = [cause for cause in causes if cause.nature is Nature.BUG]
    if not bugs:
        return Hit.FLAKE_RED
    if any(bug.rate == 1 for bug in bugs):
        return Hit.BUG
    return Hit.PROPOSED_RANDOM_BUG if any(bug.is_proposed for bug in bugs) else Hit.LANDED_RANDOM_BUG


def _moments(world: World) -> list[int]:
    """Daily, and hourly in an outage, so that no rule gains by sleeping through it."""
    moments = set(range(DAY, world.end, DAY))
    for outage in world.outages:
        moments.update(range(int(outage.start) + HOUR, int(outage.end) + HOUR, HOUR))
    return sorted(moments)


def _state(disabled: Disabled, test: TestId) -> State:
    return disabled[test].state if test in disabled else State.CLOSED
