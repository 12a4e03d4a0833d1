"""Finds the pull request of a branch, which a fork's runs do not name."""

from dataclasses import dataclass

from pydantic import BaseModel, TypeAdapter

from flakewarden.github.api import Api
from flakewarden.model.pull_requests import PullRequest
from flakewarden_shared.fixes import read_fixes


class _Side(BaseModel):
    label: str | None = None
    ref: str
    sha: str


class _Pull(BaseModel):
    number: int
    title: str = ""
    body: str | None = None
    locked: bool = False
    head: _Side
    base: _Side


@dataclass(frozen=True)
class Listed:
    pull: PullRequest
    head: str  # owner:branch
    sha: str
    locked: bool


_PULLS = TypeAdapter(list[_Pull])


class Pulls:
    def __init__(self, api: Api, repository: str) -> None:
        self._api, self._repository = api, repository

    def newest(self, head: str = "") -> list[Listed]:
        """A page of the open pull requests: all of them, or those of one `owner:branch`."""
        query = {"state": "open", "sort": "created", "direction": "desc"}
        reply = self._api.page(f"/repos/{self._repository}/pulls", query | ({"head": head} if head else {}))
        return list(map(self._listed, reply.as_(_PULLS)))

    def _listed(self, pull: _Pull) -> Listed:
        fixes, head = read_fixes(pull.title, pull.body or "", self._repository), pull.head
        return Listed(PullRequest(pull.number, pull.base.ref, fixes), head.label or "", head.sha, pull.locked)
