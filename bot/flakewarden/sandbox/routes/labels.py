"""A repository's labels, and those on an issue."""

import re
from functools import partial

from ..api.call import Call, found
from ..api.fields import invalid, parse_json
from ..api.paging import page
from ..api.routing import Routes
from ..messages import Refusal, Response, json_response
from ..shapes.issues import whole_label
from ..state.issues import Issue
from ..state.repository import Repository
from .conversations import MAX_LABEL, label_names, open_conversation

MAX_DESCRIPTION = 100

routes = Routes("issues")


@routes.on("GET", "/repos/{repo}/labels")
def list_labels(call: Call, repo: Repository) -> Response:
    return page(call, repo.labels, partial(whole_label, repo))


@routes.on("GET", "/repos/{repo}/labels/{name}")
def get_label(call: Call, repo: Repository, name: str) -> Response:
    return json_response(whole_label(repo, found(repo.label(name))))


@routes.on("POST", "/repos/{repo}/labels")
def create_label(call: Call, repo: Repository) -> Response:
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


@routes.on("POST", "/repos/{repo}/issues/{number}/labels")
def add_labels(call: Call, repo: Repository, number: int) -> Response:
    issue = open_conversation(call, repo, number)
    call.require_push(repo)
    sent = parse_json(call.request.body)
    issue.edit(labels=issue.labels + label_names(sent.get("labels") if isinstance(sent, dict) else sent))
    return _labels_of(issue)


@routes.on("DELETE", "/repos/{repo}/issues/{number}/labels/{name}")
def remove_label(call: Call, repo: Repository, number: int, name: str) -> Response:
    issue = open_conversation(call, repo, number)
    call.require_push(repo)
    others = [other for other in issue.labels if other.lower() != name.lower()]
    if others == issue.labels:
        raise Refusal(404, "Label does not exist")
    issue.edit(labels=others)
    return _labels_of(issue)


def _labels_of(issue: Issue) -> Response:
    return json_response([whole_label(issue.repo, issue.repo.ensure_label(name)) for name in issue.labels])
