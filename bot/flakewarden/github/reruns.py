"""Asks GitHub to re-run a run's failed jobs, and looks at what has to be fresh before that."""

from datetime import datetime

from pydantic import TypeAdapter

from flakewarden.github.api import Api
from flakewarden.github.errors import BlockedError, GitHubError, UnavailableError
from flakewarden.github.workflow_run import WorkflowRun, WorkflowRuns
from flakewarden.model.jobs import Run, RunStatus

# GitHub answers 403 to all of these, and only its words tell them apart.
_NO_PERMISSION = ("not accessible by", "must have", "permission")
_REFUSALS = {
    "already running": "It is running again already.",
    "month ago": "GitHub says that it is too old to re-run.",
    "cannot be retried": "GitHub says that it cannot be re-run.",
}


class NotRerunnableError(GitHubError):
    """GitHub will not re-run this run, though it may another."""


_RUN, _RUNS = TypeAdapter(WorkflowRun), TypeAdapter(WorkflowRuns)


class Rerunner:
    def __init__(self, api: Api, repository: str) -> None:
        self._api, self._path = api, f"/repos/{repository}/actions/runs"

    def status(self, run: Run) -> RunStatus:
        return self._api.get(f"{self._path}/{run.id}").as_(_RUN).status_of_run()

    def created_since(self, moment: datetime) -> list[RunStatus]:
        return [run.status_of_run() for run in self._latest(moment)]

    def rerun_by(self, login: str, *, created_since: datetime) -> list[RunStatus]:
        asked = [
            run.status_of_run()
            for run in self._latest(created_since)
            if run.triggering_actor and run.triggering_actor.login == login
        ]
        return [status for status in asked if status.attempt > 1]

    def rerun_failed_jobs(self, run: Run) -> None:
        """After an `UnavailableError` it may have started. After any other error it has not."""
        try:
            self._api.write("POST", f"{self._path}/{run.id}/rerun-failed-jobs", {})
        except (BlockedError, UnavailableError):
            raise
        except GitHubError as error:
            raise _told_apart(error) from None

    def _latest(self, since: datetime) -> list[WorkflowRun]:
        """With no filter, since a filtered list comes from an index that may lag."""
        runs: list[WorkflowRun] = []
        for reply in self._api.pages(self._path):
            runs += reply.as_(_RUNS).workflow_runs
            if runs and runs[-1].created_at < since:
                break
        return runs


def _told_apart(error: GitHubError) -> GitHubError:
    said = str(error).lower()
    if error.status == 307:
        return error
    if reason := next((reason for words, reason in _REFUSALS.items() if words in said), None):
        return NotRerunnableError(reason, error.status)
    if error.status == 403 and any(words in said for words in _NO_PERMISSION):
        cure = "Give the token or App the permission actions: write, or set reruns.enabled = false."
        return GitHubError(f"GitHub does not allow re-runs. {cure}", error.status)
    return NotRerunnableError(str(error).partition(" Check that")[0], error.status)
