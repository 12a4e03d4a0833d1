"""A run as listings, webhooks and a job's event have it, in the terms of the rules."""

from datetime import datetime

from pydantic import BaseModel

from flakewarden.model.jobs import Conclusion, Run, RunStatus, Trigger

_TRIGGERS = {
    "push": Trigger.PUSH,
    "pull_request": Trigger.PULL_REQUEST,
    "pull_request_target": Trigger.PULL_REQUEST_TARGET,
    "merge_group": Trigger.MERGE_QUEUE,
    "schedule": Trigger.SCHEDULE,
    "workflow_dispatch": Trigger.MANUAL,
}
_NOT_RUNNING = ("skipped", "action_required", "startup_failure", "waiting", "pending", "requested")


class _Repository(BaseModel):
    id: int | None = None
    full_name: str = ""


class _Actor(BaseModel):
    login: str


class WorkflowRun(BaseModel):
    id: int
    name: str | None = None
    path: str = ""
    event: str
    status: str | None = None
    conclusion: str | None = None
    head_branch: str | None = None
    head_sha: str
    run_attempt: int | None = None
    created_at: datetime
    updated_at: datetime
    run_started_at: datetime | None = None
    html_url: str = ""
    repository: _Repository
    head_repository: _Repository | None = None  # null once a fork is deleted
    triggering_actor: _Actor | None = None

    def status_of_run(self) -> RunStatus:
        attempt = self.run_attempt or 1
        from_fork = not self.head_repository or self.head_repository.id != self.repository.id
        # `name` follows `run-name`, and so may differ in every run. The file's path does not.
        workflow = self.path.partition("@")[0] or self.name or ""
        run = Run(
            self.id,
            workflow,
            _TRIGGERS.get(self.event, Trigger.OTHER),
            self.head_branch or "",
            self.head_sha,
            self.created_at,
            from_fork,
            workflow_name=self.name or "",
            owner=self.head_repository.full_name.partition("/")[0] if self.head_repository else "",
        )
        conclusion = Conclusion(self.conclusion or "")
        # GitHub calls a run completed while it waits for a maintainer to let it start.
        ended = self.status == "completed" and conclusion is not Conclusion.AWAITS_APPROVAL
        return RunStatus(
            run,
            attempt,
            finished=attempt if ended else attempt - 1,
            started_at=self.run_started_at or self.created_at,
            updated_at=self.updated_at,
            url=self.html_url,
            idle=self.status in _NOT_RUNNING or self.conclusion in _NOT_RUNNING,
            conclusion=conclusion,
        )


class WorkflowRuns(BaseModel):
    workflow_runs: list[WorkflowRun]
