"""A job, to and from the columns that `jobs` and `excerpts` share."""

import hashlib
from dataclasses import fields
from typing import Any

from sqlalchemy import Row

from flakewarden.db.schema import jobs
from flakewarden.model.jobs import Conclusion, Job, Reading, Run

# Each field of a job, with the column that holds it.
_COLUMNS = {field.name: field.name for field in fields(Job) if field.name not in ("run", "reading")}
_COLUMNS["attributed"] = "tied"  # the name that it was released with

# What `stored_job` needs of `jobs`, without the heavy ones.
JOB_COLUMNS = [
    *(column for column in jobs.c if column.name not in ("passed", "skipped", "digest", "log")),
    jobs.c.log.is_not(None).label("from_log"),
]


def job_row(repository_id: int, job: Job) -> dict[str, Any]:
    digest = hashlib.sha256(ascii((job.attempt, job.name, job.key)).encode()).hexdigest()[:20]
    own = {"repository_id": repository_id, "run_id": job.run.id, "digest": digest}
    row = own | {column: getattr(job, name) for name, column in _COLUMNS.items()}
    # Steps would outweigh all the rest, and tell nothing of a job that went well.
    return row if job.conclusion.is_red else row | {"steps": ()}


def job_of(row: Row[Any], run: Run, reading: Reading | None) -> Job:
    values = {name: getattr(row, column) for name, column in _COLUMNS.items()}
    values["conclusion"] = Conclusion(row.conclusion)
    return Job(run, reading=reading, **values)


def stored_job(row: Row[Any], run: Run) -> Job:
    """From `JOB_COLUMNS`."""
    if row.ran is None:
        return job_of(row, run, None)
    reading = Reading(
        row.ran, row.failed, row.platforms, row.rerun_disabled, row.incomplete, row.tested_at, row.from_log
    )
    return job_of(row, run, reading)
