"""Turns stored jobs, each with its tests, into what the rules read: tests, each with its jobs."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from pyroaring import BitMap
from sqlalchemy import ColumnElement, Connection, Row, literal, select

from flakewarden.db.catalog import Catalog
from flakewarden.db.job_rows import job_of
from flakewarden.db.jobs import result_of
from flakewarden.db.runs import run_of
from flakewarden.db.schema import jobs, results, runs
from flakewarden.triage.evidence import Evidence, History
from flakewarden.triage.identity import TestId
from flakewarden.triage.jobs import Job, Reading
from flakewarden.triage.policy import Policy
from flakewarden.triage.timeline import Timeline, ending_order

# Failure texts are most of a result's size, so only each test's latest are loaded.
TEXTS_PER_TEST = 20
_CHUNK = 5000


def load_evidence(
    connection: Connection,
    repository_id: int,
    catalog: Catalog,
    policy: Policy,
    *,
    since: datetime,
    now: datetime,
    listed: Collection[TestId],
    unread_since: datetime | None,
    failing: bool = True,
) -> Evidence:
    """The jobs since `since`, for the tests that `listed` covers and, with `failing`, all that failed."""
    span = (jobs.c.repository_id == repository_id) & (jobs.c.ended_at >= since)
    ordered = sorted(_jobs(connection, repository_id, span), key=lambda pair: ending_order(pair[1]))
    timeline = Timeline(policy, (job for _, job in ordered))
    positions = {job_id: position for position, (job_id, _) in enumerate(ordered)}
    window = timeline.started_since(now - policy.disable.window) & timeline.sound

    names = catalog.names(connection)
    covered = policy.tests.matching.covered(listed, names)
    wanted = BitMap(catalog.number(test) for tests in covered.values() for test in tests)
    brief = [column for column in results.c if column.name != "message"]
    query = select(*brief, literal("").label("message")).join(jobs).where(span)
    rows = sorted(connection.execute(query), key=lambda row: positions[row.job_id])
    if failing:
        regular = window & timeline.regular
        wanted.update(row.test for row in rows if row.failures and positions[row.job_id] in regular)

    histories = {test: History() for test in wanted}
    for row in _with_texts(connection, [row for row in rows if row.test in wanted]):
        histories[row.test].record(positions[row.job_id], result_of(row))

    passed: defaultdict[int, list[int]] = defaultdict(list)
    skipped: defaultdict[int, list[int]] = defaultdict(list)
    on_trunk = window & timeline.trunk
    seen = BitMap(row.test for row in rows if positions[row.job_id] in on_trunk)
    query = select(jobs.c.id, jobs.c.passed, jobs.c.skipped).where(span, jobs.c.ran.is_not(None))
    for job in connection.execute(query, execution_options={"yield_per": 200}):
        position = positions[job.id]
        for tests, by_test in ((job.passed, passed), (job.skipped, skipped)):
            if position in on_trunk:
                seen |= tests
            for test in tests & wanted:
                by_test[test].append(position)
    for test, history in histories.items():
        history.passed.update(passed[test])
        history.skipped.update(skipped[test])
    return Evidence(
        timeline, {TestId(*names[test]): it for test, it in histories.items()}, len(seen), unread_since
    )


def _jobs(connection: Connection, repository_id: int, span: ColumnElement[bool]) -> Iterator[tuple[int, Job]]:
    query = (
        select(runs)
        .filter_by(repository_id=repository_id)
        .where(runs.c.id.in_(select(jobs.c.run_id).where(span)))
    )
    by_id = {row.id: run_of(row) for row in connection.execute(query)}
    light = [column for column in jobs.c if column.name not in ("passed", "skipped", "digest")]
    for row in connection.execute(select(*light).where(span)):
        reading = None
        if row.ran is not None:
            reading = Reading(row.ran, row.failed, row.platforms, row.rerun_disabled, row.incomplete)
        yield row.id, job_of(row, by_id[row.run_id], reading)


def _with_texts(connection: Connection, rows: list[Row[Any]]) -> Iterator[Row[Any]]:
    """`rows`, which are oldest first, with each test's last failures in full."""
    failures = defaultdict(list)
    for row in rows:
        if row.failures:
            failures[row.test].append(row.id)
    latest = sorted(row_id for ids in failures.values() for row_id in ids[-TEXTS_PER_TEST:])
    for start in range(0, len(latest), _CHUNK):
        yield from connection.execute(select(results).where(results.c.id.in_(latest[start : start + _CHUNK])))
    in_full = set(latest)
    yield from (row for row in rows if row.id not in in_full)
