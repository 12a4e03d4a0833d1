"""Deletes old runs with their jobs and results, and then the names that only they had."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import and_, delete, exists, select

from flakewarden.db.batches import batches
from flakewarden.db.database import Database
from flakewarden.db.dead_names import count_dead_names, prune_names
from flakewarden.db.schema import jobs, runs

_BATCH = 50  # short transactions, as SQLite has one writer at a time


class Deleted(NamedTuple):
    runs: int
    names: int


def prune_runs(database: Database, repository_id: int, before: datetime, *, dry_run: bool) -> Deleted:
    """A run that had a job end since `before`, as a late re-run does, stays whole."""
    job = jobs.alias()
    recent = exists().where(
        job.c.repository_id == repository_id, job.c.run_id == runs.c.id, job.c.ended_at >= before
    )
    old = (runs.c.repository_id == repository_id, runs.c.created_at < before, ~recent)
    with database.reading() as connection:
        ids = connection.scalars(select(runs.c.id).where(*old)).all()
    if dry_run:
        return Deleted(len(ids), count_dead_names(database, repository_id, kept=~and_(*old)))
    for batch in batches(ids, _BATCH):
        with database.writing() as connection:
            connection.execute(delete(runs).where(*old, runs.c.id.in_(batch)))
    return Deleted(len(ids), prune_names(database, repository_id))
