"""A repository's CI as it would go with no bot: the ground truth, the same for every rule.

Times are whole seconds. Only the flakes' rates are measured; every other number here is a guess.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache, partial
from itertools import count
from math import exp, inf, log
from random import Random

from flakewarden.model.identity import TestId
from flakewarden.model.results import Result
from flakewarden.runners.text import failure

HOUR, DAY = 3600, 86400
PLATFORMS = ("linux", "macos", "windows")
SUITE_SIZE = 2000
REPEATS = 50

# Every fifth percentile of the failure rates of FlakeFlagger's 811 flaky tests, each run about 10,000 times
# (Alshammari, Morris, Hilton and Bell, ICSE 2021).
_RATES = (
    *(0.0001, 0.0001, 0.0001, 0.00025, 0.0003, 0.0004, 0.0007, 0.00145, 0.0043, 0.0065, 0.0071),
    *(0.0122, 0.0145, 0.0151, 0.0245, 0.165, 0.201, 0.288, 0.554, 0.554, 0.885),
)
_NIGHTLY = "the rerun-disabled run"
_JOB_TIME, _RERUN_AFTER = 600, 1800
_RERUN_CHANCE = 0.5
_BREAKAGE_HOURS, _ON_ONE_PLATFORM = 4, 0.25
_INTERMITTENT_RATE = 0.5
_PUSHES, _BREAKING, _BREAKING_AT_RANDOM = 3, 0.1, 0.2
_OUTAGES, _OUTAGE_HOURS = 8, 2
_SPREAD = 0.8  # of the logarithm of a breakage's or an outage's length

Failures = Mapping[TestId, Result]


class Outages(Enum):
    WHOLE = auto()  # every job fails most of the suite
    SMALL = auto()  # half of the jobs fail a few tests, on every try
    PATCHY = auto()  # half of all tries fail a few tests, so retries often pass


@dataclass(frozen=True)
class Scenario:
    commits: float  # on trunk, a day
    retries: bool = False
    pass_alone: float = 0.07  # the share of flakes that never show in a rerun-disabled job
    people_rerun: bool = True
    outages: Outages = Outages.WHOLE
    flaky: int = 12
    together: int = 5  # further flaky tests, with one cause
    sound: int = 12
    breakages: float = 0.8  # of a sound test on trunk, a day
    intermittent: float = 0.1  # the share of breakages that fail only some tries
    lasting: bool = False  # whether every flake is there from the first day to the last
    rate: float | None = None  # of every flake; by default each is drawn from FlakeFlagger's
    days: int = 120
    platforms: tuple[str, ...] = PLATFORMS
    bugs_in_flaky: bool = False  # whether breakages and pull requests' bugs hit the flaky tests too
    # Whether a test always fails with one error. The repr seeds a world, so this is left out of it.
    bugs_mimic: bool = field(default=False, repr=False)


class Nature(Enum):
    FLAKE = auto()
    BUG = auto()
    OUTAGE = auto()


@dataclass(frozen=True, slots=True)
class Fault:
    """A reason for some tests to fail."""

    nature: Nature
    error: str
    tests: tuple[TestId, ...]
    platforms: tuple[str, ...]
    start: float
    end: float
    rate: float = 1  # of tries
    reach: float = 1  # the share of jobs that meet it
    passes_alone: bool = False
    others: int = 0  # tests that fail with these, and are not followed
    is_proposed: bool = False  # a pull request's own bug, which lands if its jobs are green


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    created: int
    branch: str = "main"

    @property
    def on_trunk(self) -> bool:
        return self.branch == "main"


@dataclass(slots=True)
class Job:
    """What would fail if nothing were disabled."""

    platform: str
    failures: Failures
    causes: Mapping[TestId, Fault] = field(default_factory=dict)  # of a regular job's failures
    others: int = 0

    @property
    def is_red(self) -> bool:
        return bool(self.others) or any(result.fails_job for result in self.failures.values())


@dataclass(slots=True)
class Attempt:
    """A second one happens only for the jobs that were red, and only if a person or the bot asks."""

    ended: int
    run: Run
    number: int
    jobs: list[Job]
    rerun_disabled: bool = False
    by_person: bool = False


class World:
    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.end = scenario, scenario.days * DAY
        self._random = Random(f"{scenario} {seed}")
        self._tries = 3 if scenario.retries else 1
        self._errors = map(_error, count())
        self._runs: defaultdict[str, list[Run]] = defaultdict(list)  # by branch
        self.sound = [TestId(f"sound{n}", "test") for n in range(scenario.sound)]
        causes: list[tuple[TestId, ...]] = [(TestId(f"flaky{n}", "test"),) for n in range(scenario.flaky)]
        if scenario.together:
            causes.append(tuple(TestId("together", f"test{n}") for n in range(scenario.together)))
        self.flaky = {test: flake for flake in map(self._flake, causes) for test in flake.tests}
        self._breakable = self.sound + list(self.flaky if scenario.bugs_in_flaky else ())
        self._own_errors = {test: next(self._errors) for test in self.sound}
        self._own_errors |= {test: flake.error for test, flake in self.flaky.items()}
        self.outages = [self._outage() for _ in range(_OUTAGES)]
        commits = sorted(self._random.sample(range(self.end), round(scenario.commits * scenario.days)))
        self.breakages = list(self._breakages(commits))
        self.attempts = sorted(self._attempts(commits), key=lambda attempt: (attempt.ended, attempt.run.id))

    def newest_run(self, branch: str, now: int) -> Run:
        runs = self._runs[branch]
        return runs[bisect_right(runs, now, key=lambda run: run.created) - 1]

    def _flake(self, tests: tuple[TestId, ...]) -> Fault:
        """It begins in the first quarter of the time. Half are fixed, before the last quarter."""
        random = self._random
        step, share = divmod(random.random() * (len(_RATES) - 1), 1)
        low, high = _RATES[int(step) : int(step) + 2]
        flake = Fault(
            Nature.FLAKE,
            next(self._errors),
            tests,
            self._platforms(one=0.5),
            start=random.uniform(0, self.end / 4),
            end=random.uniform(self.end / 3, self.end * 3 / 4) if random.random() < 0.5 else inf,
            rate=self.scenario.rate or low + share * (high - low),
            passes_alone=random.random() < self.scenario.pass_alone,
        )
        return replace(flake, start=0, end=inf) if self.scenario.lasting else flake

    def _outage(self) -> Fault:
        random, kind = self._random, self.scenario.outages
        start = random.uniform(0, self.end)
        place = (self._platforms(one=0.5), start, start + self._length(_OUTAGE_HOURS))
        outage = partial(Fault, Nature.OUTAGE, "ConnectionError: refused")
        if kind is Outages.WHOLE:
            return outage((*self.flaky, *self.sound), *place, others=SUITE_SIZE // 2)
        tests = tuple(random.sample(self.sound, round(exp(random.uniform(log(2), log(40))))))
        return outage(tests, *place, reach=0.5) if kind is Outages.SMALL else outage(tests, *place, rate=0.5)

    def _breakages(self, commits: list[int]) -> Iterator[Fault]:
        """Each comes with one commit and goes with a later one. Pull requests on top of it fail too."""
        random = self._random
        for _ in range(round(self.scenario.breakages * self.scenario.days)):
            start = random.choice(commits)
            due = start + self._length(_BREAKAGE_HOURS)
            end = next((commit for commit in commits if commit > due), inf)
            is_intermittent = random.random() < self.scenario.intermittent
            yield self._bug(start, end, _INTERMITTENT_RATE if is_intermittent else 1)

    def _pull_requests(self) -> Iterator[tuple[int, str, list[Fault]]]:
        """Some break a test until their last push, and a few of those break it only at random."""
        random = self._random
        for number in range(round(2 * self.scenario.commits * self.scenario.days / _PUSHES)):
            time, bugs = random.randrange(self.end), []
            if random.random() < _BREAKING:
                rate = _INTERMITTENT_RATE if random.random() < _BREAKING_AT_RANDOM else 1
                bugs = [replace(self._bug(0, inf, rate), is_proposed=True)]
            for push in range(1, _PUSHES + 1):
                yield time, f"change-{number}", bugs if push < _PUSHES else []
                time += random.randrange(4 * HOUR)

    def _bug(self, start: float, end: float, rate: float = 1) -> Fault:
        test = self._random.choice(self._breakable)
        error = self._own_errors[test] if self.scenario.bugs_mimic else next(self._errors)
        return Fault(Nature.BUG, error, (test,), self._platforms(one=_ON_ONE_PLATFORM), start, end, rate)

    def _attempts(self, commits: list[int]) -> Iterator[Attempt]:
        in_code = [*dict.fromkeys(self.flaky.values()), *self.breakages]
        pushes = [*((time, "main", []) for time in commits), *self._pull_requests()]
        pushes += [(time, _NIGHTLY, []) for time in range(3 * HOUR, self.end, DAY)]
        day, today = -1, in_code
        for number, (time, branch, bugs) in enumerate(sorted(pushes, key=lambda push: push[0]), 1):
            if time // DAY != day:
                day = time // DAY
                today = [fault for fault in in_code if fault.start < time + DAY and fault.end > time]
            faults = [fault for fault in today if fault.start <= time < fault.end] + bugs
            if branch != _NIGHTLY:
                self._runs[branch].append(run := Run(number, time, branch))
                yield from self._regular(run, faults)
            else:
                jobs = list(self._nightly(faults))
                yield Attempt(time + _JOB_TIME, Run(number, time), 1, jobs, rerun_disabled=True)

    def _regular(self, run: Run, faults: list[Fault]) -> Iterator[Attempt]:
        red = list(self.scenario.platforms)
        for number, start in enumerate((run.created, run.created + _RERUN_AFTER), 1):
            present = faults + [outage for outage in self.outages if outage.start <= start < outage.end]
            jobs = [self._job(present, platform) for platform in red]
            by_person = number > 1 and self.scenario.people_rerun and self._random.random() < _RERUN_CHANCE
            yield Attempt(start + _JOB_TIME, run, number, jobs, by_person=by_person)
            if not (red := [job.platform for job in jobs if job.failures and job.is_red]):
                return

    def _job(self, faults: list[Fault], platform: str) -> Job:
        causes: dict[TestId, Fault] = {}
        chance, failures, others = self._random.random, dict[TestId, Result](), 0
        for fault in faults:
            if platform in fault.platforms and chance() < fault.rate and chance() < fault.reach:
                failed = 1
                while failed < self._tries and chance() < fault.rate:
                    failed += 1
                result = result_of(int(failed < self._tries), failed, fault.error)
                for test in fault.tests:
                    is_first = test not in failures or failures[test].passes
                    if is_first or (not result.passes and fault.rate > causes[test].rate):
                        failures[test], causes[test] = result, fault
                others += fault.others
        return Job(platform, failures, causes, others)

    def _nightly(self, faults: list[Fault]) -> Iterator[Job]:
        for platform in self.scenario.platforms:
            failures: dict[TestId, Result] = {}
            for fault in faults:
                shows = platform in fault.platforms and not fault.passes_alone
                if shows and (failed := sum(self._random.random() < fault.rate for _ in range(REPEATS))):
                    failures |= dict.fromkeys(fault.tests, result_of(REPEATS - failed, failed, fault.error))
            yield Job(platform, failures)

    def _platforms(self, one: float) -> tuple[str, ...]:
        platforms = self.scenario.platforms
        return (self._random.choice(platforms),) if self._random.random() < one else platforms

    def _length(self, median_hours: float) -> float:
        return self._random.lognormvariate(log(median_hours * HOUR), _SPREAD)


def _error(number: int) -> str:
    """Spelt in letters, since a shape masks numbers."""
    return f"Fault{''.join(chr(ord('a') + int(digit)) for digit in str(number))}Error: it went wrong"


@cache
def result_of(passes: int, failures: int, error: str) -> Result:
    return replace(failure(error, ""), passes=passes, failures=failures)
