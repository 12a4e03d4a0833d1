"""Remembers the first job to bring each report file."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select

from flakewarden.db.database import Database
from flakewarden.db.schema import report_files
from flakewarden.model.jobs import Job, Run
from flakewarden.model.provenance import Provenance

_CHUNK = 5000


class Bringer(NamedTuple):
    run_id: int
    attempt: int
    job: str
    source: str  # the artifact or upload


class ReportFiles:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id

    def claim(self, files: Sequence[Provenance], job: Job, source: str) -> dict[Provenance, Bringer]:
        """Gives those that another source brought first. Safe to repeat."""
        by_key = {_key(file, job.run): file for file in files}
        keys, ours = sorted(by_key), Bringer(job.run.id, job.attempt, job.name, source)
        own = {"repository_id": self._repository_id}
        insert = self._database.insert(report_files).on_conflict_do_nothing()
        query = select(report_files.c.digest, *(report_files.c[name] for name in Bringer._fields))
        first: dict[Provenance, Bringer] = {}
        with self._database.writing() as connection:
            for start in range(0, len(keys), _CHUNK):
                chunk = keys[start : start + _CHUNK]
                connection.execute(insert, [own | ours._asdict() | {"digest": key} for key in chunk])
                rows = connection.execute(query.filter_by(**own).where(report_files.c.digest.in_(chunk)))
                first |= {by_key[key]: Bringer(*values) for key, *values in rows}
        return {file: bringer for file, bringer in first.items() if bringer.source != source}


def _key(file: Provenance, run: Run) -> int:
    """With no date, two runs may well write the same bytes. And a stranger's files must displace none."""
    within = b"" if file.dates and run.trusted else str(run.id).encode()
    return int.from_bytes(hashlib.sha256(file.digest + within).digest()[:8], signed=True)
