"""What is disabled, as the issues tell it, and what their markers remember."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple, Self

from flakewarden.model.guards import KnownFlakes
from flakewarden.model.identity import TestId
from flakewarden.model.platforms import EVERYWHERE, covers
from flakewarden.model.pull_requests import FixingPull
from flakewarden_shared.fixes import Fixes
from flakewarden_shared.guard import Guard
from flakewarden_shared.matching import Matching

LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
_MOST_SPELLS = 10
_CLOSES_WITHIN = timedelta(minutes=10)  # of a merge; GitHub does it in the background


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


class FlakedJob(NamedTuple):
    """A job in which a test has flaked, whatever its shard."""

    workflow: str
    name: str


@dataclass(frozen=True)
class Progress:
    """How far recovery has come. Kept in the marker, it outlives the database."""

    as_of: datetime = LONG_AGO  # jobs that ended by then are counted
    quiet_since: datetime = LONG_AGO
    trunk_failed_at: datetime = LONG_AGO
    longest_gap: int = 0
    streak: Tally = field(default_factory=Tally)
    trunk: Mapping[str, Tally] = field(default_factory=dict)  # by platform
    runs_on_trunk: bool = False
    fails_alone_in: tuple[FlakedJob, ...] = ()  # rerun-disabled jobs, whose passes so tell something


@dataclass(frozen=True)
class Memory:
    """What an issue remembers of one test, which may have left it."""

    state: State = State.CLOSED
    platforms: tuple[str, ...] = ()
    # When the state last changed, by platform. `EVERYWHERE` stands for those not named.
    changed: Mapping[str, datetime] = field(default_factory=dict)
    first_flake: datetime | None = None
    branches_only: bool = False  # trunk did not run it when the rules disabled it
    closes: int = 0
    recovered: bool = False  # the rules closed it, and not a person or a stale bot
    progress: Progress = Progress()
    notices: tuple[str, ...] = ()
    known_flakes: KnownFlakes | None = None
    muted_by_hand: bool = False
    flaked_in: tuple[FlakedJob, ...] = ()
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
        return self.changed.get(platform) or self.changed.get(EVERYWHERE, LONG_AGO)

    def moved(self, state: State, platforms: tuple[str, ...], at: datetime) -> "Memory":
        """Every change starts afresh, on the platforms that it touches."""
        if state is self.state and (state is State.CLOSED or set(platforms) == set(self.platforms)):
            return self
        at = at.replace(microsecond=0)  # GitHub dates runs in whole seconds
        if state is State.CLOSED:
            kept = Progress(longest_gap=self.progress.longest_gap)  # in case a person reopens it
            ended = [Spell(self.disabled_at, at)] if self.platforms else []
            return Memory(
                changed={EVERYWHERE: at},
                spells=(*self.spells, *ended)[-_MOST_SPELLS:],
                closes=self.closes + 1,
                progress=kept,
                scope=self.scope,
                from_log=self.from_log,
            )

        def touched(platform: str) -> bool:
            was, is_now = covers(self.platforms, [platform]), covers(platforms, [platform])
            return was != is_now or (is_now and state is not self.state)

        names = {EVERYWHERE, *self.changed, *self.platforms, *platforms}
        changed = {name: at if touched(name) else self.since(name) for name in sorted(names)}
        wider = not all(covers(self.platforms, [platform]) for platform in platforms)
        progress = Progress(
            quiet_since=at if wider else self.progress.quiet_since,
            trunk_failed_at=self.progress.trunk_failed_at,
            longest_gap=self.progress.longest_gap,
            trunk={name: tally for name, tally in self.progress.trunk.items() if not touched(name)},
            as_of=self.progress.as_of if state is self.state else at,
            runs_on_trunk=self.progress.runs_on_trunk,
            fails_alone_in=() if wider else self.progress.fails_alone_in,
        )
        return replace(
            self,
            state=state,
            platforms=platforms,
            changed=changed,
            progress=progress,
            recovered=False,
            disabled_at=self.disabled_at if self.platforms else at,
        )


@dataclass(frozen=True)
class Entry:
    """One test, as an issue names it."""

    test: TestId
    platforms: tuple[str, ...]  # none if all are misspelt
    spelling: tuple[str, ...]  # the platforms as typed, misspelt ones too; none for all

    @classmethod
    def on(cls, test: TestId, platforms: tuple[str, ...]) -> Self:
        return cls(test, (EVERYWHERE,), ()) if EVERYWHERE in platforms else cls(test, platforms, platforms)

    def widened(self, platforms: tuple[str, ...]) -> Self:
        if covers(self.platforms, []) or covers(platforms, []):
            return self.on(self.test, (EVERYWHERE,))
        new = tuple(platform for platform in platforms if platform not in self.platforms)
        return replace(self, platforms=self.platforms + new, spelling=self.spelling + new)


@dataclass(frozen=True)
class JobEntry:
    """A whole job, as an issue names it."""

    name: str
    state: str  # "disabled" or "unstable"


@dataclass(frozen=True)
class Marker:
    """The hidden part of an issue."""

    memories: Mapping[TestId, Memory] = field(default_factory=dict)
    by_bot: bool = False  # written by the rules or the CLI, not typed into GitHub
    opened_at: datetime = LONG_AGO  # when the rules last opened or reopened it
    written_at: datetime = LONG_AGO  # never, if the issue is not yet adopted
    auto_skipped: bool = False  # `auto` chose to skip, so it may choose again
    seen: str = ""  # a digest of what it disabled then
    answered: bool = False  # it has our comment on what it disables
    follows: int | None = None  # a locked issue for the same test
    owners: tuple[str, ...] = ()  # when it was opened
    test_owners: tuple[tuple[str, tuple[str, ...]], ...] = ()  # the same, by each test's name
    cause: str = ""  # a digest of the failure that a group's members share
    open_since: datetime | None = None  # as far as the bot has seen
    reminded: bool = False


@dataclass(frozen=True)
class Issue:
    """A DISABLED or UNSTABLE issue by a trusted author."""

    state: State
    entries: tuple[Entry, ...]
    number: int = 0  # none yet
    url: str = ""
    created_at: datetime = LONG_AGO
    changed_at: datetime = LONG_AGO  # closed or, if open, last updated
    marker: Marker = field(default_factory=Marker)
    job: JobEntry | None = None
    group: bool = False
    held: bool = False
    locked: bool = False
    reopened: bool = False
    by_person: bool = False
    own: bool = False  # the bot wrote it, and not a person whose token the bot shares
    problems: tuple[str, ...] = ()
    fixing_pulls: tuple[FixingPull, ...] = ()

    @property
    def is_open(self) -> bool:
        return self.state is not State.CLOSED

    @property
    def adopted(self) -> bool:
        return self.marker.written_at != LONG_AGO

    @property
    def disabled_since(self) -> datetime:
        return max(self.created_at, self.marker.opened_at)

    def spells(self, test: TestId) -> list[Spell]:
        """Oldest first. The marker must have noticed what the issue shows."""
        memory = self.memory(test)
        ended = [Spell(max(start, self.created_at), end) for start, end in memory.spells]
        if memory.platforms:
            return [*ended, Spell(max(memory.disabled_at, self.disabled_since), None)]
        if memory.closes and not ended:  # it was let back in before a marker kept spells
            end = memory.since(EVERYWHERE)
            return [Spell(self.disabled_since if self.disabled_since <= end else self.created_at, end)]
        return ended

    def owners_of(self, test: TestId) -> tuple[str, ...]:
        """A group's owners are not each member's."""
        return dict(self.marker.test_owners).get(str(test), ()) if self.group else self.marker.owners

    @property
    def named(self) -> set[TestId]:
        """The tests that it names, or once did."""
        return {*self.marker.memories, *(entry.test for entry in self.entries)}

    @property
    def digest(self) -> str:
        """Changes when what it disables does."""
        shown = (self.state.value, [(*entry.test, entry.spelling) for entry in self.entries], self.problems)
        return hashlib.sha256(
            ascii((shown, self.job and (self.job.name, self.job.state))).encode()
        ).hexdigest()[:12]

    def marked(self, **changes: Any) -> "Issue":
        return replace(self, marker=replace(self.marker, **changes))

    def entry(self, test: TestId) -> Entry | None:
        return next((entry for entry in self.entries if entry.test == test), None)

    def fixed_by(self, fixes: Fixes) -> list[Entry]:
        names = fixes.among(self.number, [entry.test.name for entry in self.entries])
        return [entry for entry in self.entries if entry.test.name in names]

    def merged_fix(self, closed_at: datetime) -> FixingPull | None:
        """The pull request whose merge closed it at that time."""
        merged = {abs(closed_at - pull.merged_at): pull for pull in self.fixing_pulls if pull.merged_at}
        return merged[min(merged)] if merged and min(merged) <= _CLOSES_WITHIN else None

    def memory(self, test: TestId) -> Memory:
        return self.marker.memories[test]

    def target(self, test: TestId) -> TestId:
        """What it disables under that name, which is no namesake that came later."""
        return test.within(test.scope or self.marker.memories.get(test, Memory()).scope)

    def is_from_log(self, test: TestId) -> bool:
        return self.marker.memories.get(test, Memory()).from_log

    def target_among(self, test: TestId, known: Iterable[TestId], matching: Matching) -> TestId:
        """Its `target`. If a log named that, as reports spell the one test in `known` that it fits."""
        target = self.target(test)
        if not self.is_from_log(test):
            return target
        return TestId(*matching.as_reported(target, known), target.scope)

    def guard(self, test: TestId) -> Guard | None:
        """None unless it is muted, and by the rules: the marker may be behind a person's change of label."""
        memory = self.marker.memories.get(test, Memory())
        muted = self.state is State.MUTED and memory.state is State.MUTED
        return memory.known_flakes.guard if muted and memory.known_flakes else None

    def remembering(self, test: TestId, memory: Memory) -> "Issue":
        return self.marked(memories={**self.marker.memories, test: memory})

    def listing(self, entry: Entry, at: datetime) -> "Issue":
        """With `entry` added, or in the place of the one for its test."""
        entries = {old.test: old for old in self.entries} | {entry.test: entry}
        return replace(self, entries=tuple(entries.values())).noticing(at)

    def without(self, tests: set[TestId], at: datetime) -> "Issue":
        """With `tests` let back in. The last to go close the issue, and stay in its text."""
        rest = tuple(entry for entry in self.entries if entry.test not in tests)
        return (replace(self, entries=rest) if rest else replace(self, state=State.CLOSED)).noticing(at)

    def noticing(self, at: datetime) -> "Issue":
        """With its memories brought into line with what it shows, which changed at `at`."""
        return self.marked(memories=dict(self._noticed(at)))

    def _noticed(self, at: datetime) -> Iterator[tuple[TestId, Memory]]:
        listed = {entry.test: entry for entry in self.entries}
        for test, memory in self.marker.memories.items():
            if test not in listed:
                yield test, memory.moved(State.CLOSED, (), at)
        # A person who names a test has weighed its older flakes on every platform.
        unknown = Memory(changed={EVERYWHERE: at.replace(microsecond=0)}, closes=int(not self.is_open))
        for test, entry in listed.items():
            memory = self.marker.memories.get(test, unknown).moved(self.state, entry.platforms, at)
            is_from_the_start = not (self.marker.memories or self.reopened)  # `at` may be any later comment's
            yield test, replace(memory, disabled_at=self.created_at) if is_from_the_start else memory
