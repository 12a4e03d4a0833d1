"""Issues and pull requests, with their comments and labels."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from .profile import MAINTAINER, RepositoryProfile
from .world import World


@dataclass(kw_only=True)
class Label:
    id: int
    name: str
    color: str = "ededed"
    description: str | None = None


@dataclass(eq=False, kw_only=True)
class SandboxComment:
    issue: SandboxIssue = field(repr=False)
    id: int
    body: str
    author: str
    created_at: datetime
    updated_at: datetime

    def edit(self, body: str) -> None:
        with self.issue.changing() as now:
            self.body, self.updated_at = body, now


@dataclass(kw_only=True)
class Event:
    """Of the many kinds that GitHub records, only `closed` and `reopened`."""

    id: int
    kind: str
    created_at: datetime


@dataclass(eq=False, kw_only=True)
class SandboxIssue:
    """An issue. Its methods act as a person would, and move `updated_at`; setting a field does not."""

    repo: IssueHolder = field(repr=False)
    id: int
    number: int
    title: str
    body: str
    author: str
    labels: list[str]
    created_at: datetime
    updated_at: datetime
    state: str = "open"
    state_reason: str | None = None
    closed_at: datetime | None = None
    closed_by: str | None = None
    locked: bool = False
    comments: list[SandboxComment] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    @property
    def html_url(self) -> str:
        return f"{self.repo.html_url}/issues/{self.number}"

    @contextmanager
    def changing(self) -> Iterator[datetime]:
        with self.repo.world.lock:
            self.updated_at = self.repo.world.now()
            yield self.updated_at

    def edit(
        self, *, title: str | None = None, body: str | None = None, labels: Iterable[str] | None = None
    ) -> None:
        """Change what is given. `labels` replaces the whole set."""
        with self.changing():
            if title is not None:
                self.title = title
            if body is not None:
                self.body = body
            if labels is not None:
                self.labels = self.repo.ensure_labels(labels)

    def close(self, reason: str = "completed", *, by: str = MAINTAINER) -> None:
        with self.changing() as now:
            self.state, self.state_reason, self.closed_at, self.closed_by = "closed", reason, now, by
            self.events.append(Event(id=self.repo.world.next_id(), kind="closed", created_at=now))

    def reopen(self) -> None:
        with self.changing() as now:
            self.state, self.state_reason, self.closed_at, self.closed_by = "open", "reopened", None, None
            self.events.append(Event(id=self.repo.world.next_id(), kind="reopened", created_at=now))

    def lock(self) -> None:
        with self.changing():
            self.locked = True

    def comment(self, body: str, author: str = MAINTAINER) -> SandboxComment:
        with self.changing() as now:
            comment = SandboxComment(
                issue=self,
                id=self.repo.world.next_id(),
                body=body,
                author=author,
                created_at=now,
                updated_at=now,
            )
            self.comments.append(comment)
            return comment

    def delete(self) -> None:
        """Leave every listing without a trace. The number answers 410 from now on."""
        with self.changing():
            del self.repo.issues[self.number]
            self.repo.departed[self.number] = None

    def transfer(self, to: IssueHolder) -> None:
        """Move to another repository, under a new number. The old one answers 301 from now on."""
        with self.changing():
            del self.repo.issues[self.number]
            self.repo.departed[self.number] = self
            self.repo, self.number = to, to.next_number()
            self.labels = [label.name for name in self.labels if (label := to.label(name))]
            to.issues[self.number] = self


@dataclass(eq=False, kw_only=True)
class SandboxPullRequest(SandboxIssue):
    """An issue that proposes `branch` of `head_repo`."""

    head_repo: IssueHolder = field(repr=False)
    branch: str
    commits: list[str]
    merged_at: datetime | None = None

    @property
    def sha(self) -> str:
        return self.commits[-1]

    @property
    def html_url(self) -> str:
        return f"{self.repo.html_url}/pull/{self.number}"

    def push(self) -> str:
        """Add a commit, and return its sha."""
        with self.changing():
            self.commits.append(self.repo.world.next_sha())
            return self.sha

    def merge(self, *, closing: Iterable[SandboxIssue] = ()) -> None:
        """`closing` are the issues that its text closes."""
        self.close()
        self.merged_at = self.closed_at
        for issue in closing:
            issue.close()


class IssueHolder(RepositoryProfile):
    """A repository as far as its issues, pull requests and labels go."""

    def __init__(self, world: World, full_name: str, default_branch: str, *, is_fork: bool) -> None:
        super().__init__(world, full_name, default_branch, is_fork=is_fork)
        self.issues: dict[int, SandboxIssue] = {}
        self.pulls: dict[int, SandboxPullRequest] = {}
        self.departed: dict[int, SandboxIssue | None] = {}
        """By the number it had here: an issue that was transferred, or None for a deleted one."""
        self.labels: list[Label] = []
        self._numbers = itertools.count(1)

    def issues_and_pulls(self) -> list[SandboxIssue]:
        """To most of GitHub's API, a pull request is an issue too."""
        return [*(self.issues.values() if self.has_issues else ()), *self.pulls.values()]

    def next_number(self) -> int:
        return next(self._numbers)

    def label(self, name: str) -> Label | None:
        return next((label for label in self.labels if label.name.lower() == name.lower()), None)

    def ensure_label(self, name: str) -> Label:
        if not (label := self.label(name)):
            self.labels.append(label := Label(id=self.world.next_id(), name=name))
        return label

    def ensure_labels(self, names: Iterable[str]) -> list[str]:
        """The names as the repository spells them, each once. Unknown labels are created."""
        return list(dict.fromkeys(self.ensure_label(name).name for name in names))
