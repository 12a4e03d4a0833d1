"""The repositories in a database, and where the reading of each has got to."""

from dataclasses import dataclass, fields
from datetime import datetime
from functools import cache
from typing import Any

from pyroaring import BitMap
from sqlalchemy import Connection, Executable, Row, bindparam, select, update

from flakewarden.db.database import Database
from flakewarden.db.schema import former_names, repositories, runs

# Marks the name of a repository whose own has passed to another. No name on GitHub can hold it.
_DISPLACED = "~"


@dataclass(frozen=True)
class RepositoryRow:
    """A row of `schema.repositories`, which explains the fields."""

    id: int
    name: str
    github_id: int | None
    default_branch: str | None
    own_policy: bytes | None
    bots: tuple[str, ...]
    artifact_patterns: tuple[str, ...]
    runs_listed_at: datetime | None
    listed_from: datetime | None
    sweep_at: datetime | None
    starved_since: datetime | None
    issues_read_at: datetime | None
    issues_listed_at: datetime | None
    open_numbers: BitMap
    open_unlisted: int | None
    synced_at: datetime | None
    sync_error: str | None


class Repositories:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[RepositoryRow]:
        with self._database.reading() as connection:
            return [
                _repository(row)
                for row in connection.execute(select(repositories).order_by(repositories.c.key))
            ]

    def current(self) -> list[RepositoryRow]:
        """Less those whose name has passed to another repository."""
        return [repository for repository in self.all() if _DISPLACED not in repository.name]

    def strays_of(self, repository_id: int) -> list[RepositoryRow]:
        """Those that held only uploads when their name proved to be this repository's, and still do."""
        has_runs = select(runs.c.id).where(runs.c.repository_id == repositories.c.id).exists()
        query = select(repositories).filter_by(github_id=None).where(has_runs)
        with self._database.reading() as connection:
            displaced = [_repository(row) for row in connection.execute(query) if _DISPLACED in row.name]
        owners = [(stray, self.find(stray.name.partition(_DISPLACED)[0])) for stray in displaced]
        return [stray for stray, owner in owners if owner and owner.id == repository_id]

    def find(self, name: str) -> RepositoryRow | None:
        """By its name, else by a former one."""
        with self._database.reading() as connection:
            if found := _one(connection, key=name.lower()):
                return found
            renamed = connection.scalar(select(former_names.c.repository_id).filter_by(key=name.lower()))
            return _one(connection, id=renamed) if renamed else None

    def get(self, repository_id: int) -> RepositoryRow:
        with self._database.reading() as connection:
            found = _one(connection, id=repository_id)
        assert found
        return found

    def ensure(self, name: str, github_id: int | None = None) -> RepositoryRow:
        """History follows GitHub's id through a rename, and does not pass to a new holder of the old name."""
        found = self.find(name)
        if found and (github_id is None or (found.github_id, found.name) == (github_id, name)):
            return found
        with self._database.lock("repositories"), self._database.writing() as connection:
            named = _one(connection, key=name.lower())
            same = _one(connection, github_id=github_id) if github_id else named
            same = same or (named if named and named.github_id is None else None)
            if named and named != same:
                _displace(connection, named)
            if same:
                _set(connection, same.id, key=name.lower(), name=name, github_id=github_id or same.github_id)
                self._note_former(connection, same.name, same)
            else:
                connection.execute(
                    repositories.insert().values(key=name.lower(), name=name, github_id=github_id, bots=())
                )
            found = _one(connection, key=name.lower())
        assert found
        return found

    def redirect(self, former: str, name: str) -> None:
        """GitHub was asked for `former`, and answered with the repository `name`."""
        if (repository := self.find(name)) is None or self.find(former) == repository:
            return
        with self._database.lock("repositories"), self._database.writing() as connection:
            if (holder := _one(connection, key=former.lower())) and holder.id != repository.id:
                _displace(connection, holder)
            self._note_former(connection, former, repository)

    def update(self, repository_id: int, **values: Any) -> None:
        with self._database.writing() as connection:
            _set(connection, repository_id, **values)

    def _note_former(self, connection: Connection, former: str, to: RepositoryRow) -> None:
        insert = self._database.insert(former_names).values(key=former.lower(), repository_id=to.id)
        connection.execute(
            insert.on_conflict_do_update(index_elements=["key"], set_={"repository_id": to.id})
        )


def _displace(connection: Connection, repository: RepositoryRow) -> None:
    name = f"{repository.name}{_DISPLACED}{repository.id}"
    _set(connection, repository.id, key=name.lower(), name=name)


def _one(connection: Connection, **where: Any) -> RepositoryRow | None:
    row = connection.execute(_query_by(*where), where).one_or_none()
    return _repository(row) if row else None


@cache  # every stage of a sync asks, and building the query takes longer than running it
def _query_by(column: str) -> Executable:
    return select(repositories).where(repositories.c[column] == bindparam(column))


def _set(connection: Connection, repository_id: int, **values: Any) -> None:
    connection.execute(update(repositories).filter_by(id=repository_id).values(values))


def _repository(row: Row[Any]) -> RepositoryRow:
    return RepositoryRow(*(getattr(row, field.name) for field in fields(RepositoryRow)))
