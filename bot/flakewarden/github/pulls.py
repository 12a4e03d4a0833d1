"""Finds the pull request of a branch, which a fork's runs do not name, and the runs of its commit."""

from dataclasses import dataclass

from pydantic import BaseModel, TypeAdapter

from flakewarden.github.actions import WorkflowRun
from flakewarden.github.api import PAGE, Api
from flakewarden.triage.fixes import fixed_issues
from flakewarden.triage.heads import PullRequest
from flakewarden.triage.jobs import RunStatus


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


class _Runs(BaseModel):
    workflow_runs: list[WorkflowRun]


@dataclass(frozen=True)
class Listed:
    pull: PullRequest
    head: str  # owner:branch
    sha: str
    locked: bool


_PULLS, _RUNS = TypeAdapter(list[_Pull]), TypeAdapter(_Runs)


class Pulls:
    def __init__(self, api: Api, repository: str) -> None:
        self._api, self._repository = api, repository

    def newest(self, head: str = "") -> list[Listed]:
        """A page of the open pull requests: all of them, or those of one `owner:branch`."""
        query = {"state": "open", "sort": "created", "direction": "desc", "per_page": str(PAGE)}
        reply = self._api.get(f"/repos/{self._repository}/pulls", query | ({"head": head} if head else {}))
        return list(map(self._listed, reply.as_(_PULLS)))

    def runs_on(self, sha: str) -> list[RunStatus]:
        replies = self._api.pages(f"/repos/{self._repository}/actions/runs", {"head_sha": sha})
        return [run.status_of_run() for reply in replies for run in reply.as_(_RUNS).workflow_runs]

    def _listed(self, it: _Pull) -> Listed:
        fixes = fixed_issues(it.title, self._repository) | fixed_issues(it.body or "", self._repository)
        return Listed(PullRequest(it.number, it.base.ref, fixes), it.head.label or "", it.head.sha, it.locked)
