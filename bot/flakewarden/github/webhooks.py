"""What GitHub sends us: its signature, and the little of each event that says where to look."""

import hmac
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ValidationError

from flakewarden.errors import ConfigError
from flakewarden.github.errors import first_flaw
from flakewarden.github.workflow_run import WorkflowRun
from flakewarden.model.jobs import RunStatus
from flakewarden.model.policy import repository_name

MAX_BYTES = 25 * 2**20  # GitHub sends none larger


@dataclass(frozen=True)
class RunChanged:
    repository: str
    status: RunStatus


@dataclass(frozen=True)
class IssueChanged:
    repository: str
    titles: tuple[str, ...]  # now and, after an edit, before


@dataclass(frozen=True)
class PullRequestChanged:
    repository: str


@dataclass(frozen=True)
class InstallationChanged:
    pass


Event = RunChanged | IssueChanged | PullRequestChanged | InstallationChanged


class _Repository(BaseModel):
    full_name: Annotated[str, AfterValidator(repository_name)]


class _Payload(BaseModel):
    action: str = ""


class _InRepository(_Payload):
    repository: _Repository


class _OfRun(_InRepository):
    workflow_run: WorkflowRun


class _Issue(BaseModel):
    title: str


class _Changes(BaseModel):
    title: dict[str, str] = {}


class _OfIssue(_InRepository):
    issue: _Issue
    changes: _Changes | None = None


def is_signed(body: bytes, signature: str, secret: str) -> bool:
    expected = "sha256=" + hmac.digest(secret.encode(errors="surrogateescape"), body, "sha256").hex()
    return hmac.compare_digest(expected.encode(), signature.encode())


def read_event(name: str, body: bytes) -> Event | None:
    """None for an event that changes nothing of ours."""
    try:
        return _event(name, body)
    except ValidationError as error:
        raise ConfigError(
            f"The body is not a GitHub event ({first_flaw(error)}). "
            "Set the webhook's content type to application/json."
        ) from None


def _event(name: str, body: bytes) -> Event | None:
    match name:
        case "workflow_run":
            run = _OfRun.model_validate_json(body)
            return RunChanged(run.repository.full_name, run.workflow_run.status_of_run())
        case "issues":
            issue = _OfIssue.model_validate_json(body)
            former = issue.changes.title.values() if issue.changes else ()
            return IssueChanged(issue.repository.full_name, (issue.issue.title, *former))
        case "pull_request":
            pull = _InRepository.model_validate_json(body)
            # A push starts runs, and their events follow.
            matters = pull.action in ("opened", "reopened", "edited")
            return PullRequestChanged(pull.repository.full_name) if matters else None
    _Payload.model_validate_json(body)
    return InstallationChanged() if name in ("installation", "installation_repositories") else None
