"""Keeps what a pull request is told of its jobs, apart from the evidence and within bounds."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from pyroaring import BitMap
from sqlalchemy import Row, select

from flakewarden.db.catalog import Catalog
from flakewarden.db.database import Database
from flakewarden.db.job_rows import job_of, job_row
from flakewarden.db.schema import excerpts
from flakewarden.model.identity import Key, TestId
from flakewarden.model.jobs import Job, Reading, Run
from flakewarden.model.pull_requests import Excerpt
from flakewarden.model.results import Doubt, Report, Result, add_up
from flakewarden_shared.failures import headline
from flakewarden_shared.matching import Matching

MAX_FAILURES = 10_000  # of one report; with more, it counts as cut
_MAX_NAME = 1000
LOG_SOURCE = "log "  # then the job's id


class Excerpts:
    def __init__(self, database: Database, repository_id: int, catalog: Catalog) -> None:
        self._database, self._repository_id, self._catalog = database, repository_id, catalog

    def note(self, listed: Iterable[Job]) -> None:
        self._insert([job_row(self._repository_id, job) | {"source": ""} for job in listed])

    def add_report(self, job: Job, report: Report, source: str) -> None:
        """Safe to repeat. Of a stranger's passes, only those of tests that are already known are kept."""
        with self._database.reading() as connection:
            self._catalog.names(connection)  # catches up with other processes
        results = report.results.items()
        failures = [_packed(self._named(test, report), result) for test, result in results if result.failures]
        passed = report.scoped(report.passed + [test for test, result in results if result.passes])
        values = {
            "source": source,
            "platforms": tuple(platform[:_MAX_NAME] for platform in islice(sorted(report.platforms), 100)),
            "rerun_disabled": report.rerun_disabled,
            "tested_at": report.tested_at,
            "incomplete": report.incomplete or len(failures) > MAX_FAILURES,
            "passed": BitMap(self._catalog.numbers(passed) if job.run.trusted else self._known(passed)),
            "failures": json.dumps(failures[:MAX_FAILURES]),
        }
        self._insert([job_row(self._repository_id, job) | values])

    def of(self, runs: Iterable[Run], listed: Collection[TestId], matching: Matching) -> list[Excerpt]:
        """The jobs of `runs` in every attempt, with the passes of the tests that `listed` covers."""
        by_id, by_job = {run.id: run for run in runs}, defaultdict(list)
        columns = [column for column in excerpts.c if listed or column.name != "passed"]
        query = select(*columns).filter_by(repository_id=self._repository_id)
        with self._database.reading() as connection:
            covered = matching.covered(listed, self._catalog.names(connection) if listed else ())
            for row in connection.execute(query.where(excerpts.c.run_id.in_(by_id)).order_by("source")):
                by_job[row.run_id, row.digest].append(row)
        wanted = {self._catalog.number(test): TestId(*test) for tests in covered.values() for test in tests}
        return [_excerpt(by_id[run_id], rows, wanted) for (run_id, _), rows in sorted(by_job.items())]

    def _named(self, test: TestId, report: Report) -> TestId:
        """With the report's scope only if it needs one, as the rules name it."""
        scoped = test.within(test.scope or report.scope)
        return scoped if self._catalog.has_namesake(scoped) else test

    def _known(self, names: Sequence[Key]) -> Iterator[int]:
        for name in names:
            with suppress(KeyError):
                yield self._catalog.number(name)

    def _insert(self, rows: list[dict[str, Any]]) -> None:
        if rows:
            with self._database.writing() as connection:
                connection.execute(self._database.insert(excerpts).on_conflict_do_nothing(), rows)


def _packed(test: TestId, result: Result) -> list[Any]:
    suite, name, *scope = (part[:_MAX_NAME] for part in test.without_secrets())
    counts = [result.passes, result.failures]
    failure = [result.muted, result.doubt, headline(result.message), result.shapes]
    return [suite, name, *counts, *failure, *scope]


def _excerpt(run: Run, rows: list[Row[Any]], wanted: Mapping[int, TestId]) -> Excerpt:
    reports, entries = [row for row in rows if row.source], defaultdict(list)
    for row in reports:
        for suite, name, passes, failures, muted, doubt, message, shapes, *scope in json.loads(row.failures):
            result = Result(passes, failures, muted=muted, doubt=doubt and Doubt(doubt), message=message)
            entries[TestId(suite, name, *scope)].append(result.with_shapes(shapes))
    dated = [(row.failures != "[]", row.tested_at) for row in reports if row.tested_at]
    reading = Reading(
        from_log=all(row.source.startswith(LOG_SOURCE) for row in reports),
        platforms=tuple(platform for row in reports for platform in row.platforms),
        rerun_disabled=any(row.rerun_disabled for row in reports),
        incomplete=any(row.incomplete for row in reports),
        tested_at=max(dated)[1] if dated else None,
    )
    return Excerpt(
        job_of(rows[0], run, reading if reports else None),
        {test: add_up(results, one_test=False) for test, results in entries.items()},
        {test for number, test in wanted.items() if any(number in row.passed for row in reports)},
    )
