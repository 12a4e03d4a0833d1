"""Webhooks, built from the present state and signed with the App's secret. Nothing sends them unasked.

    webhook = webhooks.workflow_run(installation, run)
    assert webhook.deliver("http://127.0.0.1:8000/webhooks/github") == 202

Deliver one twice for a redelivery. For a client of your own, use its `headers` and `body`.
"""

import hmac
import http.client
import json
import uuid
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from .shapes import accounts, apps, pulls, runs
from .shapes.issues import issue as issue_shape
from .shapes.scalars import Json, ids
from .state.apps import Installation, SandboxApp
from .state.issues import IssueHolder, SandboxIssue, SandboxPullRequest
from .state.profile import MAINTAINER, RepositoryProfile
from .state.runs import SandboxRun

PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Webhook:
    event: str
    body: bytes = field(repr=False)
    secret: str = field(repr=False)
    delivery_id: str = field(default_factory=lambda: str(uuid.uuid4()))

    @property
    def headers(self) -> dict[str, str]:
        return {
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/sandbox",
            "X-GitHub-Event": self.event,
            "X-GitHub-Delivery": self.delivery_id,
            "X-Hub-Signature-256": f"sha256={hmac.digest(self.secret.encode(), self.body, 'sha256').hex()}",
        }

    def deliver(self, url: str) -> int:
        """POST it, and return the status of the answer."""
        target = urlsplit(url)
        if target.scheme != "http" or target.hostname not in ("127.0.0.1", "localhost", "::1"):
            raise ValueError(f"The sandbox delivers only to http:// URLs on loopback, not to {url}.")
        with closing(http.client.HTTPConnection(target.netloc, timeout=PATIENCE_SECONDS)) as connection:
            connection.request("POST", target.path or "/", self.body, self.headers)
            return connection.getresponse().status


def ping(app: SandboxApp) -> Webhook:
    return _signed(app, "ping", {"zen": "A skip is never a pass.", "hook_id": app.id})


def workflow_run(installation: Installation, run: SandboxRun, action: str = "completed") -> Webhook:
    with run.repo.world.lock:
        details = {"workflow": runs.workflow(run), "workflow_run": runs.workflow_run(run)}
        return _in_repository(installation, run.repo, "workflow_run", action, MAINTAINER, details)


def issues(
    installation: Installation, issue: SandboxIssue, action: str = "opened", **details: object
) -> Webhook:
    """`details` are the fields that an action adds, such as `label`, or an edit's `changes`."""
    with issue.repo.world.lock:
        details = {**_defaults_for(action), "issue": issue_shape(issue), **details}
        return _in_repository(installation, issue.repo, "issues", action, MAINTAINER, details)


def pull_request(installation: Installation, pull: SandboxPullRequest, action: str = "opened") -> Webhook:
    with pull.repo.world.lock:
        details = {**_defaults_for(action), "number": pull.number, "pull_request": pulls.whole_pull(pull)}
        return _in_repository(installation, pull.repo, "pull_request", action, pull.author, details)


def installation(installation: Installation, action: str = "created") -> Webhook:
    return _on_account(installation, "installation", action, {"repositories": _names(installation.repos)})


def installation_repositories(
    installation: Installation,
    *,
    added: Sequence[RepositoryProfile] = (),
    removed: Sequence[RepositoryProfile] = (),
) -> Webhook:
    details = {
        "repositories_added": _names(added),
        "repositories_removed": _names(removed),
        "repository_selection": "selected",
        "requester": None,
    }
    return _on_account(installation, "installation_repositories", "added" if added else "removed", details)


def _defaults_for(action: str) -> Json:
    return {"changes": {}} if action == "edited" else {}


def _names(repos: Sequence[RepositoryProfile]) -> list[Json]:
    return [accounts.repository_name(repo) for repo in repos]


def _in_repository(
    installation: Installation, repo: IssueHolder, event: str, action: str, sender: str, details: Json
) -> Webhook:
    envelope = {
        "action": action,
        "repository": accounts.repository(repo),
        "installation": ids("INST", installation.id),
        "sender": accounts.user(repo.world, sender),
    }
    return _signed(installation.app, event, envelope | details)


def _on_account(installation: Installation, event: str, action: str, details: Json) -> Webhook:
    envelope = {
        "action": action,
        "installation": apps.installation(installation),
        "sender": accounts.user(installation.app.world, MAINTAINER),
    }
    return _signed(installation.app, event, envelope | details)


def _signed(app: SandboxApp, event: str, payload: Json) -> Webhook:
    return Webhook(event, json.dumps(payload).encode(), app.webhook_secret)
