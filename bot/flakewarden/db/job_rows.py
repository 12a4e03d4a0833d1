"""A job, to and from the columns that `jobs` and `excerpts` share."""

import hashlib
from dataclasses import fields
from typing import Any

from sqlalchemy import Row

from flakewarden.triage.jobs import Job, Reading, Run

_COLUMNS = [field.name for field in fields(Job) if field.name not in ("run", "reading")]


def job_row(repository_id: int, job: Job) -> dict[str, Any]:
    digest = hashlib.sha256(ascii((job.attempt, job.name, job.key)).encode()).hexdigest()[:20]
    own = {"repository_id": repository_id, "run_id": job.run.id, "digest": digest}
    return own | {name: getattr(job, name) for name in _COLUMNS}


def job_of(row: Row[Any], run: Run, reading: Reading | None) -> Job:
    return Job(run, reading=reading, **{name: getattr(row, name) for name in _COLUMNS})
