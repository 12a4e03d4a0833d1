"""From what a bot did in many worlds to the figures that are reported, each with its uncertainty."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import inf, isnan, nan
from random import Random
from statistics import mean, median
from typing import NamedTuple, Self

from benchmarks.decisions.simulation import Hit, Record
from benchmarks.decisions.world import DAY, World
from flakewarden.model.identity import TestId
from flakewarden.model.issues import State

_FORTNIGHT = 14 * DAY
_RESAMPLES = 400


class Ratio(NamedTuple):
    part: int
    whole: int

    @property
    def rest(self) -> "Ratio":
        return Ratio(self.whole - self.part, self.whole)

    def plus(self, other: "Ratio") -> "Ratio":
        return Ratio(self.part + other.part, self.whole + other.whole)


@dataclass(frozen=True)
class Score:
    """One bot in one world."""

    red: dict[Hit, Ratio]
    extra_jobs: Ratio
    flaky_disabled: Ratio
    sound_disabled: Ratio  # with no intermittent breakage to blame
    any_sound_disabled: Ratio
    back: Ratio
    openings: Ratio
    changes: Ratio
    days_disabled: float
    sound_days_disabled: float
    days_to_close: list[float]  # for each test that was disabled when it was fixed; infinite if it still is

    @classmethod
    def of(cls, record: Record, world: World) -> Self:
        spans = [span for test, changes in record.changes.items() for span in _spans(test, changes)]
        sound = [span for span in spans if span.test not in world.flaky]
        blameless = [span for span in sound if not _follows_intermittent_breakage(span, world)]
        closed = [span for span in spans if span.end + _FORTNIGHT <= world.end]
        fixes = [(span, world.flaky[span.test].end) for span in spans if span.test in world.flaky]
        return cls(
            red={hit: Ratio(record.red_hits[hit], record.hits[hit]) for hit in Hit},
            extra_jobs=Ratio(record.reruns, record.jobs),
            flaky_disabled=Ratio(len(record.changes.keys() & world.flaky), len(world.flaky)),
            sound_disabled=Ratio(len({span.test for span in blameless}), len(world.sound)),
            any_sound_disabled=Ratio(len({span.test for span in sound}), len(world.sound)),
            back=Ratio(sum(_comes_back(span, spans) for span in closed), len(closed)),
            openings=Ratio(len(spans), len(record.changes)),
            changes=Ratio(sum(map(len, record.changes.values())), len(record.changes)),
            days_disabled=_days(spans, world),
            sound_days_disabled=_days(sound, world),
            days_to_close=[
                (span.end - fixed) / DAY for span, fixed in fixes if span.start <= fixed < span.end
            ],
        )


class _Span(NamedTuple):
    """A time for which a test was disabled."""

    test: TestId
    start: float
    end: float


def _spans(test: TestId, changes: Sequence[tuple[int, State]]) -> Iterator[_Span]:
    start = None
    for time, state in [*changes, (inf, State.CLOSED)]:
        if start is None and state is not State.CLOSED:
            start = time
        elif start is not None and state is State.CLOSED:
            yield _Span(test, start, time)
            start = None


def _days(spans: Sequence[_Span], world: World) -> float:
    return sum(min(span.end, world.end) - span.start for span in spans) / DAY


def _comes_back(span: _Span, spans: Sequence[_Span]) -> bool:
    return any(other.test == span.test and 0 < other.start - span.end <= _FORTNIGHT for other in spans)


def _follows_intermittent_breakage(span: _Span, world: World) -> bool:
    """While one lasts the test does flake, and nothing that CI shows can tell the two apart."""
    intermittent = (fault for fault in world.breakages if fault.rate < 1 and span.test in fault.tests)
    return any(fault.start <= span.start <= fault.end + _FORTNIGHT for fault in intermittent)


@dataclass(frozen=True)
class Figure:
    title: str
    of: Callable[[Sequence[Score]], float]  # not a number if nothing of the kind happened
    digits: int = 1

    def shown(self, scores: Sequence[Score]) -> str:
        """With a 95% interval, by resampling whole worlds: the tests of one world share its luck."""
        random = Random(0)
        draws = (self.of(random.choices(scores, k=len(scores))) for _ in range(_RESAMPLES))
        values = sorted(value for value in draws if not isnan(value))
        if not values or values[0] == values[-1]:
            return self._text(self.of(scores))
        tail = len(values) // 40
        return (
            f"{self._text(self.of(scores))} ({self._text(values[tail])} to {self._text(values[-1 - tail])})"
        )

    def _text(self, value: float) -> str:
        return "-" if isnan(value) else "never" if value == inf else f"{value:.{self.digits}f}"


def _pooled(ratio: Callable[[Score], Ratio], scale: int = 1) -> Callable[[Sequence[Score]], float]:
    def value(scores: Sequence[Score]) -> float:
        part, whole = map(sum, zip(*map(ratio, scores), strict=True))
        return scale * part / whole if whole else nan

    return value


def _median_days(scores: Sequence[Score]) -> float:
    return median([days for score in scores for days in score.days_to_close] or [nan])


def _share(title: str, ratio: Callable[[Score], Ratio], digits: int = 1) -> Figure:
    return Figure(f"{title}, %", _pooled(ratio, 100), digits)


REMOVED = _share("Flake-red jobs removed", lambda score: score.red[Hit.FLAKE_RED].rest)
SOUND_DISABLED = _share("Sound tests disabled", lambda score: score.sound_disabled)
ANY_SOUND_DISABLED = _share("… counting intermittent breakages", lambda score: score.any_sound_disabled)
FLAKY_DISABLED = _share("Flaky tests disabled", lambda score: score.flaky_disabled)
BACK = _share("Closes back in 14 days", lambda score: score.back)
DAYS = Figure("Median days from fix to close", _median_days)
OPENINGS = Figure("Openings a test", _pooled(lambda score: score.openings), digits=2)
CHANGES = Figure("State changes a test", _pooled(lambda score: score.changes), digits=2)

DAYS_DISABLED = Figure("Test-days disabled", lambda scores: mean(score.days_disabled for score in scores), 0)
SOUND_DAYS_DISABLED = Figure(
    "… of sound tests", lambda scores: mean(score.sound_days_disabled for score in scores), 0
)
EXTRA_JOBS = _share("Jobs re-run", lambda score: score.extra_jobs)
HIDDEN = _share("Bugs' jobs turned green", lambda score: score.red[Hit.BUG].rest)
RANDOM_HIDDEN = _share(
    "Intermittent bugs' jobs turned green",
    lambda score: score.red[Hit.LANDED_RANDOM_BUG].plus(score.red[Hit.PROPOSED_RANDOM_BUG]).rest,
)
PROPOSED_HIDDEN = _share("… of a pull request's own", lambda score: score.red[Hit.PROPOSED_RANDOM_BUG].rest)

TURNED_RED = _share("Muted flakes turned red", lambda score: score.red[Hit.MUTED_FLAKE], digits=2)
CAUGHT = _share("Bugs that fail their job", lambda score: score.red[Hit.MUTED_BUG])
RANDOM_CAUGHT = _share("Intermittent bugs that do", lambda score: score.red[Hit.MUTED_RANDOM_BUG])
