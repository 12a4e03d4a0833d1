"""Remembers the first job to bring each report file."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, select

from flakewarden.db.database import Database
from flakewarden.db.schema import report_files
from flakewarden.model.jobs import Job, Run
from flakewarden.model.provenance import Provenance


class Bringer(NamedTuple):
    run_id: int
    attempt: int
    job: str
    source: str  # the artifact or upload


class ReportFiles:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id

    def claim(self, files: Sequence[Provenance], job: Job, source: str) -> None:
        """Those that no job has brought before. Safe to repeat."""
        own = {"repository_id": self._repository_id}
        own |= Bringer(job.run.id, job.attempt, job.name, source)._asdict()
        if rows := [own | {"digest": key} for key in sorted(_key(file, job.run) for file in files)]:
            with self._database.writing() as connection:
                connection.execute(self._database.insert(report_files).on_conflict_do_nothing(), rows)

    def brought_by_others(
        self, files: Sequence[Provenance], run: Run, source: str
    ) -> dict[Provenance, Bringer]:
        by_key = {_key(file, run): file for file in files}
        query = (
            select(report_files.c.digest, *(report_files.c[name] for name in Bringer._fields))
            .filter_by(repository_id=self._repository_id)
            .where(report_files.c.source != source)
            .where(report_files.c.digest.in_(bindparam("keys", list(by_key), literal_execute=True)))
        )
        with self._database.reading() as connection:
            return {by_key[key]: Bringer(*values) for key, *values in connection.execute(query)}


def _key(file: Provenance, run: Run) -> int:
    """Two runs may well write the same plain report. And a stranger's files must displace none."""
    within = b"" if file.is_unique and run.trusted else str(run.id).encode()
    return int.from_bytes(hashlib.sha256(file.digest + within).digest()[:8], signed=True)
