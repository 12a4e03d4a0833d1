"""Listing, opening and editing issues."""

from ..api.call import Call
from ..api.fields import invalid
from ..api.paging import page
from ..api.routing import Routes
from ..api.times import parse_time
from ..messages import Response, json_response
from ..shapes import issues as shapes
from ..state.repository import SandboxRepository
from ..state.world import whole_seconds
from .conversations import MAX_BODY, listed, open_conversation, require_issues
from .labels import MAX_LABEL

MAX_TITLE = 256

routes = Routes()


@routes.on("GET", "/repos/{repo}/issues")
def list_issues(call: Call, repo: SandboxRepository) -> Response:
    call.require_permission("issues")
    issues = listed(call, repo.issues_and_pulls())
    if "since" in call.request.query:
        since = parse_time("since", call.request.query["since"])
        issues = [issue for issue in issues if whole_seconds(issue.updated_at) >= since]
    return page(call, issues, shapes.whole_issue)


@routes.on("GET", "/repos/{repo}/issues/{number}")
def get_issue(call: Call, repo: SandboxRepository, number: int) -> Response:
    return json_response(shapes.whole_issue(open_conversation(call, repo, number)))


@routes.on("GET", "/repos/{repo}/issues/{number}/events")
def list_events(call: Call, repo: SandboxRepository, number: int) -> Response:
    events = open_conversation(call, repo, number).events
    return page(call, events, lambda event: shapes.event(repo, event))


@routes.on("POST", "/repos/{repo}/issues")
def create_issue(call: Call, repo: SandboxRepository) -> Response:
    call.require_permission("issues")
    require_issues(repo)
    issue = repo.open_issue(
        _title(call), _body(call), author=call.token.login, labels=_labels(call, repo) or ()
    )
    return json_response(shapes.whole_issue(issue), 201)


@routes.on("PATCH", "/repos/{repo}/issues/{number}")
def edit_issue(call: Call, repo: SandboxRepository, number: int) -> Response:
    issue = open_conversation(call, repo, number)
    if issue.author != call.token.login:
        call.require_push(repo)
    state = call.fields.choice("state", ("open", "closed"))
    reason = call.fields.choice("state_reason", ("completed", "not_planned", "duplicate", "reopened"))
    issue.edit(
        title=_title(call) if "title" in call.fields.values else None,
        body=_body(call) if "body" in call.fields.values else None,
        labels=_labels(call, repo),
    )
    if (issue.state, state) == ("open", "closed"):
        issue.close(reason or "completed", by=call.token.login)
    elif (issue.state, state) == ("closed", "open"):
        issue.reopen()
    return json_response(shapes.whole_issue(issue))


def _title(call: Call) -> str:
    return call.fields.required("title", limit=MAX_TITLE).strip()


def _body(call: Call) -> str:
    return call.fields.text("body", limit=MAX_BODY) or ""


def _labels(call: Call, repo: SandboxRepository) -> list[str] | None:
    """GitHub drops, without a word, the labels of a caller who cannot push."""
    labels = call.fields.get("labels", list)
    if labels is None or not call.can_push(repo):
        return None
    if not all(isinstance(name, str) and 0 < len(name) <= MAX_LABEL for name in labels):
        raise invalid("labels", f"must each be a name of at most {MAX_LABEL} characters")
    return labels
