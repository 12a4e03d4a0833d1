"""Rows in Procrastinate's table of jobs, which migration 0002 creates on PostgreSQL.

Its own `defer` needs another pool of connections, and leaves an error in PostgreSQL's log for each merge.
"""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import column, delete, func, select, table
from sqlalchemy.dialects.postgresql import JSONB, insert

from flakewarden.db.database import Database

_jobs = table(
    "procrastinate_jobs",
    *map(column, ("id", "task_name", "queue_name", "priority", "lock", "queueing_lock", "scheduled_at")),
    column("args", JSONB),
)


class QueuedJobs:
    def __init__(self, database: Database) -> None:
        self._database = database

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
        statement = insert(_jobs).values(
            task_name=name,
            args=arguments,
            queue_name=queue,
            priority=priority,
            lock=lock,
            queueing_lock=queueing_lock,
            scheduled_at=func.now() + delay,
        )
        with self._database.writing() as connection:
            connection.execute(statement.on_conflict_do_nothing())

    def remove(self, job_id: int) -> bool:
        with self._database.writing() as connection:
            return bool(connection.execute(delete(_jobs).where(_jobs.c.id == job_id)).rowcount)

    def count(self, queues: Iterable[str]) -> int:
        with self._database.reading() as connection:
            query = select(func.count()).where(_jobs.c.queue_name.in_(list(queues)))
            return connection.execute(query).scalar_one()
