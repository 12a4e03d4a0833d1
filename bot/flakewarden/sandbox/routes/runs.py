"""Workflow runs, their attempts and their jobs."""

from collections.abc import Callable, Collection

from ..api.call import Call, found
from ..api.paging import page
from ..api.routing import Routes
from ..api.times import parse_range
from ..messages import Response, json_response
from ..shapes import runs as shapes
from ..shapes.scalars import Json
from ..state.repository import Repository
from ..state.runs import Attempt, Run
from ..state.world import whole_seconds

MAX_FILTERED_RUNS = 1000
MAX_COUNTED_RUNS = 2500

_FILTERS: dict[str, Callable[[Run], Collection[str | None]]] = {
    "branch": lambda run: [run.branch],
    "event": lambda run: [run.event],
    "head_sha": lambda run: [run.sha],
    "status": lambda run: [run.latest.status, run.conclusion_of(run.latest)],
}

routes = Routes("actions")


@routes.on("GET", "/repos/{repo}/actions/runs")
def list_runs(call: Call, repo: Repository) -> Response:
    query = call.request.query
    runs = sorted(repo.runs.values(), key=lambda run: (whole_seconds(run.created_at), run.id), reverse=True)
    for name in _FILTERS.keys() & query.keys():
        runs = [run for run in runs if query[name] in _FILTERS[name](run)]
    if "created" in query:
        first, last = parse_range("created", query["created"])
        runs = [run for run in runs if first <= whole_seconds(run.created_at) <= last]

    def shape(run: Run) -> Json:
        hidden: Json = {"pull_requests": []} if query.get("exclude_pull_requests") == "true" else {}
        return shapes.workflow_run(run) | hidden

    if query.keys().isdisjoint(["created", *_FILTERS]):
        return page(call, runs, shape, key="workflow_runs")
    return page(
        call, runs[:MAX_FILTERED_RUNS], shape, key="workflow_runs", total=min(len(runs), MAX_COUNTED_RUNS)
    )


@routes.on("GET", "/repos/{repo}/actions/runs/{id}")
def get_run(call: Call, repo: Repository, id: int) -> Response:
    return json_response(shapes.workflow_run(found(repo.runs.get(id))))


@routes.on("GET", "/repos/{repo}/actions/runs/{id}/attempts/{number}")
def get_attempt(call: Call, repo: Repository, id: int, number: int) -> Response:
    run = found(repo.runs.get(id))
    return json_response(shapes.workflow_run(run, _attempt(run, number)))


@routes.on("GET", "/repos/{repo}/actions/runs/{id}/jobs")
def list_jobs(call: Call, repo: Repository, id: int) -> Response:
    run = found(repo.runs.get(id))
    jobs = run.jobs if call.option("filter", ("latest", "all")) == "all" else run.jobs_of(run.latest)
    return page(call, jobs, shapes.job, key="jobs")


@routes.on("GET", "/repos/{repo}/actions/runs/{id}/attempts/{number}/jobs")
def list_jobs_of_attempt(call: Call, repo: Repository, id: int, number: int) -> Response:
    run = found(repo.runs.get(id))
    return page(call, run.jobs_of(_attempt(run, number)), shapes.job, key="jobs")


@routes.on("GET", "/repos/{repo}/actions/jobs/{id}")
def get_job(call: Call, repo: Repository, id: int) -> Response:
    jobs = (job for run in repo.runs.values() for job in run.jobs if job.id == id)
    return json_response(shapes.job(found(next(jobs, None))))


def _attempt(run: Run, number: int) -> Attempt:
    return found(next((attempt for attempt in run.attempts if attempt.number == number), None))
