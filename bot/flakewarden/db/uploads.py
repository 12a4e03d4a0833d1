"""The runs whose reports were handed to us, and what GitHub later puts right about them."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import literal, select, update

from flakewarden.db.database import Database
from flakewarden.db.runs import EVENTS, run_of
from flakewarden.db.schema import jobs, runs
from flakewarden.model.jobs import Run


class Uploads:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id
        self._own = (runs.c.repository_id == repository_id) & (runs.c.id < 0)

    def any_for(self, run: Run) -> bool:
        """Whether there are some for its commit, which they may name by a short hash."""
        query = select(runs.c.id).where(self._own, literal(run.sha).startswith(runs.c.sha))
        with self._database.reading() as connection:
            return connection.scalar(query.limit(1)) is not None

    def taken_for_trunk(self, commits: Collection[str]) -> list[Run]:
        """Those of `commits` that named no branch."""
        with self._database.reading() as connection:
            rows = connection.execute(select(runs).where(self._own, runs.c.branch_guessed))
            return [run_of(row) for row in rows if any(sha.startswith(row.sha) for sha in commits)]

    def follow_trunk(self, branch: str) -> None:
        """Those that named no branch are on trunk, whatever that is called."""
        with self._database.writing() as connection:
            connection.execute(update(runs).where(self._own, runs.c.branch_guessed).values(branch=branch))

    def move(self, run: Run) -> None:
        values = {"branch": run.branch, "event": EVENTS[run.trigger], "branch_guessed": False}
        with self._database.writing() as connection:
            connection.execute(update(runs).where(self._own, runs.c.id == run.id).values(values))

    def set_back(self, *, after: datetime, to: datetime) -> None:
        """Make those that ended `after` earlier, all by as much, so that the last ends at `to`."""
        query = (
            select(jobs.c.id, jobs.c.started_at, jobs.c.ended_at, jobs.c.run_id, runs.c.created_at)
            .join_from(jobs, runs)
            .where(self._own, jobs.c.repository_id == self._repository_id, jobs.c.ended_at > after)
        )
        with self._database.writing() as connection:
            ahead = connection.execute(query).all()
            error = max((row.ended_at for row in ahead), default=to) - to
            for row in ahead:
                times = {"started_at": row.started_at - error, "ended_at": row.ended_at - error}
                connection.execute(update(jobs).filter_by(id=row.id).values(times))
                of_run = update(runs).where(self._own, runs.c.id == row.run_id)
                connection.execute(of_run.values(created_at=row.created_at - error))
