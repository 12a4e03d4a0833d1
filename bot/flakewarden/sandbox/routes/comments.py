"""Comments on issues and pull requests."""

from ..api.call import Call, found
from ..api.paging import page
from ..api.routing import Routes
from ..messages import Refusal, Response, json_response
from ..shapes import issues as shapes
from ..state.repository import SandboxRepository
from .conversations import MAX_BODY, open_conversation

MAX_COMMENTS = 2500

routes = Routes()


@routes.on("GET", "/repos/{repo}/issues/{number}/comments")
def list_comments(call: Call, repo: SandboxRepository, number: int) -> Response:
    return page(call, open_conversation(call, repo, number).comments, shapes.comment)


@routes.on("POST", "/repos/{repo}/issues/{number}/comments")
def create_comment(call: Call, repo: SandboxRepository, number: int) -> Response:
    issue = open_conversation(call, repo, number)
    if issue.locked:
        raise Refusal(403, "Unable to create comment because issue is locked.")
    if len(issue.comments) >= MAX_COMMENTS:
        raise Refusal(403, f"Commenting is disabled on issues with more than {MAX_COMMENTS} comments")
    comment = issue.comment(call.fields.required("body", limit=MAX_BODY), call.token.login)
    return json_response(shapes.comment(comment), 201)


@routes.on("PATCH", "/repos/{repo}/issues/comments/{id}")
def edit_comment(call: Call, repo: SandboxRepository, id: int) -> Response:
    comments = (each for issue in repo.issues_and_pulls() for each in issue.comments if each.id == id)
    comment = found(next(comments, None))
    open_conversation(call, repo, comment.issue.number)
    if comment.author != call.token.login:
        call.require_push(repo)
    comment.edit(call.fields.required("body", limit=MAX_BODY))
    return json_response(shapes.comment(comment))
