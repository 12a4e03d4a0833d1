"""Workflow runs, their jobs, and the redirect to a job's log."""

from datetime import timedelta

from ..api.call import Call, found
from ..api.paging import page
from ..api.routing import Routes
from ..api.times import parse_range
from ..messages import Refusal, Response, json_response
from ..shapes import runs as shapes
from ..state.checks import CheckRun
from ..state.repository import SandboxRepository
from ..state.runs import LostLog, SandboxRun
from ..state.world import as_bytes, whole_seconds

MAX_FILTERED_RUNS = 1000
MAX_COUNTED_RUNS = 2500
RERUN_WITHIN = timedelta(days=30)

routes = Routes("actions")


@routes.on("GET", "/repos/{repo}/actions/runs")
def list_runs(call: Call, repo: SandboxRepository) -> Response:
    query = call.request.query
    runs = sorted(repo.runs.values(), key=lambda run: (whole_seconds(run.created_at), run.id), reverse=True)
    if "created" not in query and "head_sha" not in query:
        return page(call, runs, shapes.workflow_run, key="workflow_runs")
    if "head_sha" in query:
        runs = [run for run in runs if run.sha == query["head_sha"]]
    if "created" in query:
        first, last = parse_range("created", query["created"])
        runs = [run for run in runs if first <= whole_seconds(run.created_at) <= last]
    total = min(len(runs), MAX_COUNTED_RUNS)
    return page(call, runs[:MAX_FILTERED_RUNS], shapes.workflow_run, key="workflow_runs", total=total)


@routes.on("GET", "/repos/{repo}/actions/runs/{id}")
def get_run(call: Call, repo: SandboxRepository, id: int) -> Response:
    return json_response(shapes.workflow_run(found(repo.runs.get(id))))


@routes.on("POST", "/repos/{repo}/actions/runs/{id}/rerun-failed-jobs")
def rerun_failed_jobs(call: Call, repo: SandboxRepository, id: int) -> Response:
    run = found(repo.runs.get(id))
    if not call.can_push(repo):
        raise Refusal(403, "Must have admin rights to Repository.")
    if run.latest.status != "completed":
        raise Refusal(403, "This workflow is already running")
    if repo.world.now() - run.created_at > RERUN_WITHIN:
        raise Refusal(403, "Unable to retry this workflow run because it was created over a month ago")
    if run.conclusion_of(run.latest) == "success":
        raise Refusal(403, "This workflow run cannot be retried")
    run.queue_rerun(call.token.login)
    return json_response({}, 201)


@routes.on("GET", "/repos/{repo}/actions/runs/{id}/jobs")
def list_jobs(call: Call, repo: SandboxRepository, id: int) -> Response:
    run = found(repo.runs.get(id))
    jobs = run.jobs if call.option("filter", ("latest", "all")) == "all" else run.jobs_of(run.latest)
    listed = [*map(shapes.job, jobs), *(shapes.check_as_job(check, run) for check in _checks_in(repo, run))]
    return page(call, listed, dict, key="jobs")


def _checks_in(repo: SandboxRepository, run: SandboxRun) -> list[CheckRun]:
    """A check run that a workflow's token made joins the first run of its commit."""
    checks = [
        check for check in repo.check_runs if check.sha == run.sha and check.app.slug == "github-actions"
    ]
    is_first = checks and run is next(other for other in repo.runs.values() if other.sha == run.sha)
    return checks if is_first else []


@routes.on("GET", "/repos/{repo}/actions/jobs/{id}/logs")
def download_log(call: Call, repo: SandboxRepository, id: int) -> Response:
    ended = (job for run in repo.runs.values() for job in run.jobs if job.id == id and job.ended)
    job = found(next((job for job in ended if job.log is not LostLog.DELETED), None))
    if job.log is LostLog.EXPIRED:
        raise Refusal(410, "Gone")
    content = None if isinstance(job.log, LostLog) else as_bytes(job.log)
    return Response(302, headers={"Location": call.storage.signed_url(job.id, content)})
