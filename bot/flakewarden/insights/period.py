"""What happened between two dates: what flakes cost, what the bot saved, and how the disabled tests fared."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil
from statistics import median

from flakewarden.insights.losses import dates_between, day_of
from flakewarden.insights.overview import Overview
from flakewarden.insights.spells import TestSpell

LONGEST = timedelta(days=3 * 366)
_MOST_BARS = 62


@dataclass(frozen=True)
class Bar:
    """A day or, in a long period, several."""

    first: date
    last: date
    counts: Mapping[str, float]  # as in `Day`, and tests: "disabled", "recovered", and "standing" at its end


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    bars: list[Bar]
    recoveries: list[TestSpell]  # latest first
    jobs_from: date | None  # the first day with a stored job
    is_timed: bool  # some job has a duration, which an upload lacks

    def series(self, name: str) -> list[float]:
        return [bar.counts[name] for bar in self.bars]

    def total(self, name: str) -> float:
        return sum(self.series(name))

    @property
    def days_to_fix(self) -> float | None:
        """The median."""
        lengths = [spell.length / timedelta(days=1) for spell in self.recoveries]
        return median(lengths) if lengths else None


def period_of(overview: Overview, first: date, last: date) -> Period:
    counts = {day: Counter[str]() for day in dates_between(first, last)}
    for day in overview.days:
        if day.date in counts:
            counts[day.date].update({name: value for name, value in vars(day).items() if name != "date"})

    disabled_before, recoveries = 0, []
    for spell in overview.spells:
        start, end = day_of(spell.start), spell.end and day_of(spell.end)
        disabled_before += start < first and (end is None or end >= first)
        if start in counts:
            counts[start]["disabled"] += 1
        if end and end in counts:
            counts[end]["recovered"] += 1
            recoveries.append(spell)
    recoveries.sort(key=lambda spell: (spell.end, spell.test), reverse=True)

    jobs_from = next((day.date for day in overview.days if day.jobs), None)
    is_timed = any(job.conclusion for job in overview.evidence.timeline.jobs) or not jobs_from
    return Period(first, last, list(_bars(counts, disabled_before)), recoveries, jobs_from, is_timed)


def whole_period(overview: Overview) -> Period:
    return period_of(overview, overview.days[0].date, overview.today)


def _bars(counts: Mapping[date, Counter[str]], standing: int) -> Iterator[Bar]:
    """`standing` tests were disabled as the first day began."""
    dates = list(counts)
    size = ceil(len(dates) / _MOST_BARS)
    for index in range(0, len(dates), size):
        days = dates[index : index + size]
        summed = sum((counts[day] for day in days), Counter[str]())
        standing += summed["disabled"] - summed["recovered"]
        summed["standing"] = standing
        yield Bar(days[0], days[-1], summed)
