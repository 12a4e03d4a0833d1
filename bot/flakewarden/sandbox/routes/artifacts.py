"""Artifacts, and the redirect to their bytes."""

from collections.abc import Iterable, Iterator

from ..api.call import Call, found
from ..api.paging import page
from ..api.routing import Routes
from ..messages import Refusal, Response
from ..shapes import runs as shapes
from ..state.repository import SandboxRepository
from ..state.runs import SandboxRun, StoredArtifact
from ..state.world import whole_seconds

routes = Routes("actions")


@routes.on("GET", "/repos/{repo}/actions/artifacts")
def list_artifacts(call: Call, repo: SandboxRepository) -> Response:
    return _listing(call, repo.runs.values())


@routes.on("GET", "/repos/{repo}/actions/runs/{id}/artifacts")
def list_artifacts_of_run(call: Call, repo: SandboxRepository, id: int) -> Response:
    return _listing(call, [found(repo.runs.get(id))])


@routes.on("GET", "/repos/{repo}/actions/artifacts/{id}/zip")
def download_artifact(call: Call, repo: SandboxRepository, id: int) -> Response:
    artifact = found(next((each for each in _uploaded(reversed(repo.runs.values())) if each.id == id), None))
    if artifact.expired:
        raise Refusal(410, "Artifact has expired")
    return Response(302, headers={"Location": call.storage.signed_url(artifact.id, artifact.content)})


def _uploaded(runs: Iterable[SandboxRun]) -> Iterator[StoredArtifact]:
    return (artifact for run in runs for artifact in run.artifacts if artifact.job.ended)


def _listing(call: Call, runs: Iterable[SandboxRun]) -> Response:
    artifacts = sorted(
        _uploaded(runs), key=lambda each: (whole_seconds(each.created_at), each.id), reverse=True
    )
    return page(call, artifacts, shapes.artifact, key="artifacts")
