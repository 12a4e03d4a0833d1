"""Deletes old runs, and with them their jobs and results. A test's number is never deleted."""

from datetime import datetime

from sqlalchemy import delete, exists, select

from flakewarden.db.database import Database
from flakewarden.db.schema import jobs, runs

_BATCH = 50  # short transactions, as SQLite has one writer at a time


def prune_runs(database: Database, repository_id: int, before: datetime, *, dry_run: bool) -> int:
    """How many runs went. One that had a job end since `before`, as a late re-run does, stays whole."""
    recent = exists().where(
        jobs.c.repository_id == repository_id, jobs.c.run_id == runs.c.id, jobs.c.ended_at >= before
    )
    old = (runs.c.repository_id == repository_id, runs.c.created_at < before, ~recent)
    with database.reading() as connection:
        ids = connection.scalars(select(runs.c.id).where(*old)).all()
    if not dry_run:
        for start in range(0, len(ids), _BATCH):
            with database.writing() as connection:
                connection.execute(delete(runs).where(*old, runs.c.id.in_(ids[start : start + _BATCH])))
    return len(ids)
