"""Stores jobs and their results: a bit for each clean pass or skip, and rows for the rest."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from pyroaring import BitMap
from sqlalchemy import Connection, delete, select, update

from flakewarden.db.catalog import Catalog
from flakewarden.db.database import Database
from flakewarden.db.excerpts import Excerpts
from flakewarden.db.job_rows import job_row
from flakewarden.db.schema import jobs, results, runs, sources
from flakewarden.model.jobs import Job, Run
from flakewarden.model.results import Doubt, Report, Result, add_up

RESULT_COLUMNS = [results.c[field.name] for field in fields(Result)]

_ONE_PASS, _ONE_SKIP = Result(passes=1), Result(skips=1)


@dataclass
class _Results:
    passed: BitMap
    skipped: BitMap
    rows: dict[int, Result]

    def get(self, test: int) -> Result:
        return self.rows.get(test) or (_ONE_PASS if test in self.passed else _ONE_SKIP)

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

    def flatten(self) -> None:
        """Outside a rerun-disabled job, a name that passed several times has simply passed."""
        for test, result in list(self.rows.items()):
            if not result.failures:
                (self.passed if result.passes else self.skipped).add(test)
                del self.rows[test]


class _AlreadyStoredError(Exception):
    """Rolls back the transaction that found it out."""


class Jobs:
    def __init__(self, database: Database, repository_id: int, catalog: Catalog) -> None:
        self._database, self._repository_id, self._catalog = database, repository_id, catalog
        self.excerpts = Excerpts(database, repository_id, catalog)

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

    def add_report(self, job: Job, report: Report, origins: Mapping[str, str], *, repeats: bool) -> bool:
        """Store `report`, whole or not at all, unless one of its `origins` (key: problem) was."""
        numbers = self._catalog.numbers
        found = _Results(
            BitMap(numbers(report.passed)),
            BitMap(numbers(report.skipped)),
            dict(zip(numbers(list(report.results)), report.results.values(), strict=True)),
        )
        try:
            with self._database.writing() as connection:
                self._claim(connection, job.run, origins)
                self._merge(connection, job, report, found, repeats=repeats)
        except _AlreadyStoredError:
            return False
        return True

    def add_sources(self, run: Run, origins: Mapping[str, str]) -> None:
        """Record sources that gave no evidence, so that they are not fetched again."""
        with self._database.writing() as connection:
            connection.execute(
                self._database.insert(sources).on_conflict_do_nothing(), self._sources(run, origins)
            )

    def reporting(self, since: datetime) -> set[tuple[str, str]]:
        """The (workflow, name) of jobs that are known to write reports."""
        query = (
            select(runs.c.workflow, jobs.c.name)
            .join_from(jobs, runs)
            .where(jobs.c.repository_id == self._repository_id, jobs.c.ended_at >= since)
            .where(jobs.c.ran.is_not(None), jobs.c.tied)
            .distinct()
        )
        with self._database.reading() as connection:
            return {(workflow, name) for workflow, name in connection.execute(query)}

    def _claim(self, connection: Connection, run: Run, origins: Mapping[str, str]) -> None:
        for row in self._sources(run, origins):
            insert = self._database.insert(sources).values(row).on_conflict_do_nothing()
            if connection.scalar(insert.returning(sources.c.key)) is None:
                raise _AlreadyStoredError

    def _merge(
        self, connection: Connection, job: Job, report: Report, found: _Results, *, repeats: bool
    ) -> None:
        row = job_row(self._repository_id, job)
        connection.execute(self._database.insert(jobs).values(row).on_conflict_do_nothing())
        key = {name: row[name] for name in ("repository_id", "run_id", "digest")}
        old = connection.execute(select(jobs).filter_by(**key).with_for_update()).one()
        if old.ran is not None:
            taken = delete(results).filter_by(job_id=old.id).returning(results.c.test, *RESULT_COLUMNS)
            rows = {test: result_of(*values) for test, *values in connection.execute(taken)}
            found = found.beside(_Results(old.passed, old.skipped, rows))
        rerun_disabled = report.rerun_disabled or bool(old.rerun_disabled)
        if not (repeats or rerun_disabled):
            found.flatten()
        values = {
            "passed": found.passed,
            "skipped": found.skipped,
            "ran": len(found.passed) + sum(bool(it.passes or it.failures) for it in found.rows.values()),
            "failed": sum(bool(it.failures) and not it.muted for it in found.rows.values()),
            "platforms": tuple(sorted({*report.platforms, *old.platforms})),
            "rerun_disabled": rerun_disabled,
            "incomplete": report.incomplete or bool(old.incomplete),
        }
        if not old.conclusion:  # only uploads have dated it, and the last one ends it
            values["ended_at"] = max(old.ended_at, job.ended_at)
        connection.execute(update(jobs).filter_by(id=old.id).values(values))
        if found.rows:
            columns = [column.name for column in RESULT_COLUMNS]
            connection.execute(
                results.insert(),
                [
                    {"job_id": old.id, "test": test} | {name: getattr(result, name) for name in columns}
                    for test, result in found.rows.items()
                ],
            )

    def _sources(self, run: Run, origins: Mapping[str, str]) -> list[dict[str, Any]]:
        own = {"repository_id": self._repository_id, "run_id": run.id}
        return [own | {"key": key, "problem": problem} for key, problem in sorted(origins.items())]


def result_of(passes: int, failures: int, skips: int, muted: bool, doubt: str | None, *texts: str) -> Result:
    """From `RESULT_COLUMNS`."""
    return Result(passes, failures, skips, muted, Doubt(doubt) if doubt else None, *texts)
