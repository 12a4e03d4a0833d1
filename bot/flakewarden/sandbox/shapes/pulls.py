"""Pull requests, in the three sizes that GitHub gives them."""

from ..state.issues import IssueHolder, SandboxPullRequest
from .accounts import repository, user
from .issues import conversation, issue_url
from .scalars import Json, ids, links, timestamp

_RELATIONS = ("comments", "commits", "html", "issue", "review_comment", "review_comments", "statuses")


def minimal_pull(pull: SandboxPullRequest) -> Json:
    return {
        "id": pull.id,
        "number": pull.number,
        "url": _url(pull),
        **{
            side: {"ref": branch, "sha": sha, "repo": {"id": repo.id, "name": repo.name, "url": repo.url}}
            for side, (repo, branch, sha) in _sides(pull).items()
        },
    }


def listed_pull(pull: SandboxPullRequest) -> Json:
    shape = {
        **ids("PR", pull.id),
        **conversation(pull),
        "draft": False,
        "merged_at": timestamp(pull.merged_at),
        "merge_commit_sha": None,
        "auto_merge": None,
        "requested_reviewers": [],
        "requested_teams": [],
        "url": _url(pull),
        "issue_url": issue_url(pull),
        **links(pull.html_url, "diff patch"),
        **links(_url(pull), "commits review_comment review_comments statuses"),
    }
    for label in shape["labels"]:
        label["archived_by"] = None
    for side, (repo, branch, sha) in _sides(pull).items():
        shape[side] = {
            "label": f"{repo.owner}:{branch}",
            "ref": branch,
            "sha": sha,
            "repo": repository(repo),
            "user": user(repo.world, repo.owner),
        }
    related = {name: {"href": shape[f"{name}_url"]} for name in _RELATIONS}
    return {**shape, "_links": {"self": {"href": _url(pull)}, **related}}


def whole_pull(pull: SandboxPullRequest) -> Json:
    return {
        **listed_pull(pull),
        "comments": len(pull.comments),
        "merged": pull.merged_at is not None,
        "merged_by": None,
        "mergeable": None,
        "mergeable_state": "unknown",
        "maintainer_can_modify": False,
        **dict.fromkeys(("additions", "changed_files", "commits", "deletions", "review_comments"), 0),
    }


def _url(pull: SandboxPullRequest) -> str:
    return f"{pull.repo.url}/pulls/{pull.number}"


def _sides(pull: SandboxPullRequest) -> dict[str, tuple[IssueHolder, str, str]]:
    base = pull.repo
    return {
        "head": (pull.head_repo, pull.branch, pull.sha),
        "base": (base, base.default_branch, base.git.branches[base.default_branch].sha),
    }
