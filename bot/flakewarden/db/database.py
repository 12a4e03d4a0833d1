"""Connections, transactions and locks."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from flakewarden.errors import ConfigError, FlakewardenError

_EXAMPLES = "such as sqlite:///flakewarden.db or postgresql://user:password@host/flakewarden"
_CONNECT: dict[str, Any] = {"connect_timeout": 10}
# A machine that loses power closes no connection, and by default its lock would stand for two hours.
_PROBE_HOLDER = "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"


class StorageError(FlakewardenError):
    """The database cannot be reached, read or written."""


class Database:
    def __init__(self, url: str, *, setting: str = "FLAKEWARDEN_DATABASE_URL") -> None:
        """`setting` is what messages tell the user to check."""
        self.url, self._setting = _parse(url, setting), setting
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._engine = _sqlite(self.url) if self.is_sqlite else _postgresql(self.url)

    def __str__(self) -> str:
        """Without its password, which may also stand in the query."""
        return self.url.set(self.url.get_backend_name(), query={}).render_as_string(hide_password=True)

    @property
    def conninfo(self) -> str:
        """For a library that connects to PostgreSQL by itself. It holds the password."""
        from psycopg.conninfo import make_conninfo  # slow to import, and SQLite has no use for it

        _, options = self._engine.dialect.create_connect_args(self.url)
        return make_conninfo(**_CONNECT | {key: value for key, value in options.items() if key != "context"})

    def ping(self) -> None:
        with self.reading() as connection:
            connection.execute(select(1))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Every query in it sees the same moment."""
        options: dict[str, Any] = {} if self.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        with self._connection(**options) as connection, connection.begin():
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._connection(writes=True) as connection, connection.begin():
            yield connection

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Waits for whoever holds `name`, in any process. A killed holder lets go at once."""
        if self.is_sqlite:
            with self._explained(), _file_lock(self.url, name):
                yield
            return
        key = zlib.crc32(f"flakewarden {name}".encode())
        with self._connection(isolation_level="AUTOCOMMIT") as connection:
            try:
                connection.exec_driver_sql(_PROBE_HOLDER)
                connection.execute(select(func.pg_advisory_lock(key)))
                yield
            finally:
                connection.invalidate()  # ending the session frees the lock, whatever state it is in

    def compact(self) -> None:
        """Leave nothing that was overwritten in a SQLite file's free pages, or in its write-ahead log."""
        if self.is_sqlite:
            with self._explained(), closing(self._engine.raw_connection()) as connection:
                try:
                    connection.cursor().execute("VACUUM")
                    connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
                except sqlite3.Error as error:
                    raise self.failure(error) from None

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can say ON CONFLICT."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def failure(self, error: BaseException) -> StorageError:
        """The driver's error, with its cure."""
        cause = " ".join(str(error).split("\n")[0].split()).rstrip(".")
        cure = "its folder exists, can be written and has room" if self.is_sqlite else "the server is running"
        return StorageError(f"The database {self} failed: {cause}. Check {self._setting}, and that {cure}.")

    @contextmanager
    def _connection(self, **options: Any) -> Iterator[Connection]:
        with self._explained(), self._engine.connect() as connection:
            yield connection.execution_options(**options)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            # With no statement, it came from connecting.
            ours = error.statement and "permission denied" not in str(error.orig)
            if ours and isinstance(error, IntegrityError | ProgrammingError):
                raise  # our mistake, not the user's
            raise self.failure(error.orig or error) from None


def _parse(text: str, setting: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise ConfigError(f"{setting} is not a URL. Write one {_EXAMPLES}.") from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        if url.password and "@" in f"{url.host}{url.database}":  # messages would show the password's end
            raise ConfigError(f'{setting} has an "@" too many. In a password, write it as %40.')
        return url.set(drivername="postgresql+psycopg")
    if backend == "sqlite" and url.database not in (None, "", ":memory:") and not (url.host or url.query):
        return url.set(drivername="sqlite")
    raise ConfigError(f"{setting} must name a SQLite file or a PostgreSQL database, {_EXAMPLES}.")


def _file_lock(url: URL, name: str) -> AbstractContextManager[object]:
    from filelock import FileLock  # slow to import, and a command that only reads takes no lock

    return FileLock(Path(f"{Path(url.database or '').resolve()}-locks", name))


def _postgresql(url: URL) -> Engine:
    return create_engine(url, pool_pre_ping=True, max_overflow=-1, connect_args=_CONNECT)


def _sqlite(url: URL) -> Engine:
    engine = create_engine(url, max_overflow=-1, connect_args={"timeout": 60})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = NORMAL")
        if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            # The switch ignores the busy timeout, so two processes that start together must take turns.
            with _file_lock(url, "wal"):
                connection.execute("PRAGMA journal_mode = WAL")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A transaction that reads and then writes fails at once, unless it took the write lock first.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
