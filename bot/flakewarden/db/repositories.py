"""The repositories in a database, and where the reading of each has got to."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from pyroaring import BitMap
from sqlalchemy import Connection, Row, select, update

from flakewarden.db.database import Database
from flakewarden.db.schema import repositories

# Marks the name of a repository whose own has passed to another. No name on GitHub can hold it.
_DISPLACED = "~"


@dataclass(frozen=True)
class Repository:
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
    issues_read_at: datetime | None
    issues_listed_at: datetime | None
    open_numbers: BitMap
    open_unlisted: int | None
    synced_at: datetime | None


class Repositories:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Repository]:
        with self._database.reading() as connection:
            return [
                _repository(row)
                for row in connection.execute(select(repositories).order_by(repositories.c.key))
            ]

    def current(self) -> list[Repository]:
        """Less those whose name has passed to another repository."""
        return [it for it in self.all() if _DISPLACED not in it.name]

    def find(self, name: str) -> Repository | None:
        with self._database.reading() as connection:
            return _one(connection, key=name.lower())

    def get(self, repository_id: int) -> Repository:
        with self._database.reading() as connection:
            found = _one(connection, id=repository_id)
        assert found
        return found

    def ensure(self, name: str, github_id: int | None = None) -> Repository:
        """History follows GitHub's id through a rename, and does not pass to a new holder of the old name."""
        found = self.find(name)
        if found and github_id in (None, found.github_id):
            return found
        with self._database.lock("repositories"), self._database.writing() as connection:
            named = _one(connection, key=name.lower())
            same = _one(connection, github_id=github_id) if github_id else named
            same = same or (named if named and named.github_id is None else None)
            if named and named != same:
                former = f"{named.name}{_DISPLACED}{named.id}"
                _set(connection, named.id, key=former.lower(), name=former)
            if same:
                _set(connection, same.id, key=name.lower(), name=name, github_id=github_id or same.github_id)
            else:
                connection.execute(
                    repositories.insert().values(key=name.lower(), name=name, github_id=github_id, bots=())
                )
            found = _one(connection, key=name.lower())
        assert found
        return found

    def update(self, repository_id: int, **values: Any) -> None:
        with self._database.writing() as connection:
            _set(connection, repository_id, **values)


def _one(connection: Connection, **where: Any) -> Repository | None:
    row = connection.execute(select(repositories).filter_by(**where)).one_or_none()
    return _repository(row) if row else None


def _set(connection: Connection, repository_id: int, **values: Any) -> None:
    connection.execute(update(repositories).filter_by(id=repository_id).values(values))


def _repository(row: Row[Any]) -> Repository:
    return Repository(*(getattr(row, field.name) for field in fields(Repository)))
