"""Check runs, which only Apps may write."""

from ..api.call import Call, found, not_for_apps
from ..api.fields import Fields, invalid
from ..api.paging import page
from ..api.routing import Routes
from ..messages import Refusal, Response, json_response
from ..shapes import apps as shapes
from ..state.apps import App
from ..state.checks import CheckRun
from ..state.repository import Repository

MAX_OUTPUT_BYTES = 65_535
MAX_ANNOTATIONS = 50
CONCLUSIONS = ("action_required", "cancelled", "failure", "neutral", "skipped", "success", "timed_out")

routes = Routes("checks")


@routes.on("POST", "/repos/{repo}/check-runs")
def create_check_run(call: Call, repo: Repository) -> Response:
    check = CheckRun(
        repo=repo,
        app=_app(call),
        id=call.hub.next_id(),
        name=call.fields.required("name"),
        sha=_commit(repo, call.fields.required("head_sha")),
        started_at=call.hub.now(),
    )
    _update(call, check)
    repo.check_runs.append(check)
    return json_response(shapes.check_run(check), 201)


@routes.on("GET", "/repos/{repo}/check-runs/{id}")
def get_check_run(call: Call, repo: Repository, id: int) -> Response:
    return json_response(shapes.check_run(_check_run(repo, id)))


@routes.on("PATCH", "/repos/{repo}/check-runs/{id}")
def edit_check_run(call: Call, repo: Repository, id: int) -> Response:
    check = _check_run(repo, id)
    if check.app is not _app(call):
        raise not_for_apps()
    _update(call, check)
    return json_response(shapes.check_run(check))


@routes.on("GET", "/repos/{repo}/commits/{ref}/check-runs")
def list_check_runs(call: Call, repo: Repository, ref: str) -> Response:
    sha, query = _commit(repo, ref), call.request.query
    checks = [
        check
        for check in repo.check_runs
        if check.sha == sha
        and query.get("check_name") in (None, check.name)
        and query.get("app_id") in (None, str(check.app.id))
    ]
    if call.option("filter", ("latest", "all")) == "latest":
        checks = list({(check.app, check.name): check for check in checks}.values())
    return page(call, checks[::-1], shapes.check_run, key="check_runs")


def _app(call: Call) -> App:
    if not call.token.installation:
        raise Refusal(403, "You must authenticate via a GitHub App.")
    return call.token.installation.app


def _check_run(repo: Repository, id: int) -> CheckRun:
    return found(next((check for check in repo.check_runs if check.id == id), None))


def _commit(repo: Repository, ref: str) -> str:
    if commit := repo.git.resolve(ref):
        return commit.sha
    if any(run.sha == ref for run in repo.runs.values()) or any(
        ref in pull.commits for pull in repo.pulls.values()
    ):
        return ref
    raise Refusal(422, f"No commit found for SHA: {ref}")


def _update(call: Call, check: CheckRun) -> None:
    """Apply all that was sent or, if any of it is refused, nothing."""
    fields = call.fields
    status = fields.choice("status", ("queued", "in_progress", "completed"))
    conclusion = fields.choice("conclusion", CONCLUSIONS)
    if status == "completed" and not conclusion:
        raise invalid("conclusion", "is required when status is completed", "missing_field")
    changes: dict[str, object] = {
        name: value for name in ("name", "external_id", "details_url") if (value := fields.text(name))
    }
    if conclusion:
        changes |= {"status": "completed", "conclusion": conclusion, "completed_at": call.hub.now()}
    elif status:
        changes |= {"status": status, "conclusion": None, "completed_at": None}
    if output := fields.get("output", dict):
        changes |= _output(Fields(output), check)
    vars(check).update(changes)


def _output(output: Fields, check: CheckRun) -> dict[str, object]:
    texts = {"summary": output.required("summary"), "text": output.text("text")}
    for name, text in texts.items():
        # The documentation says characters, but GitHub counts bytes.
        if text and len(text.encode(errors="replace")) > MAX_OUTPUT_BYTES:
            raise invalid(name, f"exceeds a maximum bytesize of {MAX_OUTPUT_BYTES}")
    annotations = output.get("annotations", list) or []
    if len(annotations) > MAX_ANNOTATIONS:
        raise invalid("annotations", f"holds more than {MAX_ANNOTATIONS} items")
    return {**texts, "title": output.required("title"), "annotations": check.annotations + annotations}
