"""A repository's labels."""

import re

from ..api.call import Call, found
from ..api.fields import invalid
from ..api.routing import Routes
from ..messages import Response, json_response
from ..shapes.issues import whole_label
from ..state.repository import SandboxRepository

MAX_LABEL = 50
MAX_DESCRIPTION = 100

routes = Routes("issues")


@routes.on("GET", "/repos/{repo}/labels/{name}")
def get_label(call: Call, repo: SandboxRepository, name: str) -> Response:
    return json_response(whole_label(repo, found(repo.label(name))))


@routes.on("POST", "/repos/{repo}/labels")
def create_label(call: Call, repo: SandboxRepository) -> Response:
    call.require_push(repo)
    name, color = call.fields.required("name", limit=MAX_LABEL), call.fields.text("color")
    description = call.fields.text("description", limit=MAX_DESCRIPTION)
    if repo.label(name):
        raise invalid("name", "is taken", "already_exists")
    if color is not None and not re.fullmatch("[0-9a-fA-F]{6}", color):
        raise invalid("color", "is not six hexadecimal digits")
    label = repo.ensure_label(name)
    label.color, label.description = color or label.color, description
    return json_response(whole_label(repo, label), 201)
