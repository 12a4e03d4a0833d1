"""Which branch the job or checkout that we run in is on."""

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from flakewarden.github.workflow_run import WorkflowRun
from flakewarden.model.jobs import Run

# Each CI system's variables. The order matters where a system sets several.
_PULL_REQUEST = (
    "CI_MERGE_REQUEST_IID",  # GitLab
    "CI_EXTERNAL_PULL_REQUEST_IID",
    "CHANGE_ID",  # Jenkins
    "ghprbPullId",
    "CIRCLE_PR_NUMBER",
    "CIRCLE_PULL_REQUEST",
    "BUILDKITE_PULL_REQUEST",
    "TRAVIS_PULL_REQUEST",
    "SYSTEM_PULLREQUEST_PULLREQUESTNUMBER",  # Azure Pipelines
    "SYSTEM_PULLREQUEST_PULLREQUESTID",
    "BITBUCKET_PR_ID",
    "DRONE_PULL_REQUEST",
    "CI_COMMIT_PULL_REQUEST",  # Woodpecker
    "APPVEYOR_PULL_REQUEST_NUMBER",
    "SEMAPHORE_GIT_PR_NUMBER",
    "BITRISE_PULL_REQUEST",
    "CIRRUS_PR",
)
_PULL_REQUEST_BRANCH = (
    "GITHUB_HEAD_REF",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
    "CHANGE_BRANCH",
    "ghprbSourceBranch",
    "TRAVIS_PULL_REQUEST_BRANCH",
    "SYSTEM_PULLREQUEST_SOURCEBRANCH",
    "DRONE_SOURCE_BRANCH",
    "CI_COMMIT_SOURCE_BRANCH",
    "APPVEYOR_PULL_REQUEST_HEAD_REPO_BRANCH",
    "SEMAPHORE_GIT_PR_BRANCH",
)
_BRANCH = (
    "GITHUB_REF",
    "GITHUB_REF_NAME",
    "CI_COMMIT_BRANCH",
    "CI_COMMIT_REF_NAME",
    "CIRCLE_BRANCH",
    "CIRCLE_TAG",
    "BUILDKITE_BRANCH",
    "TRAVIS_BRANCH",
    "BUILD_SOURCEBRANCH",
    "BITBUCKET_BRANCH",
    "BITBUCKET_TAG",
    "DRONE_BRANCH",
    "APPVEYOR_REPO_BRANCH",
    "SEMAPHORE_GIT_BRANCH",
    "BITRISE_GIT_BRANCH",
    "CIRRUS_BRANCH",
    "CODEBUILD_WEBHOOK_HEAD_REF",
    "BRANCH_NAME",  # Jenkins and Cloud Build
    "GIT_BRANCH",
)
_PULL_REQUEST_REF = re.compile(r"(refs/)?(pull|merge-requests)/\d+(/(merge|head))?")
_PREFIX = re.compile(r"^(refs/heads/|(refs/remotes/)?origin/)")


def is_pull_request_ref(branch: str) -> bool:
    return bool(_PULL_REQUEST_REF.fullmatch(branch))


def builds_pull_request(environ: Mapping[str, str]) -> bool:
    if followed := _followed_run(environ):
        return not followed.trusted or followed.trigger.is_pull_request
    by_number = any(environ.get(name, "") not in ("", "false") for name in _PULL_REQUEST)
    by_event = environ.get("GITHUB_EVENT_NAME", "").startswith(
        ("pull_request", "issue_comment", "workflow_run")
    )
    on_codebuild = environ.get("CODEBUILD_WEBHOOK_TRIGGER", "").startswith("pr/")
    return by_number or by_event or on_codebuild or bool(environ.get("GITHUB_HEAD_REF"))


def current_branch(environ: Mapping[str, str]) -> str | None:
    """What the CI system says, or else git."""
    if followed := _followed_run(environ):
        return followed.branch
    names = (*_PULL_REQUEST_BRANCH, *_BRANCH) if builds_pull_request(environ) else _BRANCH
    if said := next((environ[name] for name in names if environ.get(name)), None):
        return _PREFIX.sub("", said)
    try:
        done = subprocess.run(["git", "branch", "--show-current"], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.decode(errors="replace").strip() or None


class _WorkflowRunEvent(BaseModel):
    workflow_run: WorkflowRun


def _followed_run(environ: Mapping[str, str]) -> Run | None:
    """A `workflow_run` job is always on the default branch, wherever the run that it follows was."""
    if environ.get("GITHUB_EVENT_NAME") != "workflow_run":
        return None
    try:
        event = _WorkflowRunEvent.model_validate_json(Path(environ.get("GITHUB_EVENT_PATH", "")).read_bytes())
    except (OSError, ValidationError):
        return None
    return event.workflow_run.status_of_run().run
