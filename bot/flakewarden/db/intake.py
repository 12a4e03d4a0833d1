"""What has come in for a repository, and what could not be read."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select

from flakewarden.db.database import Database
from flakewarden.db.schema import jobs, runs, sources

_MOST_PROBLEMS = 10


@dataclass(frozen=True)
class Problem:
    text: str
    times: int = 1
    url: str = ""  # of one place where it happened


class Intake:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id

    def stamp(self) -> tuple[object, ...]:
        """Changes when a run, a job or a report is stored or dropped."""
        queries = (
            select(func.count(), func.sum(runs.c.read), func.sum(runs.c.attempt + runs.c.finished)),
            select(func.count()).select_from(jobs),
            select(func.count()).select_from(sources),
        )
        with self._database.reading() as connection:
            return tuple(
                tuple(connection.execute(query.where(table.c.repository_id == self._repository_id)).one())
                for query, table in zip(queries, (runs, jobs, sources), strict=True)
            )

    def has_jobs(self, start: datetime, end: datetime) -> bool:
        query = select(jobs.c.id).filter_by(repository_id=self._repository_id)
        with self._database.reading() as connection:
            return connection.scalar(query.where(jobs.c.ended_at.between(start, end)).limit(1)) is not None

    def problems(self, since: datetime) -> list[Problem]:
        """The commonest complaints about reports. Forks' are left out: a stranger could fill the list."""
        query = (
            select(sources.c.problem, func.count(), func.max(runs.c.url))
            .join_from(sources, runs)
            .where(sources.c.repository_id == self._repository_id, sources.c.problem != "")
            .where(runs.c.created_at >= since, ~runs.c.from_fork)
            .group_by(sources.c.problem)
            .order_by(func.count().desc(), func.max(runs.c.created_at).desc())
            .limit(_MOST_PROBLEMS)
        )
        with self._database.reading() as connection:
            return [Problem(*row) for row in connection.execute(query)]
