"""Uploads that were stored under a name before GitHub had said which repository has it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pyroaring import BitMap
from sqlalchemy import Column, Connection, Insert, RowMapping, Table, select

from flakewarden.db.catalog import Catalog
from flakewarden.db.columns import Numbers
from flakewarden.db.database import Database
from flakewarden.db.repositories import Repositories
from flakewarden.db.schema import excerpts, jobs, repeats, report_files, results, runs, sources, tests
from flakewarden.model.identity import TestId


def adopt_strays(database: Database, repository_id: int) -> None:
    """Move them into that repository. What it has already counts once."""
    for stray in Repositories(database).strays_of(repository_id):
        with database.reading() as connection:
            named = connection.execute(select(tests).filter_by(repository_id=stray.id)).all()
            run_ids = connection.scalars(select(runs.c.id).filter_by(repository_id=stray.id)).all()
        names = [TestId(row.suite, row.name, row.scope) for row in named]
        catalog = Catalog(database, repository_id)
        with database.lock("repositories"), catalog.storing(run_ids, names) as (connection, numbers):
            renumbered = {row.number: number for row, number in zip(named, numbers, strict=True)}
            _Move(database, connection, repository_id, renumbered).take(stray.id)


class _Move:
    def __init__(
        self, database: Database, connection: Connection, repository_id: int, numbers: Mapping[int, int]
    ) -> None:
        self._database, self._connection = database, connection
        self._repository_id, self._numbers = repository_id, numbers

    def take(self, stray_id: int) -> None:
        for table in (runs, sources, report_files, excerpts):
            for row in self._rows(table, repository_id=stray_id):
                self._connection.execute(self._insert(table, row))
        for job in self._rows(jobs, repository_id=stray_id):
            if job_id := self._connection.scalar(self._insert(jobs, job).returning(jobs.c.id)):
                for table in (results, repeats):
                    for row in self._rows(table, job_id=job["id"]):
                        self._connection.execute(self._insert(table, row, job_id=job_id))
        self._connection.execute(runs.delete().filter_by(repository_id=stray_id))

    def _rows(self, table: Table, **where: int) -> Sequence[RowMapping]:
        return self._connection.execute(select(table).filter_by(**where)).mappings().all()

    def _insert(self, table: Table, row: RowMapping, **changed: int) -> Insert:
        values = {
            column.name: self._moved(column, row[column.name])
            for column in table.columns
            if column is not table.autoincrement_column
        }
        return self._database.insert(table).values(values | changed).on_conflict_do_nothing()

    def _moved(self, column: Column[Any], value: Any) -> Any:
        """Each repository numbers its tests in its own way."""
        if column.name == "repository_id":
            return self._repository_id
        if column is results.c.test:
            return self._numbers[value]
        if isinstance(column.type, Numbers) and value:
            return BitMap(self._numbers[number] for number in value if number in self._numbers)
        return value
