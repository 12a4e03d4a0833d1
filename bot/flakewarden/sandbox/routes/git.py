"""Git's own objects, which are the only way to start a branch with no history."""

from collections.abc import Mapping
from typing import TypeVar

from ..api.call import Call, found
from ..api.fields import Fields, invalid
from ..api.routing import Routes
from ..messages import Refusal, Response, json_response
from ..shapes import git as shapes
from ..state.repository import SandboxRepository

T = TypeVar("T")

routes = Routes("contents")


@routes.on("GET", "/repos/{repo}/git/blobs/{sha}")
def get_blob(call: Call, repo: SandboxRepository, sha: str) -> Response:
    found(repo.git.blobs.get(sha))
    return json_response(shapes.blob(repo, sha))


@routes.on("POST", "/repos/{repo}/git/trees")
def create_tree(call: Call, repo: SandboxRepository) -> Response:
    call.require_push(repo)
    entries = call.fields.get("tree", list)
    if not entries:
        raise invalid("tree", "can't be empty")
    blobs = {}
    for entry in map(Fields, entries):
        entry.required("mode")
        blobs[entry.required("path")] = repo.git.add_blob(entry.required("content").encode())
    return json_response(shapes.tree(repo, repo.git.add_tree(blobs)), 201)


@routes.on("POST", "/repos/{repo}/git/commits")
def create_commit(call: Call, repo: SandboxRepository) -> Response:
    call.require_push(repo)
    tree = call.fields.required("tree")
    _known(repo.git.trees, tree, "tree")
    parents = [
        _known(repo.git.commits, str(sha), "parents").sha for sha in call.fields.get("parents", list) or ()
    ]
    commit = repo.git.add_commit(
        tree, parents, message=call.fields.required("message"), author=call.token.login
    )
    return json_response(shapes.commit(repo, commit), 201)


@routes.on("GET", "/repos/{repo}/git/ref/heads/{ref}")
def get_ref(call: Call, repo: SandboxRepository, ref: str) -> Response:
    found(repo.git.branches.get(ref))
    return json_response(shapes.ref(repo, ref))


@routes.on("POST", "/repos/{repo}/git/refs")
def create_ref(call: Call, repo: SandboxRepository) -> Response:
    call.require_push(repo)
    before, _, branch = call.fields.required("ref").partition("refs/heads/")
    if before or not branch:
        raise invalid("ref", "must start with refs/heads/")
    if branch in repo.git.branches:
        raise Refusal(422, "Reference already exists")
    repo.git.branches[branch] = _known(repo.git.commits, call.fields.required("sha"), "sha")
    return json_response(shapes.ref(repo, branch), 201)


def _known(objects: Mapping[str, T], name: str, field: str) -> T:
    if name not in objects:
        raise invalid(field, "does not exist")
    return objects[name]
