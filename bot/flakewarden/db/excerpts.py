"""Keeps what a pull request is told of its jobs, apart from the evidence and within bounds."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from heapq import nlargest
from itertools import accumulate, chain, islice
from typing import Any

from pyroaring import BitMap
from sqlalchemy import Connection, Row, func, select

from flakewarden.db.catalog import Catalog
from flakewarden.db.database import Database
from flakewarden.db.failure_texts import within_text_limit
from flakewarden.db.job_rows import job_of, job_row
from flakewarden.db.schema import excerpts, runs
from flakewarden.model.identity import Key, TestId
from flakewarden.model.jobs import Job, Reading, Run
from flakewarden.model.pull_requests import Excerpt
from flakewarden.model.results import Doubt, Report, Result, add_up
from flakewarden_shared.failures import headline
from flakewarden_shared.matching import Matching

MAX_FAILURES = 10_000  # of one report; with more, it counts as cut
MAX_FAILURE_BYTES = 2**20  # of all a job's reports, likewise; the database counts characters
_MAX_NAME = 1000
_LONGEST_START = 200  # SQLite limits the length of a pattern
_MAX_REPEATED = 200  # tests of one report
LOG_SOURCE = "log "  # then the job's id


class Excerpts:
    def __init__(self, database: Database, repository_id: int, catalog: Catalog) -> None:
        self._database, self._repository_id, self._catalog = database, repository_id, catalog

    def note(self, listed: Iterable[Job]) -> None:
        self._insert([job_row(self._repository_id, job) | {"source": ""} for job in listed])

    def add_report(self, job: Job, report: Report, source: str, by_name: Iterable[TestId] = ()) -> None:
        """Safe to repeat. Of a stranger's passes, only those of known tests and `by_name` are kept."""
        row, failures = job_row(self._repository_id, job), self._failures(report)
        passed = report.passed + [test for test, result in report.results.items() if result.passes]
        run = job.run
        with self._catalog.storing([run.id], report.scoped(passed), add=run.trusted) as (connection, numbers):
            kept = _fitting(failures, MAX_FAILURE_BYTES - _bytes_stored(connection, row))
            row |= {
                "source": source,
                "platforms": tuple(name[:_MAX_NAME] for name in islice(sorted(report.platforms), 100)),
                "rerun_disabled": report.rerun_disabled,
                "tested_at": report.tested_at,
                "incomplete": report.incomplete or len(kept) < len(failures),
                "passed": BitMap(numbers),
                "failures": f"[{','.join(kept)}]",
                "repeats": json.dumps(_repeats(report, by_name)),
            }
            connection.execute(self._database.insert(excerpts).on_conflict_do_nothing(), row)

    def of(self, runs: Iterable[Run], listed: Collection[TestId], matching: Matching) -> list[Excerpt]:
        """The jobs of `runs` in every attempt, with the passes of the tests that `listed` covers."""
        by_id, by_job, passed = {run.id: run for run in runs}, defaultdict(list), BitMap()
        columns = [column for column in excerpts.c if listed or column.name != "passed"]
        query = select(*columns).filter_by(repository_id=self._repository_id)
        with self._database.reading() as connection:
            for row in connection.execute(query.where(excerpts.c.run_id.in_(by_id)).order_by("source")):
                by_job[row.run_id, row.digest].append(row)
                passed |= row.passed if listed else BitMap()
            covered = self._catalog.covered(connection, listed, matching, among=passed)
        wanted = {number: TestId(*test) for number, test in covered.items()}
        return [_excerpt(by_id[run_id], rows, wanted) for (run_id, _), rows in sorted(by_job.items())]

    def untrusted_runs_naming(self, start: str, since: datetime) -> list[int]:
        """At least those in which a test whose name starts so has failed."""
        spelt = json.dumps(start[:_LONGEST_START], ensure_ascii=False).removesuffix('"')
        query = (
            select(runs.c.id)
            .join_from(excerpts, runs)
            .where(runs.c.repository_id == self._repository_id, ~runs.c.trusted, runs.c.created_at >= since)
            .where(excerpts.c.failures.contains(spelt, autoescape=True))
        )
        with self._database.reading() as connection:
            return list(connection.scalars(query.distinct()))

    def _failures(self, report: Report) -> list[tuple[TestId, Result]]:
        """One more than may be kept. A test has the report's scope only if it needs one."""
        failed = ((test, result) for test, result in report.results.items() if result.failures)
        results = within_text_limit(
            {test: _brief(result) for test, result in islice(failed, MAX_FAILURES + 1)}
        )
        scopes: defaultdict[Key, set[str]] = defaultdict(set)
        with self._database.reading() as connection:
            for _, known in self._catalog.called(connection, {test.name for test in results}):
                scopes[known[:2]].update(known[2:])

        def named(test: TestId) -> TestId:
            scope = test.scope or report.scope
            return test.within(scope) if scopes[test[:2]] - {scope} else test

        return [(named(test), result) for test, result in results.items()]

    def _insert(self, rows: list[dict[str, Any]]) -> None:
        if rows:
            with self._database.writing() as connection:
                connection.execute(self._database.insert(excerpts).on_conflict_do_nothing(), rows)


def _brief(result: Result) -> Result:
    return replace(result, message=headline(result.message), file="", node_id="")


def _repeats(report: Report, passed_once: Iterable[TestId]) -> list[list[Any]]:
    """The tests that passed most often, as those do that a pull request proves."""
    clean = ((result.passes, test) for test, result in report.results.items() if not result.failures)
    counted = chain((pair for pair in clean if pair[0] > 1), ((1, test) for test in passed_once))
    return [
        [*(part[:_MAX_NAME] for part in test.without_secrets()[:2]), passes]
        for passes, test in nlargest(_MAX_REPEATED, counted)
    ]


def _bytes_stored(connection: Connection, job: Mapping[str, Any]) -> int:
    key = {name: job[name] for name in ("repository_id", "run_id", "digest")}
    query = select(func.sum(func.length(excerpts.c.failures))).select_from(excerpts).filter_by(**key)
    return int(connection.scalar(query) or 0)


def _fitting(failures: list[tuple[TestId, Result]], room: int) -> list[str]:
    """Each in JSON. Messages get only the room that the names leave."""
    bare = [_packed(test, replace(result, message="")) for test, result in failures[:MAX_FAILURES]]
    kept = bare[: sum(size <= room for size in accumulate(map(len, bare)))]
    room -= sum(map(len, kept))
    for index, failure in enumerate(failures[: len(kept)]):
        whole = _packed(*failure)
        if (room := room - len(whole) + len(kept[index])) < 0:
            break
        kept[index] = whole
    return kept


def _packed(test: TestId, result: Result) -> str:
    suite, name, *scope = (part[:_MAX_NAME] for part in test.without_secrets())
    counts = [result.passes, result.failures]
    failure = [result.muted, result.doubt, result.message, result.shapes]
    return json.dumps([suite, name, *counts, *failure, *scope], ensure_ascii=False)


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
        {TestId(*test): passes for row in reports for *test, passes in json.loads(row.repeats or "[]")},
    )
