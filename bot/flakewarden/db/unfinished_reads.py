"""The runs that were being read when the process died. It can say nothing then, so it says so first."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, select

from flakewarden.db.database import Database
from flakewarden.db.schema import unfinished_reads
from flakewarden.model.jobs import Run


class Deaths(NamedTuple):
    times: int
    last: datetime


class UnfinishedReads:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id

    def by_run(self) -> dict[int, Deaths]:
        columns = (unfinished_reads.c[name] for name in ("run_id", "count", "began_at"))
        query = select(*columns).filter_by(repository_id=self._repository_id)
        with self._database.reading() as connection:
            return {run_id: Deaths(times, last) for run_id, times, last in connection.execute(query)}

    @contextmanager
    def watching(self, run: Run, now: datetime) -> Iterator[None]:
        """To run out of memory counts as a death, even where the process outlives it."""
        key = {"repository_id": self._repository_id, "run_id": run.id}
        first = self._database.insert(unfinished_reads).values(key | {"count": 1, "began_at": now})
        again = {"count": unfinished_reads.c["count"] + 1, "began_at": now}
        with self._database.writing() as connection:
            connection.execute(first.on_conflict_do_update(index_elements=list(key), set_=again))
        out_of_memory = False
        try:
            yield
        except MemoryError:
            out_of_memory = True
            raise
        finally:
            if not out_of_memory:
                with self._database.writing() as connection:
                    connection.execute(delete(unfinished_reads).filter_by(**key))
