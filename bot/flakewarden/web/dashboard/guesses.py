"""Slows down whoever guesses at the token on the login page."""

import threading
from datetime import datetime, timedelta

from flakewarden.context import Clock

PERIOD = timedelta(minutes=1)
FROM_ONE_ADDRESS = 10
FROM_ALL = 100


class Guesses:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._recent: list[tuple[datetime, str]] = []
        self._lock = threading.Lock()

    def allows(self, address: str, *, wrong: bool) -> bool:
        """Past the limit a right token is refused too, or the answer would still tell it apart."""
        now = self._clock()
        with self._lock:
            self._recent = [(at, sender) for at, sender in self._recent if now - at < PERIOD]
            own = sum(sender == address for _, sender in self._recent)
            if own >= FROM_ONE_ADDRESS or len(self._recent) >= FROM_ALL:
                return False
            if wrong:
                self._recent.append((now, address))
            return True
