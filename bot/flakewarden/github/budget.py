"""The hour's requests, and what may spend them. Every request is checked here, and nowhere else."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import IntEnum, auto
from typing import NamedTuple

from flakewarden.github.errors import OverBudgetError, RateLimitedError

HOUR = timedelta(hours=1)

_SMALL_LIMIT = 1000  # Enterprise Server's may be lower still, and then all that is kept shrinks with it
# Kept for each repository that waits: to read its issues and publish its list, and to sync it in full.
_FOR_A_LIST, _FOR_A_SYNC = 6, 14
_SHORTEST_TURN = 10  # a smaller share would read nothing
_FOR_OTHER_WORKFLOWS = 200  # a fifth of what a workflow's token has
_FOR_LAST_REDS = 30  # red runs come unevenly, and in the hour's last minutes nothing else is kept for them
_MARGIN = 0.1  # of the limit
_SILENCE = timedelta(minutes=1)  # once none is left, as GitHub may ban a client that keeps asking


class Priority(IntEnum):
    """What a request is for, the most urgent first."""

    LIST = auto()  # and all that a person asks for by hand
    ISSUES = auto()
    COMMENTS = auto()  # and re-runs
    RED = auto()  # red and re-run jobs
    HOUSEKEEPING = auto()
    SAMPLE = auto()  # the green jobs that matter most
    GREEN = auto()


class Turn(NamedTuple):
    """One repository's turn to read."""

    waiting: int = 0  # how many others have yet to have theirs
    rested: timedelta | None = timedelta()  # since it could last read anything, if it ever has
    lists_are_due: bool = True  # the others' turns will publish their lists too


class _Reserve(NamedTuple):
    """What one priority leaves to those before it."""

    always: int
    # Of the limit, for the syncs still to come in this hour. It falls to nothing as the hour runs out.
    for_later: float = 0
    # Syncs that are an hour apart have none to come, so one may take this much of what is there.
    after_a_rest: float = 1


_RESERVES = {
    Priority.ISSUES: _Reserve(20),
    Priority.COMMENTS: _Reserve(50),
    Priority.RED: _Reserve(100, for_later=0.2),
    Priority.HOUSEKEEPING: _Reserve(100, for_later=0.6, after_a_rest=0.85),
    Priority.SAMPLE: _Reserve(100, for_later=0.62, after_a_rest=0.75),
    Priority.GREEN: _Reserve(100, for_later=0.75, after_a_rest=0.6),
}


@dataclass(frozen=True)
class _Window:
    limit: int
    remaining: int
    resets_at: datetime
    told_at: datetime

    def scaled(self, requests: int) -> float:
        return requests * min(self.limit / _SMALL_LIMIT, 1)


class _Share(NamedTuple):
    """What is left when a turn ends, for each priority that it bounds. It lapses with its hour."""

    resets_at: datetime
    floors: dict[Priority, float]


class Allowance:
    """What GitHub last said of one token's rate limit. Its connections share it, in any thread."""

    def __init__(self, clock: Callable[[], datetime]) -> None:
        self.clock = clock
        self.is_shared = False  # with the repository's other workflows
        self._window: _Window | None = None

    @property
    def window(self) -> _Window | None:
        """None if there is no limit, or none is known for this hour."""
        window = self._window
        return window if window and window.resets_at > self.clock() else None

    def learn(self, headers: Mapping[str, str]) -> None:
        told = [headers.get(f"x-ratelimit-{name}", "") for name in ("limit", "remaining", "reset")]
        if all(map(str.isdecimal, told)):
            limit, remaining, reset = map(int, told)
            self._window = _Window(limit, remaining, datetime.fromtimestamp(reset + 1, UTC), self.clock())

    def check(self) -> None:
        """Refuses if GitHub has just said that no request is left."""
        window = self.window
        if window and not window.remaining and abs(self.clock() - window.told_at) < _SILENCE:
            raise RateLimitedError(window.resets_at)


class Budget:
    """One connection's use of an allowance."""

    def __init__(self, allowance: Allowance, priority: Priority = Priority.LIST) -> None:
        self.allowance, self._priority = allowance, priority
        self._waiting = 0
        self._share: _Share | None = None

    @property
    def remaining(self) -> int | None:
        return window.remaining if (window := self.allowance.window) else None

    @contextmanager
    def spending_on(self, priority: Priority) -> Iterator[None]:
        before, self._priority = self._priority, priority
        try:
            yield
        finally:
            self._priority = before

    def take_turn(self, turn: Turn) -> None:
        """From now on, reading may spend only an equal share of what is there."""
        self._waiting = turn.waiting if turn.lists_are_due else 0
        self._share = None
        if window := self.allowance.window:
            reading = (priority for priority in Priority if priority >= Priority.RED)
            floors = {each: window.remaining - self._share_of(turn, each, window) for each in reading}
            self._share = _Share(window.resets_at, floors)

    def is_worth_another(self, turn: Turn, priority: Priority) -> bool:
        """Whether that turn would give more for `priority` than connecting again costs."""
        self.take_turn(turn)
        return self.spare(priority) > _FOR_A_SYNC

    def take_the_rest(self) -> None:
        """For a reader with no issues to write and no sync to come. The token's owner keeps a tenth."""
        if window := self.allowance.window:
            kept = min(_RESERVES[Priority.RED].always, window.remaining // 10)
            self._share = _Share(window.resets_at, dict.fromkeys(_RESERVES, kept))

    def is_short(self, priority: Priority) -> bool:
        """Whether requests for that are being refused, or soon will be."""
        window = self.allowance.window
        return window is not None and self.spare(priority) < _MARGIN * window.limit

    def spare(self, priority: Priority) -> int:
        """How many requests may be sent for that now."""
        window = self.allowance.window
        if not window or priority is Priority.LIST:
            return sys.maxsize
        return max(math.ceil(window.remaining - self._floor(priority, window)), 0)

    def check(self, requests: int = 1) -> None:
        """Before each request, and before work that is of no use with fewer."""
        self.allowance.check()
        if (window := self.allowance.window) and self.spare(self._priority) < requests:
            raise OverBudgetError(window.resets_at, self._priority)

    def _share_of(self, turn: Turn, priority: Priority, window: _Window) -> float:
        # Squared, or many short rests would add up to a long one. A first sync cannot tell what will follow.
        rest = 0.5 if turn.rested is None else min(abs(turn.rested) / HOUR, 1) ** 2
        on_pace = window.remaining - self._floor(priority, window)
        in_all = window.remaining - self._always_kept(priority, window)
        spare = max(on_pace, in_all * _RESERVES[priority].after_a_rest * rest, 0)
        return max(spare / (turn.waiting + 1), min(spare, _SHORTEST_TURN))

    def _floor(self, priority: Priority, window: _Window) -> float:
        """How many requests must be left."""
        share = self._share
        if share and share.resets_at == window.resets_at and priority in share.floors:
            return share.floors[priority]
        hour_left = min((window.resets_at - self.allowance.clock()) / HOUR, 1)
        # What urgent work needs grows with the limit, as that does with the repositories, but more slowly.
        scale = min(window.limit, (window.limit + _SMALL_LIMIT) / 2)
        for_later = _RESERVES[priority].for_later * scale * hour_left
        for_last_reds = window.scaled(_FOR_LAST_REDS) if priority > Priority.RED else 0
        return self._always_kept(priority, window) + for_later + for_last_reds

    def _always_kept(self, priority: Priority, window: _Window) -> float:
        yields = self.allowance.is_shared and priority > Priority.ISSUES
        kept = _RESERVES[priority].always + (_FOR_OTHER_WORKFLOWS if yields else 0)
        for_each = _FOR_A_SYNC if priority >= Priority.RED else _FOR_A_LIST
        return window.scaled(kept) + self._waiting * for_each
