"""From what a bot did in many worlds to the figures that are reported, each with its uncertainty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, isnan, nan
from random import Random
from statistics import median
from typing import NamedTuple, Self

from benchmarks.decisions.simulation import Hit, Record
from benchmarks.decisions.world import DAY, World
from flakewarden.model.issues import State

_COMEBACK = 14 * DAY
_RESAMPLES = 400


class Ratio(NamedTuple):
    part: int
    whole: int


@dataclass(frozen=True)
class Score:
    """One bot in one world."""

    removed: Ratio
    sound_disabled: Ratio
    back: Ratio
    openings: Ratio
    changes: Ratio
    red: dict[Hit, Ratio]
    days_to_close: list[float]  # for each test that was disabled when it was fixed; infinite if it still is

    @classmethod
    def of(cls, record: Record, world: World) -> Self:
        openings, comebacks, days = 0, [], []
        for test, changes in record.changes.items():
            states = [state for _, state in changes]
            openings += 1 + states[:-1].count(State.CLOSED)
            for (time, state), (following, _) in zip(changes, [*changes[1:], (inf, None)], strict=True):
                if state is State.CLOSED and time + _COMEBACK <= world.end:
                    comebacks.append(following - time <= _COMEBACK)
            fixed = world.flaky[test].end if test in world.flaky else inf
            earlier = [state for time, state in changes if time <= fixed]
            if fixed < inf and earlier and earlier[-1] is not State.CLOSED:
                closes = (time for time, state in changes if time > fixed and state is State.CLOSED)
                days.append((next(closes, inf) - fixed) / DAY)
        return cls(
            removed=Ratio(record.flake_red - record.still_red, record.flake_red),
            sound_disabled=Ratio(len(record.changes.keys() & world.sound), len(world.sound)),
            back=Ratio(sum(comebacks), len(comebacks)),
            openings=Ratio(openings, len(record.changes)),
            changes=Ratio(sum(map(len, record.changes.values())), len(record.changes)),
            red={hit: Ratio(record.red_hits[hit], record.hits[hit]) for hit in Hit},
            days_to_close=days,
        )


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


REMOVED = Figure("Flake-red jobs removed, %", _pooled(lambda score: score.removed, 100))
SOUND_DISABLED = Figure("Sound tests disabled, %", _pooled(lambda score: score.sound_disabled, 100))
BACK = Figure("Closes back in 14 days, %", _pooled(lambda score: score.back, 100))
DAYS = Figure("Median days from fix to close", _median_days)
OPENINGS = Figure("Openings a test", _pooled(lambda score: score.openings), digits=2)
CHANGES = Figure("State changes a test", _pooled(lambda score: score.changes), digits=2)
TURNED_RED = Figure("Muted flakes turned red, %", _pooled(lambda score: score.red[Hit.FLAKE], 100), digits=2)
CAUGHT = Figure("Bugs that fail their job, %", _pooled(lambda score: score.red[Hit.BUG], 100))
RANDOM_CAUGHT = Figure("Intermittent bugs that do, %", _pooled(lambda score: score.red[Hit.RANDOM_BUG], 100))
FIGURES = (REMOVED, SOUND_DISABLED, BACK, DAYS, OPENINGS, CHANGES, TURNED_RED)
