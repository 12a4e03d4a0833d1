"""Issues, comments and labels."""

from urllib.parse import quote

from ..state.issues import Event, Label, SandboxComment, SandboxIssue, SandboxPullRequest
from ..state.profile import RepositoryProfile
from .accounts import user
from .scalars import Json, ids, links, timestamp

_REACTIONS = ("total_count", "+1", "-1", "confused", "eyes", "heart", "hooray", "laugh", "rocket")


def issue_url(issue: SandboxIssue) -> str:
    return f"{issue.repo.url}/issues/{issue.number}"


def label(repo: RepositoryProfile, label: Label) -> Json:
    return {
        **ids("LA", label.id),
        "name": label.name,
        "color": label.color,
        "description": label.description,
        "default": False,
        "url": f"{repo.url}/labels/{quote(label.name, safe='')}",
    }


def whole_label(repo: RepositoryProfile, record: Label) -> Json:
    return {**label(repo, record), "archived_at": None, "archived_by": None}


def conversation(issue: SandboxIssue) -> Json:
    """The fields that issues and pull requests have in common."""
    return {
        **_post(issue.repo, issue),
        "number": issue.number,
        "title": issue.title,
        "body": issue.body or None,
        "state": issue.state,
        "locked": issue.locked,
        "labels": [label(issue.repo, issue.repo.ensure_label(name)) for name in issue.labels],
        "closed_at": timestamp(issue.closed_at),
        "html_url": issue.html_url,
        "comments_url": f"{issue_url(issue)}/comments",
        "assignees": [],
        **dict.fromkeys(("active_lock_reason", "assignee", "milestone")),
    }


def issue(issue: SandboxIssue) -> Json:
    url = issue_url(issue)
    shape = {
        **ids("I", issue.id),
        **conversation(issue),
        "state_reason": issue.state_reason,
        "comments": len(issue.comments),
        "reactions": {"url": f"{url}/reactions", **dict.fromkeys(_REACTIONS, 0)},
        "url": url,
        "repository_url": issue.repo.url,
        **links(url, "events labels"),
    }
    if isinstance(issue, SandboxPullRequest):
        shape["pull_request"] = {
            "url": f"{issue.repo.url}/pulls/{issue.number}",
            "html_url": issue.html_url,
            **links(issue.html_url, "diff patch"),
            "merged_at": timestamp(issue.merged_at),
        }
    return shape


def whole_issue(record: SandboxIssue) -> Json:
    closer = user(record.repo.world, record.closed_by) if record.closed_by else None
    return {**issue(record), "closed_by": closer}


def comment(comment: SandboxComment) -> Json:
    repo = comment.issue.repo
    return {
        **ids("IC", comment.id),
        **_post(repo, comment),
        "body": comment.body,
        "url": f"{repo.url}/issues/comments/{comment.id}",
        "html_url": f"{comment.issue.html_url}#issuecomment-{comment.id}",
        "issue_url": issue_url(comment.issue),
    }


def event(repo: RepositoryProfile, event: Event) -> Json:
    return {
        **ids("IE", event.id),
        "event": event.kind,
        "created_at": timestamp(event.created_at),
        "url": f"{repo.url}/issues/events/{event.id}",
        **dict.fromkeys(("actor", "commit_id", "commit_url")),
    }


def _post(repo: RepositoryProfile, post: SandboxIssue | SandboxComment) -> Json:
    return {
        "user": user(repo.world, post.author),
        "author_association": "COLLABORATOR" if post.author in repo.collaborators else "NONE",
        "created_at": timestamp(post.created_at),
        "updated_at": timestamp(post.updated_at),
    }
