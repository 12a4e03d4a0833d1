"""GET /healthz and GET /metrics."""

from collections.abc import Iterator

from fastapi import APIRouter, Depends, HTTPException, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from flakewarden.db.database import StorageError
from flakewarden.quarantine.issue_cache import cached_issues
from flakewarden.quarantine.queries import export
from flakewarden.service.daemon import Service
from flakewarden.web.viewers import Viewers


def routes(service: Service, viewers: Viewers) -> APIRouter:
    router = APIRouter()

    @router.get(
        "/healthz",
        summary="Check the server",
        responses={503: {"description": "The database does not answer."}},
    )
    def healthz() -> dict[str, str]:
        """Open to all. It says only whether the database answers: a restart would not mend GitHub."""
        try:
            service.warden.database.ping()
        except StorageError:
            raise HTTPException(503, "The database does not answer. Check that it is running.") from None
        return {"status": "ok"}

    @router.get(
        "/metrics", summary="Get metrics", dependencies=[Depends(viewers.guard)], response_class=Response
    )
    def metrics() -> Response:
        """In Prometheus's text format. Takes the API token."""
        text = generate_latest(_Stored(service)) + generate_latest(service.journal.registry)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return router


class _Stored(Collector):
    """What the database says, and so the same on every server."""

    def __init__(self, service: Service) -> None:
        self._warden, self._queue = service.warden, service.queue

    def collect(self) -> Iterator[Metric]:
        synced = _gauge("last_sync_timestamp_seconds", "When the last good sync began.")
        unread = _gauge("unread_runs", "Finished runs that are still to be read.")
        disabled = _gauge("disabled_tests", "Entries in the disabled list.", "action")
        stored = map(self._warden.storage.repositories.find, self._warden.repositories.known())
        by_id = {
            repository.id: repository for repository in stored if repository
        }  # two names may lead to one
        for repository in by_id.values():
            repo = self._warden.stored(repository.name)
            if repository.synced_at:
                synced.add_metric([repo.name], repository.synced_at.timestamp())
            if repository.issues_read_at:
                unread.add_metric(
                    [repo.name], len(repo.store.backlog.unread(repo.clock() - repo.policy.reach))
                )
                actions = [test["action"] for test in export(repo, cached_issues(repo))["tests"]]
                for action in ("skip", "mute"):
                    disabled.add_metric([repo.name, action], actions.count(action))
        yield from (synced, unread, disabled)
        yield GaugeMetricFamily("flakewarden_queued_tasks", "Tasks that wait or run.", self._queue.backlog())


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"flakewarden_{name}", meaning, labels=["repository", *labels])
