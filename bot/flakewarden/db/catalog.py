"""The number that stands for each test in bitmaps. Nothing here holds all of a repository's names."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from pyroaring import BitMap
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Executable,
    Select,
    bindparam,
    false,
    func,
    or_,
    select,
    update,
)

from flakewarden.db.batches import batches
from flakewarden.db.database import Database
from flakewarden.db.name_hashes import name_hash, stem_hash
from flakewarden.db.schema import repositories, runs, tests
from flakewarden.model.identity import Key, TestId
from flakewarden_shared.matching import Matching
from flakewarden_shared.redaction import may_hold_secret

Numbered = Iterator[tuple[int, Key]]

MAX_REMEMBERED = 300_000  # names, beyond those of the job in hand
_ROWS_FETCHED, _ROWS_BUILT = 5000, 200
_MOST_FRAGMENTS = 4
_LONGEST_START = 200  # SQLite limits the length of a pattern


@dataclass
class _Memory:
    """True for as long as the edition stands. Pruning starts a new one."""

    edition: int
    numbers: dict[Key, int] = field(default_factory=dict)
    suites: dict[str, str] = field(default_factory=dict)  # so that each is held once

    def learn(self, found: Iterable[tuple[int, Key]]) -> None:
        shared = self.suites.setdefault
        self.numbers.update({(shared(test[0], test[0]), *test[1:]): number for number, test in found})


class Catalog:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id
        self._own = tests.c.repository_id == repository_id
        self._memory: _Memory | None = None

    def count(self, connection: Connection) -> int:
        return connection.execute(select(func.count()).where(self._own)).scalar_one()

    def every(self, connection: Connection) -> Numbered:
        return self._scan(connection)

    def numbered(self, connection: Connection, numbers: Iterable[int]) -> Numbered:
        return self._among(connection, tests.c.number, numbers)

    def called(self, connection: Connection, names: Collection[str]) -> Numbered:
        """In any suite and scope."""
        found = self._among(connection, tests.c.name_hash, set(map(name_hash, names)))
        return ((number, test) for number, test in found if test[1] in names)

    def tagged(self, connection: Connection) -> Numbered:
        """At least the tests whose names end in a tag, such as `@smoke`. No index helps."""
        return self._scan(connection, tests.c.name.contains(" @"))

    def with_stems(self, connection: Connection, stems: Iterable[str]) -> BitMap:
        """At least the tests that have one of these names, and then parameters."""
        query, found = select(tests.c.number).where(self._own), BitMap()
        for condition in _in_batches(tests.c.stem_hash, set(map(name_hash, stems))):
            found.update(number for (number,) in _streamed(connection, query.where(condition)))
        return found

    def starting_with(self, connection: Connection, starts: Iterable[str]) -> Numbered:
        """At least the tests whose names start so."""
        alike = (tests.c.name.startswith(start[:_LONGEST_START], autoescape=True) for start in starts)
        return self._scan(connection, or_(false(), *alike))

    def holding(self, connection: Connection, fragments: Iterable[str]) -> Numbered:
        """At least the tests whose suite, name or scope holds each of some lower-case ASCII fragments."""
        columns = (tests.c.name, tests.c.suite, tests.c.scope)
        longest = sorted(set(fragments), key=len, reverse=True)[:_MOST_FRAGMENTS]
        held = (or_(*(column.icontains(part, autoescape=True) for column in columns)) for part in longest)
        return self._scan(connection, *held)

    def covered(
        self, connection: Connection, listed: Collection[TestId], matching: Matching, among: BitMap
    ) -> dict[int, Key]:
        """The tests `among` that `listed` covers."""
        names = {test.name for test in listed}
        if not (names and matching.name_suffix):
            among = among & (
                self.with_stems(connection, names)
                | BitMap(number for number, _ in self.called(connection, names))
            )
        near = {
            test: number
            for number, test in self.numbered(connection, among)
            if not names.isdisjoint(matching.spellings(test[1]))
        }
        return {near[test]: test for test in chain.from_iterable(matching.covered(listed, near).values())}

    @contextmanager
    def storing(
        self, run_ids: Collection[int], names: Sequence[Key], *, add: bool = True
    ) -> Iterator[tuple[Connection, list[int]]]:
        """A transaction for results of some runs, and the numbers of `names`, which no pruning can take.

        New tests are numbered in the order given, which keeps bitmaps small. Without `add`, they get none.
        """
        while True:
            memory = self._recalled(len(names))
            numbers = self._numbers(memory, names, add=add)
            with self._database.writing() as connection:
                if self._hold_edition(connection) == memory.edition:
                    yield connection, numbers
                    self._stamp(connection, run_ids, memory.edition)
                    return
            self._memory = None

    def _recalled(self, needed: int) -> _Memory:
        memory = self._memory
        if memory is None or len(memory.numbers) > MAX_REMEMBERED + needed:
            with self._database.reading() as connection:
                edition = connection.execute(self._of_repository(repositories.c.edition)).scalar_one()
            memory = self._memory = _Memory(edition)
        return memory

    def _hold_edition(self, connection: Connection) -> int:
        """It stands until the transaction ends."""
        connection.execute(self._of_repository(repositories.c.id).with_for_update(read=True, key_share=True))
        edition: int = connection.execute(self._of_repository(repositories.c.edition)).scalar_one()
        return edition

    def _stamp(self, connection: Connection, run_ids: Collection[int], edition: int) -> None:
        """So that a pruning which is under way looks at these runs again."""
        stamp = update(runs).filter_by(repository_id=self._repository_id).values(edition=edition)
        for chosen in _in_batches(runs.c.id, run_ids):
            connection.execute(stamp.where(chosen, runs.c.edition != edition))

    def _numbers(self, memory: _Memory, names: Sequence[Key], *, add: bool) -> list[int]:
        known = memory.numbers
        try:
            return list(map(known.__getitem__, names))
        except KeyError:
            stored = _without_secrets(names, known)
        with self._database.reading() as connection:
            checked_to = connection.execute(self._of_repository(repositories.c.next_test)).scalar_one()
            if checked_to:
                memory.learn(self.called(connection, {name[1] for name in stored if name not in known}))
        if add and not all(map(known.__contains__, stored)):
            self._add(memory, stored, checked_to)
        return [known[name] for name in stored if name in known]

    def _add(self, memory: _Memory, names: Sequence[Key], checked_to: int) -> None:
        # Writers take turns, in short transactions. Side by side they deadlock and burn numbers.
        with self._database.writing() as connection:
            turn = self._of_repository(repositories.c.next_test).with_for_update(key_share=True)
            first = connection.execute(turn).scalar_one()
            memory.learn(self._where(connection, tests.c.number >= checked_to))
            new = [name for name in dict.fromkeys(names) if name not in memory.numbers]
            if new:
                self._insert(connection, enumerate(new, first))
                own = update(repositories).filter_by(id=self._repository_id)
                connection.execute(own.values(next_test=first + len(new)))
        memory.learn(enumerate(new, first))

    def _insert(self, connection: Connection, new: Iterable[tuple[int, Key]]) -> None:
        rows = [
            (self._repository_id, number, suite, name, "".join(scope), name_hash(name), stem_hash(name))
            for number, (suite, name, *scope) in new
        ]
        # Straight to the driver: a first job may bring 100,000 rows.
        if self._database.is_sqlite:
            connection.exec_driver_sql("INSERT INTO tests VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        else:
            arrays = tuple(map(list, zip(*rows, strict=True)))
            columns = "%b::int[], %b::int[], %b::text[], %b::text[], %b::text[], %b::int[], %b::int[]"
            connection.exec_driver_sql(f"INSERT INTO tests SELECT * FROM unnest({columns})", arrays)

    def _of_repository(self, column: Column[Any]) -> Select[Any]:
        return select(column).filter_by(id=self._repository_id)

    def _among(self, connection: Connection, column: Column[Any], values: Iterable[int]) -> Numbered:
        for condition in _in_batches(column, values):
            yield from self._where(connection, condition)

    def _scan(self, connection: Connection, *conditions: ColumnElement[bool]) -> Numbered:
        """By number, as the rows are stored. SQLite would go by the index of hashes, and jump about."""
        return self._where(connection, tests.c.number >= 0, *conditions)

    def _where(self, connection: Connection, *conditions: ColumnElement[bool]) -> Numbered:
        columns = (tests.c.number, tests.c.suite, tests.c.name, tests.c.scope)
        for number, suite, name, scope in _streamed(
            connection, select(*columns).where(self._own, *conditions)
        ):
            yield number, (suite, name, scope) if scope else (suite, name)


def _without_secrets(names: Sequence[Key], known: Collection[Key]) -> Sequence[Key]:
    """One look at all the new names spares nearly every job a look at each."""
    new = {text for name in names if name not in known for text in name[:2]}
    if not may_hold_secret("\n".join(new)):
        return names
    suspect = set(filter(may_hold_secret, new))
    return [name if suspect.isdisjoint(name) else TestId(*name).without_secrets() for name in names]


def _in_batches(column: Column[Any], values: Iterable[int]) -> Iterator[ColumnElement[bool]]:
    for batch in batches(values):
        yield column.in_(bindparam("batch", sorted(batch), literal_execute=True))


def _streamed(connection: Connection, query: Executable) -> Iterator[Sequence[Any]]:
    """In parts: the garbage collector would go through 100,000 live rows again and again."""
    with connection.execute(query, execution_options={"yield_per": _ROWS_FETCHED}) as rows:
        yield from chain.from_iterable(rows.partitions(_ROWS_BUILT))
