"""The time by GitHub's clock, which dates all that we compare with it."""

from collections.abc import Callable
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime

_TOLERANCE = timedelta(seconds=5)  # a reply is dated in whole seconds, and by one of many machines


class GitHubClock:
    """This machine's clock, set right by the date of each reply. Threads may share it."""

    def __init__(self, local: Callable[[], datetime]) -> None:
        self._local, self._error = local, timedelta()

    def __call__(self) -> datetime:
        return self._local() - self._error

    def learn(self, date_header: str, *, asked_at: datetime) -> None:
        try:
            told = parsedate_to_datetime(date_header)
        except ValueError:
            return
        if told.tzinfo and not asked_at - _TOLERANCE <= told <= self() + _TOLERANCE:
            self._error = self._local() - told
