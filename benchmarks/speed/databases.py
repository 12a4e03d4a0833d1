"""Empty databases of either kind, and what they cost."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

import psycopg

from benchmarks.speed import clocks


class Engine(Protocol):
    def create(self) -> str:
        """The URL of an empty database."""

    def size(self, url: str) -> int: ...

    def cpu(self) -> float:
        """The seconds that its server has used."""


class SQLite:
    name = "SQLite"

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def create(self) -> str:
        return f"sqlite:///{self._folder / uuid.uuid4().hex}.db"

    def size(self, url: str) -> int:
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return int(connection.execute(query).fetchone()[0])

    def cpu(self) -> float:
        return 0


class PostgreSQL:
    """A server on this machine."""

    name = "PostgreSQL"

    def __init__(self, admin: psycopg.Connection[Any], url: str) -> None:
        self._admin, self._base = admin, url.rpartition("/")[0]
        self._server = clocks.parent_of(admin.info.backend_pid)
        self._made: list[str] = []

    @classmethod
    @contextmanager
    def at(cls, url: str) -> Iterator["PostgreSQL"]:
        with psycopg.connect(url, autocommit=True) as admin:
            engine = cls(admin, url)
            try:
                yield engine
            finally:
                for name in engine._made:
                    admin.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def create(self) -> str:
        name = f"speed_{uuid.uuid4().hex}"
        self._admin.execute(f"CREATE DATABASE {name}")
        self._made.append(name)
        return f"{self._base}/{name}"

    def size(self, url: str) -> int:
        return self._ask("SELECT pg_database_size(%s)", url)

    def cpu(self) -> float:
        return clocks.process(self._server)

    def waiting(self, url: str) -> int:
        """How many sessions wait for a lock just now."""
        return self._ask(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = %s AND wait_event_type = 'Lock'", url
        )

    def _ask(self, query: str, url: str) -> int:
        [(answer,)] = self._admin.execute(query, [url.rpartition("/")[2]])
        return int(answer)
