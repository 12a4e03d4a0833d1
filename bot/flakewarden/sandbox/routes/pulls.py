"""Finding pull requests."""

from ..api.call import Call
from ..api.paging import page
from ..api.routing import Routes
from ..messages import Response
from ..shapes import pulls as shapes
from ..state.repository import SandboxRepository
from .conversations import listed

routes = Routes("pull_requests")


@routes.on("GET", "/repos/{repo}/pulls")
def list_pulls(call: Call, repo: SandboxRepository) -> Response:
    pulls = listed(call, repo.pulls.values())
    owner, _, branch = call.request.query.get("head", "").partition(":")
    if branch:  # GitHub ignores a `head` that names no owner
        pulls = [
            pull for pull in pulls if (pull.head_repo.owner.lower(), pull.branch) == (owner.lower(), branch)
        ]
    return page(call, pulls, shapes.listed_pull)
