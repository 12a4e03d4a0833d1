"""Reading and writing one file."""

import base64

from ..api.call import Call, found
from ..api.fields import invalid
from ..api.routing import Routes
from ..messages import Refusal, Response, json_response
from ..shapes import git as shapes
from ..state.repository import SandboxRepository

routes = Routes("contents")


@routes.on("GET", "/repos/{repo}/contents/{path}")
def get_file(call: Call, repo: SandboxRepository, path: str) -> Response:
    ref = call.request.query.get("ref", repo.default_branch)
    if not repo.git.resolve(ref):
        raise Refusal(404, f"No commit found for the ref {ref}")
    blob = found(repo.git.blob_at(ref, path))
    return json_response(shapes.file(repo, ref, path, blob))


@routes.on("PUT", "/repos/{repo}/contents/{path}")
def put_file(call: Call, repo: SandboxRepository, path: str) -> Response:
    call.require_push(repo)
    branch = call.fields.text("branch") or repo.default_branch
    if branch not in repo.git.branches:
        raise Refusal(404, f"Branch {branch} not found")
    current, expected = repo.git.blob_at(branch, path), call.fields.text("sha")
    if current and not expected:
        raise Refusal(422, 'Invalid request.\n\n"sha" wasn\'t supplied.')
    if current and current != expected:
        raise Refusal(409, f"{path} does not match {expected}")
    message = call.fields.required("message")
    commit = repo.git.commit_file(branch, path, _content(call), message=message, author=call.token.login)
    entry = shapes.file_entry(repo, branch, path, repo.git.trees[commit.tree][path])
    return json_response({"content": entry, "commit": shapes.commit(repo, commit)}, 200 if current else 201)


def _content(call: Call) -> bytes:
    try:
        return base64.b64decode(call.fields.required("content").replace("\n", ""), validate=True)
    except ValueError as error:
        raise invalid("content", "is not valid Base64") from error
