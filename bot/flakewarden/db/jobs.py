"""Stores jobs and their results: a bit for each test that never failed, and a row for each that did."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import datetime
from itertools import islice
from typing import Any

from pyroaring import BitMap
from sqlalchemy import Connection, Row, delete, func, select, update

from flakewarden.db.catalog import Catalog
from flakewarden.db.database import Database
from flakewarden.db.failure_texts import within_text_limit
from flakewarden.db.job_rows import JOB_COLUMNS, job_row, stored_job
from flakewarden.db.runs import run_of
from flakewarden.db.schema import excerpts, jobs, repeats, results, runs
from flakewarden.db.sources import Problems, Sources
from flakewarden.model.jobs import Job, Run
from flakewarden.model.logs import JobLog
from flakewarden.model.results import Doubt, Report, Result, add_up
from flakewarden_shared.redaction import cut_from_node_id

RESULT_COLUMNS = [results.c[field.name] for field in fields(Result)]

ONE_PASS, ONE_SKIP = Result(passes=1), Result(skips=1)


@dataclass
class _Results:
    passed: BitMap
    skipped: BitMap
    rows: dict[int, Result]

    def get(self, test: int) -> Result:
        return self.rows.get(test) or (ONE_PASS if test in self.passed else ONE_SKIP)

    @property
    def tests(self) -> BitMap:
        return self.passed | self.skipped | BitMap(self.rows)

    def beside(self, other: "_Results") -> "_Results":
        """With another report of the job. Nothing says that one retried the other."""
        both = (self.tests & other.tests) - (self.skipped & other.skipped)
        rows = (
            self.rows
            | other.rows
            | {test: add_up([other.get(test), self.get(test)], one_test=False) for test in both}
        )
        return _Results((self.passed | other.passed) - both, (self.skipped | other.skipped) - both, rows)

    def take_repeats(self) -> dict[tuple[int, int], BitMap]:
        """Turn the rows with no failure or cause into bits, and give their tests by (passes, skips)."""
        by_counts: defaultdict[tuple[int, int], BitMap] = defaultdict(BitMap)
        for test, result in list(self.rows.items()):
            if not (result.failures or result.cause):
                (self.passed if result.passes else self.skipped).add(test)
                del self.rows[test]
                if result.passes + result.skips > 1:
                    by_counts[result.passes, result.skips].add(test)
        return by_counts


class _AlreadyStoredError(Exception):
    """Rolls back the transaction that found it out."""


class Jobs:
    def __init__(self, database: Database, repository_id: int, catalog: Catalog, sources: Sources) -> None:
        self._database, self._repository_id, self._catalog = database, repository_id, catalog
        self._sources = sources

    def note(self, listed: Iterable[Job]) -> None:
        """Record that jobs ran. Until a report is added to one, it is a gap."""
        insert = self._database.insert(jobs)
        known = ("started_at", "ended_at", "labels", "url", "conclusion")
        statement = insert.on_conflict_do_update(
            index_elements=["repository_id", "run_id", "digest"],
            set_={name: insert.excluded[name] for name in known},
        )
        if rows := sorted(
            (job_row(self._repository_id, job) for job in listed), key=lambda row: row["digest"]
        ):
            with self._database.writing() as connection:
                connection.execute(statement, rows)

    def add_report(self, job: Job, report: Report, sources: Problems, log: JobLog | None = None) -> bool:
        """Store `report`, whole or not at all, unless one of its `sources` was.

        `log` is the job's own, if the report was made from it.
        """
        names = report.scoped([*report.passed, *report.skipped, *report.results])
        rows = list(map(_to_store, within_text_limit(report.results).values()))
        try:
            with self._catalog.storing([job.run.id], names) as (connection, numbers):
                in_order = iter(numbers)
                found = _Results(
                    BitMap(islice(in_order, len(report.passed))),
                    BitMap(islice(in_order, len(report.skipped))),
                    dict(zip(in_order, rows, strict=True)),
                )
                if not self._sources.claim(connection, job.run, sources):
                    raise _AlreadyStoredError
                self._merge(connection, job, report, found, log)
        except _AlreadyStoredError:
            return False
        return True

    def add_step_error(self, job: Job) -> None:
        """Of a job that has been noted, here or among the excerpts."""
        row = job_row(self._repository_id, job)
        key = {name: row[name] for name in ("repository_id", "run_id", "digest")}
        with self._database.writing() as connection:
            for table in (jobs, excerpts):
                connection.execute(update(table).filter_by(**key).values(step_error=job.step_error))

    def of_run(self, run: Run) -> list[Job]:
        query = select(*JOB_COLUMNS).filter_by(repository_id=self._repository_id, run_id=run.id)
        with self._database.reading() as connection:
            return [stored_job(row, run) for row in connection.execute(query)]

    def any_from_logs(self) -> bool:
        query = select(jobs.c.id).filter_by(repository_id=self._repository_id).where(jobs.c.log.is_not(None))
        with self._database.reading() as connection:
            return connection.scalar(query.limit(1)) is not None

    def one_of_each_kind(self, since: datetime) -> list[Job]:
        """Of the jobs with results, one for each name and way of getting them. All would be slow to load."""
        chosen = (
            select(func.max(jobs.c.id))
            .join_from(jobs, runs)
            .where(jobs.c.repository_id == self._repository_id, jobs.c.ended_at >= since)
            .where(jobs.c.ran.is_not(None))
            .group_by(runs.c.workflow, jobs.c.name, jobs.c.tied, jobs.c.log.is_(None))
        )
        with self._database.reading() as connection:
            rows = connection.execute(select(*JOB_COLUMNS).where(jobs.c.id.in_(chosen))).all()
            of_rows = select(runs).filter_by(repository_id=self._repository_id)
            of_rows = of_rows.where(runs.c.id.in_({row.run_id for row in rows}))
            run_by_id = {row.id: run_of(row) for row in connection.execute(of_rows)}
        return [stored_job(row, run_by_id[row.run_id]) for row in rows]

    def _merge(
        self, connection: Connection, job: Job, report: Report, found: _Results, log: JobLog | None
    ) -> None:
        row = job_row(self._repository_id, job)
        connection.execute(self._database.insert(jobs).values(row).on_conflict_do_nothing())
        key = {name: row[name] for name in ("repository_id", "run_id", "digest")}
        old = connection.execute(select(jobs).filter_by(**key).with_for_update()).one()
        if log and old.ran is not None:
            return
        earlier = _take_stored(connection, old) if old.ran is not None else None
        if earlier and not old.log:  # a report takes the place of the log
            found = found.beside(earlier)
            found.rows = within_text_limit(found.rows)
        repeated = found.take_repeats()
        values = {
            "passed": found.passed,
            "skipped": found.skipped,
            "log": log,
            "ran": max(len(found.passed) + len(found.rows), _counted_in(log)),
            "failed": sum(result.has_unmuted_failure for result in found.rows.values()),
            "platforms": tuple(sorted({*report.platforms, *old.platforms})),
            "rerun_disabled": report.rerun_disabled or bool(old.rerun_disabled),
            "tested_at": old.tested_at if old.failed else report.tested_at or old.tested_at,
            "incomplete": report.incomplete or bool(old.incomplete and not old.log),
        }
        if not old.conclusion:  # only uploads have dated it, and the last one ends it
            values["ended_at"] = max(old.ended_at, job.ended_at)
        connection.execute(update(jobs).filter_by(id=old.id).values(values))
        if repeated:
            connection.execute(
                repeats.insert(),
                [
                    {"job_id": old.id, "passes": passes, "skips": skips, "tests": tests}
                    for (passes, skips), tests in repeated.items()
                ],
            )
        if found.rows:
            columns = [column.name for column in RESULT_COLUMNS]
            connection.execute(
                results.insert(),
                [
                    {"job_id": old.id, "test": test} | {name: getattr(result, name) for name in columns}
                    for test, result in found.rows.items()
                ],
            )


def _counted_in(log: JobLog | None) -> int:
    """A log names few of the tests that passed, and an outage is a share of them all."""
    return sum(run.counts.passed + run.counts.failed for run in log.runs if run.counts) if log else 0


def _to_store(result: Result) -> Result:
    return replace(result, node_id=cut_from_node_id(result.node_id)) if result.node_id else result


def _take_stored(connection: Connection, job: Row[Any]) -> _Results:
    """A job's results so far. Their rows are deleted, to be written anew."""
    failures = delete(results).filter_by(job_id=job.id).returning(results.c.test, *RESULT_COLUMNS)
    rows = {test: result_of(*values) for test, *values in connection.execute(failures)}
    for group in connection.execute(delete(repeats).filter_by(job_id=job.id).returning(repeats)):
        rows |= dict.fromkeys(group.tests, Result(passes=group.passes, skips=group.skips))
    detailed = BitMap(rows)
    return _Results(job.passed - detailed, job.skipped - detailed, rows)


def result_of(
    passes: int, failures: int, skips: int, muted: bool, doubt: str | None, crashed: bool, *rest: Any
) -> Result:
    """From `RESULT_COLUMNS`."""
    return Result(passes, failures, skips, muted, Doubt(doubt) if doubt else None, crashed, *rest)
