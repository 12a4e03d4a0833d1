"""A repository, and the ways to fill it."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from .checks import CheckRun
from .git import Git
from .issues import MAINTAINER, Label, SandboxIssue, SandboxPullRequest
from .runs import SandboxJob, SandboxRun
from .world import World, as_bytes

Role = Literal["admin", "maintain", "write", "triage", "read"]

CONTRIBUTOR = "contributor"
"""The stranger who owns a fork when no other is named."""


class SandboxRepository:
    """A public repository. Set `archived`, or clear `has_issues`, to have the API refuse as GitHub would."""

    def __init__(self, world: World, full_name: str, default_branch: str, *, is_fork: bool = False) -> None:
        self.world = world
        self.id = world.next_id()
        self.full_name = full_name
        self.former_names: list[str] = []
        self.default_branch = default_branch
        self.is_fork = is_fork
        self.created_at = world.now()
        self.archived = False
        self.has_issues = True
        self.collaborators: dict[str, Role] = {MAINTAINER: "write"}
        self.runs: dict[int, SandboxRun] = {}
        self.issues: dict[int, SandboxIssue] = {}
        self.pulls: dict[int, SandboxPullRequest] = {}
        self.departed: dict[int, SandboxIssue | None] = {}
        """By the number it had here: an issue that was transferred, or None for a deleted one."""
        self.labels: list[Label] = []
        self.check_runs: list[CheckRun] = []
        self.git = Git(world)
        self._forks: dict[str, SandboxRepository] = {}
        self._numbers = itertools.count(1)
        self.put_file("README.md", f"# {self.name}\n")

    def __repr__(self) -> str:
        return f"<Repository {self.full_name}>"

    @property
    def owner(self) -> str:
        return self.full_name.partition("/")[0]

    @property
    def name(self) -> str:
        return self.full_name.partition("/")[2]

    @property
    def url(self) -> str:
        return f"{self.world.url}/repos/{self.full_name}"

    @property
    def html_url(self) -> str:
        return f"{self.world.web_url}/{self.full_name}"

    def rename(self, full_name: str) -> None:
        """Take a new name, or a new owner. The old name redirects: 301 for reads, 307 for writes."""
        with self.world.lock:
            self.former_names.append(self.full_name)
            self.full_name = full_name

    def role(self, login: str) -> Role:
        return self.collaborators.get(login, "read")

    def can_push(self, login: str) -> bool:
        return self.role(login) in ("admin", "maintain", "write")

    def put_file(self, path: str, content: str | bytes, branch: str | None = None) -> None:
        """Commit a file, to the default branch unless another is named."""
        with self.world.lock:
            branch = branch or self.default_branch
            self.git.commit_file(branch, path, as_bytes(content), message=f"Write {path}", author=MAINTAINER)

    def file(self, path: str, branch: str | None = None) -> bytes | None:
        with self.world.lock:
            blob = self.git.blob_at(branch or self.default_branch, path)
            return self.git.blobs[blob] if blob else None

    def add_run(
        self,
        jobs: Sequence[SandboxJob] = (),
        *,
        sha: str | None = None,
        branch: str | None = None,
        event: str | None = None,
        workflow: str = "CI",
        fork: bool = False,
        at: datetime | None = None,
        duration: timedelta = timedelta(),
        status: str = "completed",
        pull_request: SandboxPullRequest | None = None,
    ) -> SandboxRun:
        """Run `jobs` side by side, from `at` (now) and for `duration`. Each uploads its artifacts as it ends.

        By default the run is for a push of a new commit to the default branch. A `pull_request` gives it
        its event, commit, branch and fork instead.

        With `status="in_progress"` the run stays open until `Run.finish`. Meanwhile each job ends, and its
        artifacts appear, when the clock reaches its end.
        """
        with self.world.lock:
            if pull_request:
                head_repo = pull_request.head_repo
                sha, branch = sha or pull_request.sha, branch or pull_request.branch
            else:
                head_repo = self._fork(CONTRIBUTOR) if fork else self
            run = SandboxRun(
                repo=self,
                head_repo=head_repo,
                id=self.world.next_id(),
                number=len(self.runs) + 1,
                workflow=workflow,
                event=event or ("pull_request" if pull_request else "push"),
                branch=branch or self.default_branch,
                sha=sha or self.world.next_sha(),
                created_at=at or self.world.now(),
            )
            run.start_attempt(jobs, at=run.created_at, duration=duration, status=status)
            self.runs[run.id] = run
            return run

    def open_issue(
        self,
        title: str,
        body: str = "",
        *,
        author: str = MAINTAINER,
        labels: Iterable[str] = (),
        at: datetime | None = None,
    ) -> SandboxIssue:
        with self.world.lock:
            issue = SandboxIssue(title=title, body=body, author=author, **self._opening(labels, at))
            self.issues[issue.number] = issue
            return issue

    def open_pull_request(
        self,
        title: str,
        body: str = "",
        *,
        author: str | None = None,
        branch: str | None = None,
        fork: bool = False,
        labels: Iterable[str] = (),
        at: datetime | None = None,
    ) -> SandboxPullRequest:
        """Propose a new branch with one new commit: the maintainer's or, with `fork`, a stranger's."""
        with self.world.lock:
            author = author or (CONTRIBUTOR if fork else MAINTAINER)
            pull = SandboxPullRequest(
                title=title,
                body=body,
                author=author,
                head_repo=self._fork(author) if fork else self,
                branch=branch or f"patch-{len(self.pulls) + 1}",
                commits=[self.world.next_sha()],
                **self._opening(labels, at),
            )
            self.pulls[pull.number] = pull
            return pull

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

    def _opening(self, labels: Iterable[str], at: datetime | None) -> dict[str, Any]:
        at = at or self.world.now()
        return {
            "repo": self,
            "id": self.world.next_id(),
            "number": self.next_number(),
            "labels": self.ensure_labels(labels),
            "created_at": at,
            "updated_at": at,
        }

    def _fork(self, owner: str) -> SandboxRepository:
        if owner not in self._forks:
            self._forks[owner] = SandboxRepository(
                self.world, f"{owner}/{self.name}", self.default_branch, is_fork=True
            )
        return self._forks[owner]
