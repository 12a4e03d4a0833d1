"""What the rules need where jobs are read by log: the outlines of logs, and the unopened runs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, exists, select

from flakewarden.db.runs import run_of
from flakewarden.db.schema import jobs, results, runs
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Conclusion, Run
from flakewarden.model.logs import JobLog
from flakewarden.rules.logs import FailingLogs

_PART = 200


def load_logs(
    connection: Connection,
    repository_id: int,
    span: ColumnElement[bool],
    positions: Mapping[int, int],
    tests: Mapping[int, TestId],
) -> tuple[Iterator[tuple[int, JobLog]], FailingLogs]:
    """The logs of the jobs in `span` by position, and the last in which each of `tests` failed."""
    failing = _failing_logs(connection, repository_id, tests)
    query = select(jobs.c.id, jobs.c.log).where(span, jobs.c.log.is_not(None))
    rows = connection.execute(query, execution_options={"yield_per": _PART})
    return ((positions[job_id], log) for job_id, log in rows if job_id in positions), failing


def _failing_logs(connection: Connection, repository_id: int, tests: Mapping[int, TestId]) -> FailingLogs:
    """However old: a recovery may outlast the window, and nothing else tells a test's runner."""
    query = (
        select(results.c.test, runs.c.workflow, jobs.c.name, jobs.c.id)
        .select_from(results.join(jobs).join(runs))
        .where(jobs.c.repository_id == repository_id, jobs.c.log.is_not(None))
        .order_by(jobs.c.ended_at, jobs.c.run_id, jobs.c.digest)
    )
    last = {(test, (workflow, name)): job_id for test, workflow, name, job_id in connection.execute(query)}
    logs: dict[int, JobLog] = {}
    found: FailingLogs = defaultdict(dict)
    for (test, job), job_id in last.items():
        if test in tests:
            if job_id not in logs:
                logs[job_id] = connection.execute(select(jobs.c.log).filter_by(id=job_id)).scalar_one()
            found[tests[test]][job] = logs[job_id]
    return found


def unopened_runs(connection: Connection, repository_id: int, since: datetime) -> list[Run]:
    """The green ones that were taken as read, since they held no report. Newest first."""
    has_jobs = exists().where(jobs.c.repository_id == repository_id, jobs.c.run_id == runs.c.id)
    query = (
        select(runs)
        .filter_by(repository_id=repository_id, trusted=True, conclusion=Conclusion.SUCCESS)
        .where(runs.c.created_at >= since, runs.c.read > 0, ~has_jobs)
        .order_by(runs.c.created_at.desc(), runs.c.id.desc())
    )
    return [run_of(row) for row in connection.execute(query)]
