"""Check runs, which only Apps may write."""

from ..api.call import Call, found, not_for_apps
from ..api.fields import Fields, invalid
from ..api.paging import page
from ..api.routing import Routes
from ..messages import Refusal, Response, json_response
from ..shapes import apps as shapes
from ..state.apps import SandboxApp
from ..state.checks import CheckRun
from ..state.repository import SandboxRepository

MAX_SUMMARY_BYTES = 65_535
CONCLUSIONS = ("action_required", "cancelled", "failure", "neutral", "skipped", "success", "timed_out")

routes = Routes("checks")


@routes.on("POST", "/repos/{repo}/check-runs")
def create_check_run(call: Call, repo: SandboxRepository) -> Response:
    check = CheckRun(
        repo=repo,
        app=_app(call),
        id=call.hub.next_id(),
        name=call.fields.required("name"),
        sha=_commit(repo, call.fields.required("head_sha")),
        external_id=call.fields.text("external_id"),
        started_at=call.hub.now(),
    )
    _update(call, check)
    repo.check_runs.append(check)
    return json_response(shapes.check_run(check), 201)


@routes.on("PATCH", "/repos/{repo}/check-runs/{id}")
def edit_check_run(call: Call, repo: SandboxRepository, id: int) -> Response:
    check = found(next((check for check in repo.check_runs if check.id == id), None))
    if check.app is not _app(call):
        raise not_for_apps()
    _update(call, check)
    return json_response(shapes.check_run(check))


@routes.on("GET", "/repos/{repo}/commits/{ref}/check-runs")
def list_check_runs(call: Call, repo: SandboxRepository, ref: str) -> Response:
    """The latest of each App and name."""
    sha, name = _commit(repo, ref), call.request.query.get("check_name")
    latest = {
        (check.app, check.name): check
        for check in repo.check_runs
        if check.sha == sha and name in (None, check.name)
    }
    return page(call, list(reversed(latest.values())), shapes.check_run, key="check_runs")


def _app(call: Call) -> SandboxApp:
    if not call.token.installation:
        raise Refusal(403, "You must authenticate via a GitHub App.")
    return call.token.installation.app


def _commit(repo: SandboxRepository, ref: str) -> str:
    if commit := repo.git.resolve(ref):
        return commit.sha
    if any(run.sha == ref for run in repo.runs.values()) or any(
        ref in pull.commits for pull in repo.pulls.values()
    ):
        return ref
    raise Refusal(422, f"No commit found for SHA: {ref}")


def _update(call: Call, check: CheckRun) -> None:
    """Apply all that was sent or, if any of it is refused, nothing."""
    status = call.fields.choice("status", ("queued", "in_progress", "completed"))
    conclusion = call.fields.choice("conclusion", CONCLUSIONS)
    if status == "completed" and not conclusion:
        raise invalid("conclusion", "is required when status is completed", "missing_field")
    if output := call.fields.get("output", dict):
        check.title, check.summary = _title_and_summary(Fields(output))
    if conclusion:
        check.status, check.conclusion, check.completed_at = "completed", conclusion, call.hub.now()
    elif status:
        check.status, check.conclusion, check.completed_at = status, None, None


def _title_and_summary(output: Fields) -> tuple[str, str]:
    summary = output.required("summary")
    # The documentation says characters, but GitHub counts bytes.
    if len(summary.encode(errors="replace")) > MAX_SUMMARY_BYTES:
        raise invalid("summary", f"exceeds a maximum bytesize of {MAX_SUMMARY_BYTES}")
    return output.required("title"), summary
