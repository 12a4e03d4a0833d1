"""What the routes of issues, pull requests and comments have in common."""

from collections.abc import Iterable
from typing import TypeVar

from ..api.call import Call, found
from ..messages import Refusal
from ..shapes.issues import issue_url
from ..state.issues import SandboxIssue
from ..state.repository import SandboxRepository
from ..state.world import whole_seconds

MAX_BODY = 65_536

IssueT = TypeVar("IssueT", bound=SandboxIssue)


def open_conversation(call: Call, repo: SandboxRepository, number: int) -> SandboxIssue:
    """The issue or pull request with this number, if it is still here and the caller may reach it."""
    if number in repo.pulls:
        call.require_permission("pull_requests")
        return repo.pulls[number]
    call.require_permission("issues")
    require_issues(repo)
    if number not in repo.departed:
        return found(repo.issues.get(number))
    moved = repo.departed[number]
    if not moved:
        raise Refusal(410, "This issue was deleted")
    if call.token.installation and moved.repo not in call.token.installation.repos:
        raise Refusal(404, "Not Found")
    url = issue_url(moved) + call.request.path.rpartition(f"/issues/{number}")[2]
    raise Refusal(301, "Moved Permanently", headers={"Location": url}, url=url)


def require_issues(repo: SandboxRepository) -> None:
    if not repo.has_issues:
        raise Refusal(410, "Issues are disabled for this repo")


def listed(call: Call, issues: Iterable[IssueT]) -> list[IssueT]:
    """Filter by `state`, and order by `sort` and `direction`."""
    state = call.option("state", ("open", "closed", "all"))
    by_update = call.option("sort", ("created", "updated")) == "updated"
    return sorted(
        (issue for issue in issues if state in ("all", issue.state)),
        key=lambda issue: (whole_seconds(issue.updated_at if by_update else issue.created_at), issue.number),
        reverse=call.option("direction", ("desc", "asc")) == "desc",
    )
