"""Deletes the names of tests that no stored result has. Their numbers are never used again."""

from collections.abc import Iterator

from pyroaring import BitMap
from sqlalchemy import ColumnElement, Connection, bindparam, delete, select, true, update

from flakewarden.db.database import Database
from flakewarden.db.schema import excerpts, jobs, repositories, results, runs, tests

_STREAMED = {"yield_per": 200}


def count_dead_names(database: Database, repository_id: int, kept: ColumnElement[bool]) -> int:
    """As many as there will be when only the runs that are `kept` are left."""
    with database.reading() as connection:
        return len(_all(connection, repository_id) - _in_use(connection, repository_id, kept))


def prune_names(database: Database, repository_id: int) -> int:
    """How many went. Results are stored during the long search, and their runs bear its edition."""
    with database.writing() as connection:
        edition = _next_edition(connection, repository_id)
    with database.reading() as connection:
        dead = _all(connection, repository_id) - _in_use(connection, repository_id, true())
    if not dead:
        return 0
    with database.writing() as connection:
        _next_edition(connection, repository_id)  # so every process forgets the numbers that it knew
        dead -= _in_use(connection, repository_id, runs.c.edition >= edition)
        stretch = tests.c.number.between(bindparam("first"), bindparam("last"))
        if stretches := list(_stretches(dead)):
            connection.execute(delete(tests).filter_by(repository_id=repository_id).where(stretch), stretches)
    return len(dead)


def _next_edition(connection: Connection, repository_id: int) -> int:
    """It waits for those who are storing results, and holds back the next."""
    own = repositories.c.id == repository_id
    edition: int = connection.execute(
        select(repositories.c.edition).where(own).with_for_update()
    ).scalar_one()
    connection.execute(update(repositories).where(own).values(edition=edition + 1))
    return edition + 1


def _all(connection: Connection, repository_id: int) -> BitMap:
    query = select(tests.c.number).filter_by(repository_id=repository_id)
    return BitMap(connection.scalars(query, execution_options={"yield_per": 10_000}))


def _in_use(connection: Connection, repository_id: int, which_runs: ColumnElement[bool]) -> BitMap:
    chosen = (runs.c.repository_id == repository_id, which_runs)
    failed = select(results.c.test).select_from(results.join(jobs).join(runs)).where(*chosen).distinct()
    used = BitMap(connection.scalars(failed))
    for query in (
        select(jobs.c.passed, jobs.c.skipped).select_from(jobs.join(runs)),
        select(excerpts.c.passed).select_from(excerpts.join(runs)),
    ):
        for bitmaps in connection.execute(query.where(*chosen), execution_options=_STREAMED):
            for bitmap in bitmaps:
                used |= bitmap
    return used


def _stretches(numbers: BitMap) -> Iterator[dict[str, int]]:
    firsts = (number for number in numbers if not number or number - 1 not in numbers)
    lasts = (number for number in numbers if number + 1 not in numbers)
    return ({"first": first, "last": last} for first, last in zip(firsts, lasts, strict=True))
