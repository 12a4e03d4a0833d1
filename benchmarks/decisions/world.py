"""A repository's CI as it would go with no bot: the ground truth, the same for every rule.

Times are whole seconds. Only the flakes' rates are measured; every other number here is a guess.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, partial
from itertools import count
from math import exp, inf, log
from random import Random

from flakewarden.model.identity import TestId
from flakewarden.model.results import Result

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
_FLAKE_SHAPE = "flake"
_JOB_TIME, _RERUN_AFTER = 600, 1800
_RERUN_CHANCE = 0.5
_BREAKAGE_HOURS, _ON_ONE_PLATFORM = 4, 0.25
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
    commits: int  # on trunk, a day
    retries: bool = False
    pass_alone: float = 0  # the share of flakes that never show in a rerun-disabled job
    reruns: bool = True  # whether people re-run red jobs
    outages: Outages = Outages.WHOLE
    flaky: int = 12
    together: int = 5  # further flaky tests, with one cause
    sound: int = 12
    breakages: float = 0.8  # of a sound test on trunk, a day
    rate: float | None = None  # of every flake; by default each is drawn from FlakeFlagger's
    days: int = 120
    platforms: tuple[str, ...] = PLATFORMS
    bugs_in_flaky: bool = False  # whether breakages and pull requests' bugs hit the flaky tests too
    # Whether bugs fail with the flake's own error. The repr seeds a world, so this is left out of it.
    bugs_mimic: bool = field(default=False, repr=False)


class Nature(Enum):
    FLAKE = auto()
    BUG = auto()
    OUTAGE = auto()


@dataclass(frozen=True, slots=True)
class Fault:
    """A reason for some tests to fail."""

    nature: Nature
    shape: str
    tests: tuple[TestId, ...]
    platforms: tuple[str, ...]
    start: float
    end: float
    rate: float = 1  # of tries
    reach: float = 1  # the share of jobs that meet it
    passes_alone: bool = False
    others: int = 0  # tests that fail with these, and are not followed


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
    """What would fail if nothing were disabled. A second attempt happens only if the first is red."""

    ended: int
    run: Run
    attempt: int
    platform: str
    failures: Failures
    causes: Mapping[TestId, Fault] = field(default_factory=dict)  # of a regular job's failures
    others: int = 0
    rerun_disabled: bool = False


class World:
    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.end = scenario, scenario.days * DAY
        self._random = Random(f"{scenario} {seed}")
        self._tries = 3 if scenario.retries else 1
        self._bug_numbers = count()
        self.sound = [TestId(f"sound{n}", "test") for n in range(scenario.sound)]
        causes: list[tuple[TestId, ...]] = [(TestId(f"flaky{n}", "test"),) for n in range(scenario.flaky)]
        if scenario.together:
            causes.append(tuple(TestId("together", f"test{n}") for n in range(scenario.together)))
        self.flaky = {test: flake for flake in map(self._flake, causes) for test in flake.tests}
        self._breakable = self.sound + list(self.flaky if scenario.bugs_in_flaky else ())
        self.outages = [self._outage() for _ in range(_OUTAGES)]
        self.jobs = sorted(self._jobs(), key=lambda job: (job.ended, job.run.id, job.attempt, job.platform))

    def _flake(self, tests: tuple[TestId, ...]) -> Fault:
        """It begins in the first quarter of the time. Half are fixed, before the last quarter."""
        random = self._random
        step, share = divmod(random.random() * (len(_RATES) - 1), 1)
        low, high = _RATES[int(step) : int(step) + 2]
        return Fault(
            Nature.FLAKE,
            _FLAKE_SHAPE,
            tests,
            self._platforms(one=0.5),
            start=random.uniform(0, self.end / 4),
            end=random.uniform(self.end / 3, self.end * 3 / 4) if random.random() < 0.5 else inf,
            rate=self.scenario.rate or low + share * (high - low),
            passes_alone=random.random() < self.scenario.pass_alone,
        )

    def _outage(self) -> Fault:
        random, kind = self._random, self.scenario.outages
        start = random.uniform(0, self.end)
        place = (self._platforms(one=0.5), start, start + self._length(_OUTAGE_HOURS))
        outage = partial(Fault, Nature.OUTAGE, "outage")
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
            yield self._bug(start, end)

    def _pull_requests(self) -> Iterator[tuple[int, str, list[Fault]]]:
        """Some break a test until their last push, and a few of those break it only at random."""
        random = self._random
        for number in range(2 * self.scenario.commits * self.scenario.days // _PUSHES):
            time, bugs = random.randrange(self.end), []
            if random.random() < _BREAKING:
                rate = 0.5 if random.random() < _BREAKING_AT_RANDOM else 1
                bugs = [self._bug(0, inf, rate)]
            for push in range(1, _PUSHES + 1):
                yield time, f"change-{number}", bugs if push < _PUSHES else []
                time += random.randrange(4 * HOUR)

    def _bug(self, start: float, end: float, rate: float = 1) -> Fault:
        test = self._random.choice(self._breakable)
        shape = _FLAKE_SHAPE if self.scenario.bugs_mimic else f"bug {next(self._bug_numbers)}"
        return Fault(Nature.BUG, shape, (test,), self._platforms(one=_ON_ONE_PLATFORM), start, end, rate)

    def _jobs(self) -> Iterator[Job]:
        scenario, random = self.scenario, self._random
        commits = sorted(random.sample(range(self.end), scenario.commits * scenario.days))
        in_code = [*dict.fromkeys(self.flaky.values()), *self._breakages(commits)]
        pushes = [*((time, "main", []) for time in commits), *self._pull_requests()]
        pushes += [(time, _NIGHTLY, []) for time in range(3 * HOUR, self.end, DAY)]
        day, today = -1, in_code
        for number, (time, branch, bugs) in enumerate(sorted(pushes, key=lambda it: it[0]), 1):
            if time // DAY != day:
                day = time // DAY
                today = [fault for fault in in_code if fault.start < time + DAY and fault.end > time]
            faults = [fault for fault in today if fault.start <= time < fault.end] + bugs
            if branch != _NIGHTLY:
                yield from self._regular(Run(number, time, branch), faults)
            else:
                yield from self._nightly(Run(number, time), faults)

    def _regular(self, run: Run, faults: list[Fault]) -> Iterator[Job]:
        red = list(self.scenario.platforms)
        for attempt, start in enumerate((run.created, run.created + _RERUN_AFTER), 1):
            present = faults + [outage for outage in self.outages if outage.start <= start < outage.end]
            jobs = [Job(start + _JOB_TIME, run, attempt, name, *self._try(present, name)) for name in red]
            yield from jobs
            red = [job.platform for job in jobs if any(not it.passes for it in job.failures.values())]
            if not (red and self.scenario.reruns and self._random.random() < _RERUN_CHANCE):
                return

    def _try(self, faults: list[Fault], platform: str) -> tuple[Failures, dict[TestId, Fault], int]:
        causes: dict[TestId, Fault] = {}
        chance, failures, others = self._random.random, dict[TestId, Result](), 0
        for fault in faults:
            if platform in fault.platforms and chance() < fault.rate and chance() < fault.reach:
                failed = 1
                while failed < self._tries and chance() < fault.rate:
                    failed += 1
                result = _result(int(failed < self._tries), failed, fault.shape)
                for test in fault.tests:
                    is_first = test not in failures or failures[test].passes
                    if is_first or (not result.passes and fault.rate > causes[test].rate):
                        failures[test], causes[test] = result, fault
                others += fault.others
        return failures, causes, others

    def _nightly(self, run: Run, faults: list[Fault]) -> Iterator[Job]:
        for platform in self.scenario.platforms:
            failures: dict[TestId, Result] = {}
            for fault in faults:
                shows = platform in fault.platforms and not fault.passes_alone
                if shows and (failed := sum(self._random.random() < fault.rate for _ in range(REPEATS))):
                    failures |= dict.fromkeys(fault.tests, _result(REPEATS - failed, failed, fault.shape))
            yield Job(run.created + _JOB_TIME, run, 1, platform, failures, rerun_disabled=True)

    def _platforms(self, one: float) -> tuple[str, ...]:
        platforms = self.scenario.platforms
        return (self._random.choice(platforms),) if self._random.random() < one else platforms

    def _length(self, median_hours: float) -> float:
        return self._random.lognormvariate(log(median_hours * HOUR), _SPREAD)


@cache
def _result(passes: int, failures: int, shape: str) -> Result:
    return Result(passes, failures, shape=shape)
