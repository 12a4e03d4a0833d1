"""Artifacts, and the redirect to their bytes."""

from collections.abc import Iterable, Iterator

from ..api.call import Call, found
from ..api.paging import page
from ..api.routing import Routes
from ..messages import Refusal, Response, json_response
from ..shapes import runs as shapes
from ..state.repository import Repository
from ..state.runs import Run, StoredArtifact
from ..state.world import whole_seconds

routes = Routes("actions")


@routes.on("GET", "/repos/{repo}/actions/artifacts")
def list_artifacts(call: Call, repo: Repository) -> Response:
    return _listing(call, repo.runs.values())


@routes.on("GET", "/repos/{repo}/actions/runs/{id}/artifacts")
def list_artifacts_of_run(call: Call, repo: Repository, id: int) -> Response:
    return _listing(call, [found(repo.runs.get(id))])


@routes.on("GET", "/repos/{repo}/actions/artifacts/{id}")
def get_artifact(call: Call, repo: Repository, id: int) -> Response:
    return json_response(shapes.artifact(_artifact(repo, id)))


@routes.on("GET", "/repos/{repo}/actions/artifacts/{id}/zip")
def download_artifact(call: Call, repo: Repository, id: int) -> Response:
    artifact = _artifact(repo, id)
    if artifact.expired:
        raise Refusal(410, "Artifact has expired")
    return Response(302, headers={"Location": call.storage.signed_url(artifact)})


def _uploaded(runs: Iterable[Run]) -> Iterator[StoredArtifact]:
    return (artifact for run in runs for artifact in run.artifacts if artifact.job.ended)


def _artifact(repo: Repository, id: int) -> StoredArtifact:
    return found(next((each for each in _uploaded(reversed(repo.runs.values())) if each.id == id), None))


def _listing(call: Call, runs: Iterable[Run]) -> Response:
    name = call.request.query.get("name")
    artifacts = [artifact for artifact in _uploaded(runs) if name in (None, artifact.name)]
    artifacts.sort(key=lambda artifact: (whole_seconds(artifact.created_at), artifact.id), reverse=True)
    return page(call, artifacts, shapes.artifact, key="artifacts")
