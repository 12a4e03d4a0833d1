"""What an issue disables, and how a change to that is noted in its marker."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, Self

from flakewarden.model.identity import TestId
from flakewarden.model.issues.marker import LONG_AGO, Marker, Memory, Spell, State
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.model.pull_requests import FixingPull
from flakewarden_shared.fixes import Fixes
from flakewarden_shared.guard import Guard
from flakewarden_shared.matching import Matching

_CLOSES_WITHIN = timedelta(minutes=10)  # of a merge; GitHub does it in the background
_NO_MEMORY = Memory()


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
        if EVERYWHERE in (*self.platforms, *platforms):
            return self.on(self.test, (EVERYWHERE,))
        new = tuple(platform for platform in platforms if platform not in self.platforms)
        return replace(self, platforms=self.platforms + new, spelling=self.spelling + new)


@dataclass(frozen=True)
class JobEntry:
    """A whole job, as an issue names it."""

    name: str
    state: str  # "disabled" or "unstable"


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

    @property
    def named(self) -> set[TestId]:
        """The tests that it names, or once did."""
        return {*self.marker.memories, *(entry.test for entry in self.entries)}

    @property
    def digest(self) -> str:
        """Changes when what it disables does."""
        entries = [(*entry.test, entry.spelling) for entry in self.entries]
        job = self.job and (self.job.name, self.job.state)
        shown = ((self.state.value, entries, self.problems), job)
        return hashlib.sha256(ascii(shown).encode()).hexdigest()[:12]

    def fixed_by(self, fixes: Fixes) -> list[Entry]:
        names = fixes.among(self.number, [entry.test.name for entry in self.entries])
        return [entry for entry in self.entries if entry.test.name in names]

    def merged_fix(self, closed_at: datetime) -> FixingPull | None:
        """The pull request whose merge closed it at that time."""
        by_distance = {abs(closed_at - pull.merged_at): pull for pull in self.fixing_pulls if pull.merged_at}
        near = [distance for distance in by_distance if distance <= _CLOSES_WITHIN]
        return by_distance[min(near)] if near else None

    # What it says of one test.

    def entry(self, test: TestId) -> Entry | None:
        return next((entry for entry in self.entries if entry.test == test), None)

    def memory(self, test: TestId) -> Memory:
        """Blank until the marker has noticed the test."""
        return self.marker.memories.get(test, _NO_MEMORY)

    def guard(self, test: TestId) -> Guard | None:
        """None unless it is muted, and by the rules: the marker may be behind a person's change of label."""
        memory = self.memory(test)
        is_muted = self.state is State.MUTED and memory.state is State.MUTED
        return memory.known_flakes.guard if is_muted and memory.known_flakes else None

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
        return dict(self.marker.test_owners).get(str(test), () if self.group else self.marker.owners)

    def is_from_log(self, test: TestId) -> bool:
        return self.memory(test).from_log

    def target(self, test: TestId) -> TestId:
        """The name with the scope that it had when it was disabled, which leaves out a later namesake."""
        return test.within(test.scope or self.memory(test).scope)

    def target_among(self, test: TestId, known: Iterable[TestId], matching: Matching) -> TestId:
        """Its `target`. A name from a log gives way to the one test in `known` that it fits."""
        target = self.target(test)
        if not self.is_from_log(test):
            return target
        return TestId(*matching.as_reported(target, known), target.scope)

    # Changed copies.

    def marked(self, **changes: Any) -> "Issue":
        return replace(self, marker=replace(self.marker, **changes))

    def remembering(self, test: TestId, memory: Memory) -> "Issue":
        return self.marked(memories={**self.marker.memories, test: memory})

    def listing(self, entry: Entry, at: datetime) -> "Issue":
        """With `entry` added, or in the place of the one for its test."""
        entries = {old.test: old for old in self.entries} | {entry.test: entry}
        return replace(self, entries=tuple(entries.values())).noticing(at)

    def without(self, tests: set[TestId], at: datetime) -> "Issue":
        """With `tests` let back in. The last to go close the issue, and stay in its text."""
        rest = tuple(entry for entry in self.entries if entry.test not in tests)
        changed = replace(self, entries=rest) if rest else replace(self, state=State.CLOSED)
        return changed.noticing(at)

    def noticing(self, at: datetime) -> "Issue":
        """With its memories brought into line with what it shows, which changed at `at`."""
        listed = {entry.test: self._noticed(entry, at) for entry in self.entries}
        unlisted = {
            test: memory.moved(State.CLOSED, (), at)
            for test, memory in self.marker.memories.items()
            if test not in listed
        }
        return self.marked(memories=unlisted | listed)

    def _noticed(self, entry: Entry, at: datetime) -> Memory:
        memory = self.marker.memories.get(entry.test)
        if memory is None:
            # A person who names a test has weighed its older flakes on every platform.
            memory = Memory(changed={EVERYWHERE: at.replace(microsecond=0)}, closes=int(not self.is_open))
        memory = memory.moved(self.state, entry.platforms, at)
        if self.marker.memories or self.reopened:
            return memory
        return replace(memory, disabled_at=self.created_at)  # `at` may be that of any later comment
