"""What an issue remembers in its hidden part, which outlives the database. The fields' names are a format."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from flakewarden.model.guards import KnownFlakes
from flakewarden.model.identity import TestId
from flakewarden.model.platforms import EVERYWHERE, covers

LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
_MOST_SPELLS = 10


class State(StrEnum):
    SKIPPED = "skipped"
    MUTED = "muted"
    CLOSED = "closed"


class Tally(NamedTuple):
    """Clean passes since the last failure."""

    passes: int = 0
    jobs: int = 0
    failed_at: datetime = LONG_AGO


class Spell(NamedTuple):
    """A time for which a test was disabled."""

    start: datetime
    end: datetime | None  # none while it lasts


class JobName(NamedTuple):
    """One job through many runs, whatever its shard."""

    workflow: str
    name: str


@dataclass(frozen=True)
class Progress:
    """How far a test's recovery has come."""

    as_of: datetime = LONG_AGO  # jobs that ended by then are counted
    quiet_since: datetime = LONG_AGO  # its last failure, or when it was disabled on a new platform
    trunk_failed_at: datetime = LONG_AGO
    longest_gap: int = 0  # the most passes that it has had between two failures
    streak: Tally = field(default_factory=Tally)  # while muted, on trunk and branches
    trunk: Mapping[str, Tally] = field(default_factory=dict)  # by platform
    runs_on_trunk: bool = False
    fails_alone_in: tuple[JobName, ...] = ()  # the rerun-disabled jobs in which it has flaked while muted


@dataclass(frozen=True)
class Memory:
    """What an issue remembers of one test, which may have left it."""

    state: State = State.CLOSED
    platforms: tuple[str, ...] = ()
    # When the state last changed, by platform. `EVERYWHERE` stands for those not named.
    changed: Mapping[str, datetime] = field(default_factory=dict)
    first_flake: datetime | None = None  # of those for which the rules disabled it; none if a person did
    branches_only: bool = False  # trunk did not run it when the rules disabled it
    closes: int = 0
    recovered: bool = False  # the rules closed it, and not a person or a stale bot
    progress: Progress = Progress()
    notices: tuple[str, ...] = ()  # the keys of those that were given
    known_flakes: KnownFlakes | None = None
    muted_by_hand: bool = False
    flaked_in: tuple[JobName, ...] = ()
    scope: str = ""  # of a test that had no namesake when it was disabled, so that its issue shows none
    from_log: bool = False  # no report had named it when it was disabled
    disabled_at: datetime = LONG_AGO  # when this spell began; if that is not known, it began with its issue
    spells: tuple[Spell, ...] = ()  # the latest that have ended
    fails_one_in: int = 0  # tries, when its rate was first known

    @property
    def is_guardable(self) -> bool:
        """The rules disabled it, and no person has muted it since."""
        return self.first_flake is not None and not self.muted_by_hand

    def without_guard(self) -> "Memory":
        return replace(self, known_flakes=None, muted_by_hand=True)

    def since(self, platform: str) -> datetime:
        """When its state on that platform last changed."""
        return self.changed.get(platform) or self.changed.get(EVERYWHERE, LONG_AGO)

    def moved(self, state: State, platforms: tuple[str, ...], at: datetime) -> "Memory":
        """Every change starts afresh, on the platforms that it touches."""
        if state is self.state and (state is State.CLOSED or set(platforms) == set(self.platforms)):
            return self
        at = at.replace(microsecond=0)  # GitHub dates runs in whole seconds
        return self._closed(at) if state is State.CLOSED else self._disabled(state, platforms, at)

    def _closed(self, at: datetime) -> "Memory":
        ended = [Spell(self.disabled_at, at)] if self.platforms else []
        return Memory(
            changed={EVERYWHERE: at},
            spells=(*self.spells, *ended)[-_MOST_SPELLS:],
            closes=self.closes + 1,
            progress=Progress(longest_gap=self.progress.longest_gap),  # in case a person reopens it
            scope=self.scope,
            from_log=self.from_log,
        )

    def _disabled(self, state: State, platforms: tuple[str, ...], at: datetime) -> "Memory":
        def is_touched(platform: str) -> bool:
            old_state = self.state if covers(self.platforms, [platform]) else State.CLOSED
            new_state = state if covers(platforms, [platform]) else State.CLOSED
            return new_state is not old_state

        names = sorted({EVERYWHERE, *self.changed, *self.platforms, *platforms})
        untouched = {name: tally for name, tally in self.progress.trunk.items() if not is_touched(name)}
        progress = replace(self.progress, streak=Tally(), trunk=untouched)
        if state is not self.state:
            progress = replace(progress, as_of=at)
        if not all(covers(self.platforms, [platform]) for platform in platforms):
            progress = replace(progress, quiet_since=at, fails_alone_in=())
        return replace(
            self,
            state=state,
            platforms=platforms,
            changed={name: at if is_touched(name) else self.since(name) for name in names},
            progress=progress,
            recovered=False,
            disabled_at=self.disabled_at if self.platforms else at,
        )


@dataclass(frozen=True)
class Marker:
    memories: Mapping[TestId, Memory] = field(default_factory=dict)
    by_bot: bool = False  # written by the rules or the CLI, not typed into GitHub
    opened_at: datetime = LONG_AGO  # when the rules last opened or reopened it
    written_at: datetime = LONG_AGO  # never, if the issue is not yet adopted
    auto_skipped: bool = False  # `auto` chose to skip, so it may choose again
    seen: str = ""  # the issue's `digest` when this was written
    answered: bool = False  # it has our comment on what it disables
    follows: int | None = None  # a locked issue for the same test
    owners: tuple[str, ...] = ()  # of all its tests
    test_owners: tuple[tuple[str, tuple[str, ...]], ...] = ()  # by name, for each test that was looked up
    cause: str = ""  # a digest of the failure that a group's members share
    open_since: datetime | None = None  # as far as the bot has seen
    reminded: bool = False
