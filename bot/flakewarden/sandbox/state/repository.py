"""A repository, and the ways to fill it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from .checks import CheckRun
from .issues import IssueHolder, SandboxIssue, SandboxPullRequest
from .profile import MAINTAINER
from .runs import SandboxJob, SandboxRun
from .world import World, as_bytes

CONTRIBUTOR = "contributor"
"""The stranger who owns a fork when no other is named."""


class SandboxRepository(IssueHolder):
    """A public repository. Set `archived`, or clear `has_issues`, to have the API refuse as GitHub would."""

    def __init__(self, world: World, full_name: str, default_branch: str, *, is_fork: bool = False) -> None:
        super().__init__(world, full_name, default_branch, is_fork=is_fork)
        self.runs: dict[int, SandboxRun] = {}
        self.check_runs: list[CheckRun] = []
        self._forks: dict[str, SandboxRepository] = {}
        self.put_file("README.md", f"# {self.name}\n")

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
