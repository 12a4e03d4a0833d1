"""The caller, a repository, and who may do what in it."""

from ..api.call import Call, not_for_apps
from ..api.routing import Routes
from ..messages import Response, json_response
from ..shapes import accounts as shapes
from ..state.repository import SandboxRepository

routes = Routes("metadata")


@routes.on("GET", "/user")
def get_user(call: Call) -> Response:
    if call.token.installation:
        raise not_for_apps()
    return json_response(shapes.profile(call.hub, call.token.login))


@routes.on("GET", "/repos/{repo}")
def get_repository(call: Call, repo: SandboxRepository) -> Response:
    shape = shapes.full_repository(repo)
    if not call.token.installation:
        shape["permissions"] = shapes.access(repo, call.token.login)
    return json_response(shape)


@routes.on("GET", "/repos/{repo}/collaborators/{login}/permission")
def get_permission(call: Call, repo: SandboxRepository, login: str) -> Response:
    call.require_push(repo)
    return json_response(shapes.collaborator_permission(repo, login))
