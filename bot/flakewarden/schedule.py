"""A crontab line as a trigger.

APScheduler's own reader counts weekdays from Monday, refuses 7 and @daily, and needs both days to match.
"""

import re
from datetime import UTC, datetime

from apscheduler.triggers.base import BaseTrigger  # type: ignore[import-untyped]
from cronsim import CronSim, CronSimError

from flakewarden.errors import ConfigError

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
# CronSim takes "fri-sun" to run backwards, unless Sunday is written as 7.
_UP_TO_SUNDAY = re.compile(r"\b(?!(?:sun|0+)-)(\w+)-(?:sun|0+)\b")


class Crontab(BaseTrigger):  # type: ignore[misc]
    def __init__(self, line: str) -> None:
        text = line.strip().lower()
        fields = _NICKNAMES.get(text, text).split()
        if len(fields) != 5:  # CronSim would take a sixth for seconds
            raise _refusal(line, "it needs five fields")
        *others, weekdays = fields
        self._expression = " ".join([*others, _UP_TO_SUNDAY.sub(r"\1-7", weekdays)])
        try:
            first = self.get_next_fire_time(None, datetime.now(UTC))
        except CronSimError as error:
            raise _refusal(line, f"it has a {str(error).lower()}") from None
        if first is None:
            raise _refusal(line, "that day never comes")

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime | None:
        # Going on from the last time shows APScheduler the ones that were missed, which it merges.
        after = previous_fire_time or now
        return next(CronSim(self._expression, after.astimezone(UTC)), None)


def _refusal(line: str, cause: str) -> ConfigError:
    return ConfigError(f'schedule cannot be "{line}": {cause}. Write a crontab line, such as "*/10 * * * *".')
