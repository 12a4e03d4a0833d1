"""An issue on its way from what GitHub holds to what it should hold."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue, Marker, State
from flakewarden.rules.verdicts import Change, Kind


@dataclass
class IssueEdit:
    before: Issue | None
    issue: Issue
    changes: list[Change] = field(default_factory=list)
    opens: bool = False

    @classmethod
    def of(cls, issue: Issue) -> Self:
        """Whatever differs from the marker is a person's edit, made by the time of the last update."""
        noticed = issue.noticing(issue.changed_at)
        for test, memory in issue.marker.memories.items():
            if memory.state is State.SKIPPED and noticed.memory(test).state is State.MUTED:
                noticed = noticed.remembering(test, noticed.memory(test).without_guard())
        return cls(issue, noticed)

    @classmethod
    def new(cls, *, group: bool = False, follows: int | None = None) -> Self:
        marker = Marker(by_bot=True, follows=follows)
        return cls(None, Issue(State.CLOSED, (), marker=marker, group=group, own=True))

    @property
    def is_tended(self) -> bool:
        """Whether the rules may move its tests."""
        return self.issue.is_open and not self.issue.held

    def note(self, kind: Kind, reason: str, test: TestId | None = None) -> None:
        self.changes.append(Change(kind, reason, test))

    def remember(self, test: TestId, **changes: Any) -> None:
        self.issue = self.issue.remembering(test, replace(self.issue.memory(test), **changes))

    def disable(self, entry: Entry, state: State, reason: str, now: datetime) -> None:
        """List a test. `state` is for an issue that is not open; an open group keeps its own."""
        if not self.issue.is_open:
            self.opens = True
            self.issue = replace(self.issue, state=state, entries=(), job=None)
            self.issue = self.issue.marked(open_since=None, reminded=False)
        self.issue = self.issue.listing(entry, now)
        opening = Kind.REOPEN if self.before else Kind.OPEN
        self.note(opening if self.opens else Kind.JOIN, reason, entry.test)

    def move(self, state: State, now: datetime) -> None:
        self.issue = replace(self.issue, state=state).noticing(now)

    def release(self, reasons: dict[TestId, str], now: datetime, kind: Kind = Kind.CLOSE) -> None:
        """Let tests back in. `kind` is for an issue that this closes."""
        self.issue = self.issue.without(set(reasons), now)
        for test, reason in reasons.items():
            self.note(Kind.LEAVE if self.issue.is_open else kind, reason, test)
