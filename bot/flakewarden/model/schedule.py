"""A crontab line as a trigger.

APScheduler's own reader counts weekdays from Monday, refuses 7 and @daily, and needs both days to match.
"""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from apscheduler.triggers.base import BaseTrigger  # type: ignore[import-untyped]
from apscheduler.triggers.combining import OrTrigger  # type: ignore[import-untyped]
from apscheduler.triggers.cron import CronTrigger  # type: ignore[import-untyped]

from flakewarden.errors import ConfigError


class _Field(NamedTuple):
    name: str
    low: int
    high: int
    words: tuple[str, ...] = ()  # for the values from `low` on


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day of the month", 1, 31),
    _Field("month", 1, 12, _MONTHS),
    _Field("weekday", 0, 7, _WEEKDAYS),
)
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_ITEM = re.compile(r"(?:\*|(?P<first>\w+)(?:-(?P<last>\w+))?)(?:/(?P<step>[1-9]\d{0,3}))?", re.ASCII)


def crontab(line: str) -> BaseTrigger:
    text = line.strip().lower()
    try:
        trigger = _trigger(_NICKNAMES.get(text, text).split())
        if not trigger.get_next_fire_time(None, datetime.now(UTC)):
            raise ValueError("that day never comes")
    except ValueError as error:
        raise ConfigError(
            f'schedule cannot be "{line}": {error}. Write a crontab line, such as "*/10 * * * *".'
        ) from None
    return trigger


def _trigger(parts: list[str]) -> BaseTrigger:
    if len(parts) != len(_FIELDS):
        raise ValueError("it needs five fields")
    *numbers, weekdays = map(_values, parts, _FIELDS)
    minute, hour, day, month = (",".join(map(str, sorted(values))) for values in numbers)
    weekday = ",".join({_WEEKDAYS[number % 7] for number in weekdays})

    def on(**days: str) -> BaseTrigger:
        return CronTrigger(minute=minute, hour=hour, month=month, timezone=UTC, **days)

    if parts[2].startswith("*") or parts[4].startswith("*"):
        return on(day=day, day_of_week=weekday)
    return OrTrigger([on(day=day), on(day_of_week=weekday)])


def _values(text: str, field: _Field) -> set[int]:
    values: set[int] = set()
    for item in text.split(","):
        if not (match := _ITEM.fullmatch(item)):
            raise ValueError(f'"{item}" is no {field.name}')
        first = _value(match["first"], field) if match["first"] else field.low
        is_single = match["first"] and not match["step"]
        last = _value(match["last"], field) if match["last"] else first if is_single else field.high
        if last == 0 < first and field.words == _WEEKDAYS:
            last = 7  # fri-sun
        if last < first:
            raise ValueError(f'"{item}" runs backwards')
        values.update(range(first, last + 1, int(match["step"] or 1)))
    return values


def _value(word: str, field: _Field) -> int:
    if word in field.words:
        return field.low + field.words.index(word)
    if word.isdigit() and field.low <= int(word) <= field.high:
        return int(word)
    raise ValueError(f'"{word}" is no {field.name}, which runs from {field.low} to {field.high}')
