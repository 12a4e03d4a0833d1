"""Plain pages for a repository, an issue or pull request, and a run."""

from html import escape

from ..api.call import found
from ..api.routing import Routes
from ..messages import Response
from ..state.issues import SandboxComment, SandboxIssue
from ..state.repository import SandboxRepository
from ..state.runs import StoredJob
from . import markdown
from .layout import page

routes = Routes()


@routes.on("GET", "/{repo}(?:/issues)?")
def repository_page(repo: SandboxRepository) -> Response:
    items = "".join(
        f'<li>#{issue.number} <a href="{escape(issue.html_url)}">{escape(issue.title)}</a> {_tags(issue)}'
        for issue in sorted(repo.issues_and_pulls(), key=lambda issue: -issue.number)
    )
    return page(repo, "Issues and pull requests", f"<ul>{items}</ul>" if items else "<p>There are none.</p>")


@routes.on("GET", "/{repo}/(?:issues|pull)/{number}")
def issue_page(repo: SandboxRepository, number: int) -> Response:
    issue = found(repo.issues.get(number) or repo.pulls.get(number))
    posts = _post(issue) + "".join(map(_post, issue.comments))
    return page(repo, f"{issue.title} #{number}", f"<p>{_tags(issue)}</p>{posts}")


@routes.on("GET", "/{repo}/actions/runs/{id}(?:/(?:job|attempts)/[0-9]+)?")
def run_page(repo: SandboxRepository, id: int) -> Response:
    run = found(repo.runs.get(id))
    origin = escape(f"{run.event} of {run.sha[:7]} on {run.branch}")
    jobs = "".join(map(_job, run.jobs))
    table = f"<table><tr><th>Job</th><th>Attempt</th><th>Result</th></tr>{jobs}</table>"
    return page(repo, f"{run.workflow} #{run.number}", f"<p>{origin}</p>{table}")


def _tags(issue: SandboxIssue) -> str:
    labels = "".join(f' <span class="tag">{escape(label)}</span>' for label in issue.labels)
    return f'<strong class="tag">{issue.state}</strong>{labels}'


def _post(post: SandboxIssue | SandboxComment) -> str:
    header = f"<strong>{escape(post.author)}</strong> <small>{post.created_at:%Y-%m-%d %H:%M %Z}</small>"
    body = markdown.render(post.body or "*No description.*")
    return f'<article id="issuecomment-{post.id}"><header>{header}</header>{body}</article>'


def _job(job: StoredJob) -> str:
    result = job.conclusion if job.ended else "in progress"
    return f"<tr><td>{escape(job.name)}</td><td>{job.attempt.number}</td><td>{escape(result)}</td></tr>"
