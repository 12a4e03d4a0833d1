"""What a token may do in a repository, as far as reads can tell."""

from dataclasses import dataclass

from pydantic import BaseModel, TypeAdapter

from flakewarden.github.api import Api
from flakewarden.github.errors import BlockedError, GitHubError

# For each permission, a read that needs it.
_READS = {"actions": "actions/runs", "issues": "issues", "pull_requests": "pulls"}


class _Repository(BaseModel):
    has_issues: bool = True
    private: bool = False
    permissions: dict[str, bool] = {}


@dataclass(frozen=True)
class Access:
    has_issues: bool
    unreadable: list[str]  # permissions
    can_push: bool  # the role of a person; their token may allow less
    has_scope: bool | None  # only a classic token tells


def access(api: Api, repository: str) -> Access:
    reply = api.get(f"/repos/{repository}")
    found, scopes = reply.as_(TypeAdapter(_Repository)), reply.headers.get("x-oauth-scopes")
    enough = {"repo"} if found.private else {"repo", "public_repo"}
    return Access(
        found.has_issues,
        [name for name, path in _READS.items() if not _can_read(api, f"/repos/{repository}/{path}")],
        found.permissions.get("push", False),
        None if scopes is None else not enough.isdisjoint(scopes.replace(",", " ").split()),
    )


def _can_read(api: Api, path: str) -> bool:
    try:
        api.get(path, {"per_page": 1})
    except GitHubError as error:
        if isinstance(error, BlockedError) or error.status not in (403, 404):
            raise
        return False
    return True
