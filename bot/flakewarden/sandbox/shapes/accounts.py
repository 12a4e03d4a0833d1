"""Users and repositories."""

from ..state.issues import IssueHolder
from ..state.profile import RepositoryProfile
from ..state.world import World
from .scalars import Json, id_from_name, ids, links, timestamp

_USER_LINKS = (
    "avatar events followers following gists organizations received_events repos starred subscriptions"
)
_REPOSITORY_LINKS = """
    archive assignees blobs branches collaborators comments commits compare contents contributors deployments
    downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
    languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags
    teams trees
"""


def user(world: World, login: str) -> Json:
    url = f"{world.url}/users/{login}"
    return {
        **ids("U", id_from_name(login)),
        "login": login,
        "type": "Bot" if login.endswith("[bot]") else "User",
        "site_admin": False,
        "gravatar_id": "",
        "url": url,
        "html_url": f"{world.web_url}/{login}",
        **links(url, _USER_LINKS),
    }


def profile(world: World, login: str) -> Json:
    return {
        **user(world, login),
        **dict.fromkeys(("name", "company", "blog", "location", "email", "hireable", "bio")),
        **dict.fromkeys(("public_repos", "public_gists", "followers", "following"), 0),
        **dict.fromkeys(("created_at", "updated_at"), "2020-01-01T00:00:00Z"),
    }


def repository_name(repo: RepositoryProfile) -> Json:
    return {**ids("R", repo.id), "name": repo.name, "full_name": repo.full_name, "private": False}


def minimal_repository(repo: RepositoryProfile) -> Json:
    return {
        **repository_name(repo),
        "owner": user(repo.world, repo.owner),
        "description": None,
        "fork": repo.is_fork,
        "url": repo.url,
        "html_url": repo.html_url,
        **links(repo.url, _REPOSITORY_LINKS),
    }


def repository(repo: IssueHolder) -> Json:
    open_issues = sum(issue.state == "open" for issue in repo.issues_and_pulls())
    return {
        **minimal_repository(repo),
        "default_branch": repo.default_branch,
        "visibility": "public",
        "topics": [],
        "archived": repo.archived,
        "has_issues": repo.has_issues,
        "open_issues": open_issues,
        "open_issues_count": open_issues,
        **links(repo.html_url, "clone git ssh svn"),
        **dict.fromkeys(("created_at", "updated_at", "pushed_at"), timestamp(repo.created_at)),
        **dict.fromkeys(("homepage", "language", "license", "mirror_url")),
        **dict.fromkeys(("disabled", "has_discussions", "has_pages", "has_projects", "has_wiki"), False),
        **dict.fromkeys(
            ("forks", "forks_count", "size", "stargazers_count", "watchers", "watchers_count"), 0
        ),
    }


def full_repository(repo: IssueHolder) -> Json:
    return {**repository(repo), "network_count": 0, "subscribers_count": 0}


def access(repo: RepositoryProfile, login: str) -> Json:
    """What a person may do, as one flag for each role that theirs includes."""
    rank = ("read", "triage", "write", "maintain", "admin").index(repo.role(login))
    return {
        flag: rank >= needed for needed, flag in enumerate(("pull", "triage", "push", "maintain", "admin"))
    }


def collaborator_permission(repo: RepositoryProfile, login: str) -> Json:
    role = "none" if login.endswith("[bot]") else repo.role(login)
    return {
        "permission": {"maintain": "write", "triage": "read"}.get(role, role),
        "role_name": role,
        "user": {**user(repo.world, login), "role_name": role},
    }
