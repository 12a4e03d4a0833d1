"""Adds and counts Procrastinate's jobs, on the connections that the process already has."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, cast

from procrastinate import App, SyncPsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException

from flakewarden.db.database import Database


class QueuedJobs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._app = App(connector=SyncPsycopgConnector()).open(cast(Any, _BorrowedPool(database)))

    def add(
        self,
        name: str,
        arguments: Mapping[str, Any],
        *,
        queue: str,
        priority: int,
        lock: str,
        queueing_lock: str,
        delay: timedelta,
    ) -> None:
        """Does nothing if a job with that `queueing_lock` is waiting."""
        job = self._app.configure_task(
            name,
            queue=queue,
            priority=priority,
            lock=lock,
            queueing_lock=queueing_lock,
            schedule_in={"seconds": delay.total_seconds()} if delay else None,
        )
        with self._explained(), suppress(AlreadyEnqueued):
            # Most jobs are merged, and each one that PostgreSQL refuses leaves an error in its log.
            if not self._app.job_manager.list_jobs(queueing_lock=queueing_lock, status="todo"):
                job.defer(**arguments)

    def count(self, queues: Collection[str]) -> int:
        with self._explained():
            found = self._app.job_manager.list_queues()
        return sum(queue["jobs_count"] for queue in found if queue["name"] in queues)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ConnectorException as error:
            raise self._database.failure(error.__cause__ or error) from None


class _BorrowedPool:
    """All that Procrastinate asks of a pool. A second one would keep idle connections and threads."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def connection(self) -> Iterator[object]:
        with self._database.writing() as connection:
            yield connection.connection.driver_connection
