"""Issues, their comments and labels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from flakewarden.github.api import Api, stamp
from flakewarden.github.errors import BlockedError, GitHubError, GoneError
from flakewarden.model.pull_requests import FixingPull
from flakewarden.model.raw_issue import HOLD, MUTED, SKIPPED, RawIssue, RawPull, without_secrets
from flakewarden_shared.fixes import read_fixes

ACTIONS_BOT = "github-actions[bot]"
_COLOURS = {SKIPPED: "d93f0b", MUTED: "fbca04", HOLD: "5319e7"}


class _User(BaseModel):
    login: str


class _Name(BaseModel):
    full_name: str


class _Label(BaseModel):
    name: str = ""


class _Pull(BaseModel):
    merged_at: datetime | None = None


class _Issue(BaseModel):
    number: int
    html_url: str
    repository_url: str | None = None
    title: str
    body: str | None = None
    labels: list[_Label | str] = []
    user: _User | None = None
    state: str
    state_reason: str | None = None
    locked: bool = False
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None
    pull_request: _Pull | None = None

    def raw(self) -> RawIssue:
        issue = RawIssue(
            self.number,
            self.html_url,
            # Anyone can title a pull request DISABLED. Without its title it is only a number.
            "" if self.pull_request is not None else self.title,
            without_secrets(self.body or ""),
            tuple(label if isinstance(label, str) else label.name for label in self.labels),
            self.user.login if self.user else "ghost",
            self.state == "open",
            self.locked,
            self.created_at,
            self.updated_at,
            self.closed_at,
            reopened=self.state_reason == "reopened",
        )
        if self.pull_request is None:
            return issue
        return RawPull(**vars(issue), fixing=self._fixing(self.pull_request.merged_at))

    def _fixing(self, merged_at: datetime | None) -> FixingPull | None:
        repository = "/".join(self.html_url.split("/")[-4:-2])
        fixes = read_fixes(self.title, self.body or "", repository)
        is_alive = self.state == "open" or merged_at
        return FixingPull(self.number, fixes, merged_at) if fixes.issues and is_alive else None


class _Event(BaseModel):
    event: str
    created_at: datetime


class _Comment(BaseModel):
    id: int
    body: str | None = None
    user: _User | None = None


@dataclass(frozen=True)
class Comment:
    id: int
    body: str


_ISSUE, _ISSUES, _COMMENTS = TypeAdapter(_Issue), TypeAdapter(list[_Issue]), TypeAdapter(list[_Comment])
_NAME, _EVENTS = TypeAdapter(_Name), TypeAdapter(list[_Event])


def may_be(login: str, author: str) -> bool:
    """GitHub tells no App's token who it is, so `ACTIONS_BOT` is a guess that any App may prove wrong."""
    return author == login or (login == ACTIONS_BOT and author.endswith("[bot]"))


class Tracker:
    def __init__(self, api: Api, repository: str) -> None:
        self._api, self._path = api, f"/repos/{repository}"
        self._labels: set[str] = set()

    def issues(self, state: str, since: datetime | None = None) -> Iterator[RawIssue]:
        """Issues and pull requests, by time of update; some may come twice.

        Each page starts where the last ended. Otherwise one closed meanwhile would hide another.
        """
        start, more = 0, True
        while more:
            query = {"state": state, "sort": "updated", "direction": "asc"}
            query |= {"since": stamp(since)} if since else {}
            page = self._api.page(f"{self._path}/issues", query, start=start)
            issues = page.as_(_ISSUES)
            yield from (issue.raw() for issue in issues)
            if more := page.has_next and bool(issues):
                reached = issues[-1].updated_at - timedelta(seconds=1)
                if since and reached <= since:  # a whole page from one second
                    start = page.end
                else:
                    start, since = 0, reached

    def newest(self) -> list[RawIssue]:
        query = {"state": "all", "sort": "created", "direction": "desc"}
        return [issue.raw() for issue in self._api.page(f"{self._path}/issues", query).as_(_ISSUES)]

    def issue(self, number: int) -> RawIssue | None:
        """None if it was deleted, or transferred to another repository."""
        try:
            issue = self._api.get(f"{self._path}/issues/{number}").as_(_ISSUE)
        except GoneError:
            return None
        if (issue.repository_url or self._path).lower().endswith(self._path.lower()):
            return issue.raw()
        if self._api.get(self._path).as_(_NAME).full_name != self._path.removeprefix("/repos/"):
            raise BlockedError("The repository was renamed during the sync. The next sync follows it.")
        return None

    def last_closed(self, number: int) -> datetime | None:
        """An issue that is reopened no longer says so itself."""
        try:
            replies = list(self._api.pages(f"{self._path}/issues/{number}/events"))
        except GoneError:
            return None
        events = (event for reply in replies for event in reply.as_(_EVENTS))
        return max((event.created_at for event in events if event.event == "closed"), default=None)

    def create(self, title: str, body: str, labels: Iterable[str]) -> RawIssue:
        fields = {"title": title, "body": body, "labels": list(labels)}
        try:
            return self._api.write("POST", f"{self._path}/issues", fields).as_(_ISSUE).raw()
        except GoneError as error:
            raise GitHubError(f"{error} Turn issues on in the repository's settings.", error.status) from None

    def edit(self, number: int, **fields: str | list[str]) -> RawIssue:
        return self._api.write("PATCH", f"{self._path}/issues/{number}", fields).as_(_ISSUE).raw()

    def find_comment(self, number: int, *, author: str, holding: str) -> Comment | None:
        for reply in self._api.pages(f"{self._path}/issues/{number}/comments"):
            for comment in reply.as_(_COMMENTS):
                is_by_author = comment.user and may_be(author, comment.user.login)
                if is_by_author and comment.body and holding in comment.body:
                    return Comment(comment.id, comment.body)
        return None

    def comment(self, number: int, body: str, *, replaces: Comment | None = None) -> bool:
        """Whether that took a write."""
        if replaces is None:
            self._api.write("POST", f"{self._path}/issues/{number}/comments", {"body": body})
        elif replaces.body != body:
            self._api.write("PATCH", f"{self._path}/issues/comments/{replaces.id}", {"body": body})
        return replaces is None or replaces.body != body

    def ensure_labels(self, labels: Iterable[str]) -> None:
        """GitHub does not always create a label that an issue names."""
        for label in sorted(set(labels) - self._labels):
            try:
                self._api.get(f"{self._path}/labels/{quote(label, safe='')}")
            except GoneError:
                self._create_label(label)
            self._labels.add(label)

    def _create_label(self, label: str) -> None:
        try:
            self._api.write(
                "POST", f"{self._path}/labels", {"name": label, "color": _COLOURS.get(label, "ededed")}
            )
        except GoneError:
            raise GitHubError(f"The token may not create the label {label}. Give it write access.") from None
        except GitHubError as error:
            if error.status != 422:  # someone was quicker
                raise
