"""Turns stored jobs, each with its tests, into what the rules read: tests, each with its jobs."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from itertools import chain
from typing import Any

from pyroaring import BitMap, FrozenBitMap
from sqlalchemy import ColumnElement, Connection, Executable, bindparam, literal, select

from flakewarden.db.catalog import Catalog, Numbered
from flakewarden.db.job_rows import JOB_COLUMNS, stored_job
from flakewarden.db.jobs import ONE_PASS, ONE_SKIP, RESULT_COLUMNS, result_of
from flakewarden.db.logs import load_logs, unopened_runs
from flakewarden.db.new_ids import with_ever_new_ids
from flakewarden.db.parameters import wholly_failed
from flakewarden.db.runs import run_of
from flakewarden.db.schema import jobs, repeats, results, runs
from flakewarden.model.identity import Key, TestId
from flakewarden.model.jobs import Job
from flakewarden.model.policy import Policy
from flakewarden.model.results import Doubt, Result
from flakewarden.rules.census import Census, Held
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.lanes import LaneFinder
from flakewarden.rules.logs import add_implied_passes, join_log_names
from flakewarden.rules.namesakes import tell_apart
from flakewarden.rules.timeline import Timeline, ending_order
from flakewarden.runners.javascript import is_script
from flakewarden_shared.matching import bare_title, ends_alike, stem_of

# Failure texts are most of a result's size, so only each test's latest are loaded.
TEXTS_PER_TEST = 20
_CHUNK = 5000
_FEW = 200  # tests, which the database then picks out itself
_PART = 200
_PROJECT = re.compile(r"^\[[^\]]*\] ")  # which a log of Playwright puts before a title


def load_evidence(
    connection: Connection,
    repository_id: int,
    catalog: Catalog,
    policy: Policy,
    *,
    since: datetime,
    window_start: datetime,
    listed: Collection[TestId],
    unread_since: datetime | None,
    unseen_until: datetime,
    failing: bool = True,
) -> Evidence:
    """The jobs since `since`, for the tests that `listed` covers and, with `failing`, all that failed."""
    span = (jobs.c.repository_id == repository_id) & (jobs.c.ended_at >= since)
    stored, lanes = dict(_jobs(connection, repository_id, span)), LaneFinder(policy)
    if unclear := [job_id for job_id, job in stored.items() if job.stands_for and lanes.is_unclear(job)]:
        span &= jobs.c.id.not_in(bindparam("unclear", unclear, literal_execute=True))
        for job_id in unclear:
            del stored[job_id]
    ordered = sorted(stored.items(), key=lambda pair: ending_order(pair[1]))
    timeline = Timeline(policy, (job for _, job in ordered))
    timeline.unopened = unopened_runs(connection, repository_id, since)
    positions = {job_id: position for position, (job_id, _) in enumerate(ordered)}
    window = timeline.started_since(window_start) & timeline.usable

    # A failed hook bears on the other tests of its suite, so it is always wanted.
    matters = results.c.failures if failing else results.c.doubt == Doubt.PSEUDO_TEST
    with_rows, failed = _with_rows(connection, span, matters, positions, window & timeline.regular)
    held = partial(_held, connection, timeline, list(positions), with_rows)
    census = Census(timeline, window & timeline.trunk, held())
    failed_tests = dict(catalog.numbered(connection, failed))

    seen_once = census.seen_once
    stems = {stem_of(test[1]) for number, test in failed_tests.items() if number in seen_once}
    stems |= {stem_of(test.name) for test in listed}
    families = with_ever_new_ids(connection, catalog, stems, census, timeline, held())
    fleeting = BitMap.union(BitMap(), *(family.fleeting for family in families.values()))
    covered = catalog.covered(connection, listed, policy.tests.matching, among=census.present - fleeting)
    names = dict(_with_namesakes(connection, catalog, [*failed_tests.values(), *covered.values(), *listed]))
    fleeting_failures = fleeting & BitMap.union(BitMap(), *with_rows.values())
    wanted = BitMap(names) - fleeting
    histories = {test: History() for test in wanted | fleeting_failures}
    _record_rows(connection, span, positions, timeline.regular, histories)
    _record_repeats(connection, positions, timeline.regular, histories)
    _record_bits(held(), wanted, histories)

    reported = {TestId(*names[test]): histories[test] for test in wanted}
    for test, family in families.items():
        failures = [histories[number] for number in family.fleeting & fleeting_failures]
        reported[test] = History.of_all([reported.get(test, History()), family.history, *failures])
    if logged := {
        job_id: positions[job_id] for job_id, job in ordered if job.reading and job.reading.from_log
    }:
        tests = {number: TestId(*names[number]) for number in wanted}
        add_implied_passes(reported, timeline, *load_logs(connection, repository_id, span, logged, tests))
        join_log_names(reported, BitMap(logged.values()))
    return Evidence(
        timeline,
        tell_apart(reported, timeline),
        census.test_count,
        unread_since,
        unseen_until,
        window_start,
        wholly_failed=wholly_failed(connection, catalog, failed_tests, census.present),
    )


def _with_rows(
    connection: Connection,
    span: ColumnElement[bool],
    matters: ColumnElement[Any],
    positions: Mapping[int, int],
    counted: BitMap,
) -> tuple[Mapping[int, BitMap], BitMap]:
    """The tests that have a row, by job, and those whose row `matters` in a job that is `counted`."""
    by_job: defaultdict[int, BitMap] = defaultdict(BitMap)
    failed = BitMap()
    query = select(results.c.job_id, results.c.test, matters).join(jobs).where(span)
    for job_id, test, is_wanted in _rows(connection, query):
        by_job[job_id].add(test)
        if is_wanted and positions[job_id] in counted:
            failed.add(test)
    return by_job, failed


def _held(
    connection: Connection, timeline: Timeline, job_ids: Sequence[int], with_rows: Mapping[int, BitMap]
) -> Iterator[Held]:
    """The jobs that have results, run by run. `job_ids` is in the timeline's order."""
    read = [position for position, job in enumerate(timeline.jobs) if job.reading]
    read.sort(key=lambda position: timeline.jobs[position].run.id)
    for start in range(0, len(read), _PART):
        part = {job_ids[position]: position for position in read[start : start + _PART]}
        query = select(jobs.c.id, jobs.c.passed, jobs.c.skipped).where(jobs.c.id.in_(part))
        bitmaps = {job_id: (passed, skipped) for job_id, passed, skipped in connection.execute(query)}
        for job_id, position in part.items():
            passed, skipped = bitmaps[job_id]
            yield Held(position, passed | with_rows[job_id] if job_id in with_rows else passed, skipped)


def _with_namesakes(connection: Connection, catalog: Catalog, tests: Iterable[Key]) -> Numbered:
    """In any scope, and under any spelling that a log and a report may differ in."""
    suites = defaultdict(set)
    for test in tests:
        suites[test[1]].add(test[0])
        if is_script(test[0]):
            suites[_PROJECT.sub("", test[1])].add(test[0])
    found = catalog.called(connection, suites)
    if any(map(is_script, chain.from_iterable(suites.values()))):
        found = chain(found, catalog.tagged(connection))
    for number, test in found:
        known = suites.get(test[1]) or suites.get(bare_title(test), set())
        if test[0] in known or any(ends_alike(test[0], suite) for suite in known):
            yield number, test


def _jobs(connection: Connection, repository_id: int, span: ColumnElement[bool]) -> Iterator[tuple[int, Job]]:
    query = (
        select(runs)
        .filter_by(repository_id=repository_id)
        .where(runs.c.id.in_(select(jobs.c.run_id).where(span)))
    )
    by_id = {row.id: run_of(row) for row in connection.execute(query)}
    for row in connection.execute(select(*JOB_COLUMNS).where(span)):
        yield row.id, stored_job(row, by_id[row.run_id])


def _record_rows(
    connection: Connection,
    span: ColumnElement[bool],
    positions: Mapping[int, int],
    regular: BitMap,
    histories: Mapping[int, History],
) -> None:
    """All that a bit cannot say, with the texts of each test's last failures."""
    brief = (literal("") if column.name == "message" else column for column in RESULT_COLUMNS)
    query = select(results.c.job_id, results.c.test, results.c.id, *brief).join(jobs).where(span)
    if len(histories) <= _FEW:
        query = query.where(results.c.test.in_(histories))
    shared, failures = cache(result_of), defaultdict(list)  # most results are alike
    for job_id, test, row_id, *values in _rows(connection, query):
        if test in histories:
            position, result = positions[job_id], shared(*values)
            if not result.failures and position in regular:  # stored while its job was rerun-disabled
                result = ONE_PASS if result.passes else ONE_SKIP
            histories[test].record(position, result)
            if result.failures:
                failures[test].append((position, row_id))

    latest = sorted(row_id for found in failures.values() for _, row_id in sorted(found)[-TEXTS_PER_TEST:])
    in_full = select(results.c.job_id, results.c.test, *RESULT_COLUMNS)
    for start in range(0, len(latest), _CHUNK):
        chunk = in_full.where(results.c.id.in_(latest[start : start + _CHUNK]))
        for job_id, test, *values in _rows(connection, chunk):
            histories[test].results[positions[job_id]] = shared(*values)


def _record_repeats(
    connection: Connection,
    positions: Mapping[int, int],
    regular: BitMap,
    histories: Mapping[int, History],
) -> None:
    """Outside a rerun-disabled job, a name that passed several times has simply passed."""
    job_ids = [job_id for job_id, position in positions.items() if position not in regular]
    wanted = BitMap(histories)
    for start in range(0, len(job_ids), _CHUNK):
        query = select(repeats).where(repeats.c.job_id.in_(job_ids[start : start + _CHUNK]))
        for group in connection.execute(query):
            result = Result(passes=group.passes, skips=group.skips)
            for test in group.tests & wanted:
                histories[test].record(positions[group.job_id], result)


def _record_bits(held: Iterable[Held], wanted: BitMap, histories: Mapping[int, History]) -> None:
    # Jobs are gathered by the tests that they hold, as most hold the very same as many others.
    unskipped: defaultdict[FrozenBitMap, BitMap] = defaultdict(BitMap)
    skipped: defaultdict[FrozenBitMap, BitMap] = defaultdict(BitMap)
    for job in held if wanted else ():
        unskipped[FrozenBitMap(job.ran & wanted)].add(job.position)
        skipped[FrozenBitMap(job.skipped & wanted)].add(job.position)
    for test, found in _by_test(unskipped).items():
        histories[test].passed |= found - BitMap(histories[test].results)
    for test, found in _by_test(skipped).items():
        histories[test].skipped |= found


def _rows(connection: Connection, query: Executable) -> Iterator[Sequence[Any]]:
    """Quicker than fetching one by one, or all at once."""
    return chain.from_iterable(connection.execute(query).partitions(_PART))


def _by_test(jobs_by_tests: Mapping[FrozenBitMap, BitMap]) -> dict[int, BitMap]:
    found: defaultdict[int, BitMap] = defaultdict(BitMap)
    for tests, positions in jobs_by_tests.items():
        for test in tests:
            found[test] |= positions
    return found
