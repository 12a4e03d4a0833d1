"""The primary rate limit."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from .world import World, whole_seconds

HOURLY_LIMIT = 5000


@dataclass
class Window:
    resets_at: datetime
    limit: int = HOURLY_LIMIT
    remaining: int = HOURLY_LIMIT


class Quota:
    """One allowance for all tokens, which is refilled an hour after its first use."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._window: Window | None = None
        self.limit = HOURLY_LIMIT
        """Of each hour that has yet to begin."""

    def window(self) -> Window:
        with self._world.lock:
            now = self._world.now()
            if not self._window or self._window.resets_at <= now:
                self._window = Window(whole_seconds(now) + timedelta(hours=1), self.limit, self.limit)
            return self._window
