"""The artifacts, logs and uploads that have been dealt with, so that each counts once."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, select

from flakewarden.db.database import Database
from flakewarden.db.schema import sources
from flakewarden.model.jobs import Run

Problems = Mapping[str, str]  # by a source's key; empty if nothing was wrong with it


class Sources:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id

    def of(self, run: Run) -> set[str]:
        query = select(sources.c.key).filter_by(repository_id=self._repository_id, run_id=run.id)
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def starting_with(self, start: str) -> set[tuple[int, str]]:
        """Each with its run's id."""
        query = select(sources.c.run_id, sources.c.key).filter_by(repository_id=self._repository_id)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(sources.c.key.startswith(start)))
            return {(run_id, key) for run_id, key in rows}

    def add(self, run: Run, problems: Problems) -> None:
        """Those that gave no evidence, so that they are not fetched again."""
        insert = self._database.insert(sources).on_conflict_do_nothing()
        with self._database.writing() as connection:
            connection.execute(insert, self._rows(run, problems))

    def claim(self, connection: Connection, run: Run, problems: Problems) -> bool:
        """Add them in the transaction that stores their results. Whether all were new."""
        insert = self._database.insert(sources).on_conflict_do_nothing().returning(sources.c.key)
        return all(connection.scalar(insert, row) is not None for row in self._rows(run, problems))

    def _rows(self, run: Run, problems: Problems) -> list[dict[str, Any]]:
        own = {"repository_id": self._repository_id, "run_id": run.id}
        return [own | {"key": key, "problem": problem} for key, problem in sorted(problems.items())]
