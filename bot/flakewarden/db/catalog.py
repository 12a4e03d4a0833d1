"""The number that stands for each test in bitmaps."""

import threading
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, false, or_, select

from flakewarden.db.database import Database
from flakewarden.db.schema import repositories, tests
from flakewarden.model.identity import Key, TestId
from flakewarden_shared.redaction import may_hold_secret

_PART = 200
_LONGEST_START = 200  # SQLite limits the length of a pattern


class Catalog:
    """One repository's tests, kept in memory. Numbers never change, so only new ones are ever read."""

    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id
        self._names: list[Key] = []
        self._numbers: dict[Key, int] = {}
        self._suites: dict[str, str] = {}
        self._scopes: dict[str, str] = {}
        self._lock = threading.Lock()

    def names(self, connection: Connection) -> Sequence[Key]:
        """Every test, at the index of its number."""
        self._catch_up(connection)
        return self._names

    def starting_with(self, connection: Connection, starts: Iterable[str]) -> dict[int, Key]:
        """At least the tests whose names start so, by number. It spares a short command from loading all."""
        alike = (tests.c.name.startswith(start[:_LONGEST_START], autoescape=True) for start in starts)
        query = select(tests).filter_by(repository_id=self._repository_id).where(or_(false(), *alike))
        return {row.number: TestId(row.suite, row.name, row.scope) for row in connection.execute(query)}

    def number(self, name: Key) -> int:
        return self._numbers[name if name in self._numbers else TestId(*name).without_secrets()]

    def has_namesake(self, test: TestId) -> bool:
        """Whether its name is known in another scope."""
        return any(test.within(scope) in self._numbers for scope in set(self._scopes) - {test.scope})

    def numbers(self, names: Sequence[Key]) -> list[int]:
        """New tests are numbered in the order given, which keeps a job's bitmap small."""
        try:
            return list(map(self._numbers.__getitem__, names))
        except KeyError:
            stored = self._without_secrets(names)
        if not all(map(self._numbers.__contains__, stored)):
            self._add(stored)
        return list(map(self._numbers.__getitem__, stored))

    def _without_secrets(self, names: Sequence[Key]) -> Sequence[Key]:
        """One look at all the new names spares nearly every job a look at each."""
        new = {text for name in names if name not in self._numbers for text in name[:2]}
        if not may_hold_secret("\n".join(new)):
            return names
        suspect = set(filter(may_hold_secret, new))
        return [name if suspect.isdisjoint(name) else TestId(*name).without_secrets() for name in names]

    def _add(self, names: Sequence[Key]) -> None:
        # Writers take turns, in short transactions. Side by side they deadlock and burn numbers.
        with self._database.writing() as connection:
            turn = select(repositories.c.id).filter_by(id=self._repository_id).with_for_update(key_share=True)
            connection.execute(turn)
            first = len(self.names(connection))
            new = [name for name in dict.fromkeys(names) if name not in self._numbers]
            rows = [
                (self._repository_id, number, name[0], name[1], name[2] if len(name) > 2 else "")
                for number, name in enumerate(new, first)
            ]
            self._insert(connection, rows)
        self._learn(first, [row[2:] for row in rows])

    def _insert(self, connection: Connection, rows: list[tuple[int, int, str, str, str]]) -> None:
        # Straight to the driver: a first job may bring 100,000 rows.
        if not rows:
            return
        if self._database.is_sqlite:
            connection.exec_driver_sql("INSERT INTO tests VALUES (?, ?, ?, ?, ?)", rows)
        else:
            arrays = tuple(map(list, zip(*rows, strict=True)))
            columns = "%b::int[], %b::int[], %b::text[], %b::text[], %b::text[]"
            connection.exec_driver_sql(f"INSERT INTO tests SELECT * FROM unnest({columns})", arrays)

    def _catch_up(self, connection: Connection) -> None:
        first = len(self._names)
        query = (
            select(tests.c.suite, tests.c.name, tests.c.scope)
            .where(tests.c.repository_id == self._repository_id, tests.c.number >= first)
            .order_by(tests.c.number)
        )
        # In parts: the garbage collector would go through 100,000 live rows again and again.
        for rows in connection.execute(query).partitions(_PART):
            self._learn(first, rows)
            first += len(rows)

    def _learn(self, first: int, rows: Sequence[Sequence[str]]) -> None:
        with self._lock:
            known, suites, scopes = len(self._names), self._suites.setdefault, self._scopes.setdefault
            new = [
                (suites(suite, suite), name, scopes(scope, scope)) if scope else (suites(suite, suite), name)
                for suite, name, scope in rows[known - first :]
            ]
            self._numbers.update(zip(new, range(known, known + len(new)), strict=True))
            self._names += new  # last, so that a name which another thread sees has its number
