"""Turns stored jobs, each with its tests, into what the rules read: tests, each with its jobs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from itertools import chain
from typing import Any

from pyroaring import BitMap, FrozenBitMap
from sqlalchemy import Connection, Executable, bindparam, literal, select

from flakewarden.db.batches import batches
from flakewarden.db.job_rows import JOB_COLUMNS, stored_job
from flakewarden.db.jobs import ONE_PASS, ONE_SKIP, RESULT_COLUMNS, result_of
from flakewarden.db.logs import unopened_runs
from flakewarden.db.runs import run_of
from flakewarden.db.schema import jobs, repeats, results, runs
from flakewarden.model.jobs import Job
from flakewarden.model.policy import Policy
from flakewarden.model.results import Doubt, Result
from flakewarden.rules.census import Held
from flakewarden.rules.evidence import History
from flakewarden.rules.lanes import LaneFinder
from flakewarden.rules.timeline import Timeline, ending_order

# Failure texts are most of a result's size, so only each test's latest are loaded.
TEXTS_PER_TEST = 20
_FEW_TESTS = 200  # which the database then picks out itself
_ROWS_AT_ONCE = 200


class StoredTimeline:
    """The jobs that ended since some moment. Tests go by their numbers here."""

    def __init__(self, connection: Connection, repository_id: int, policy: Policy, since: datetime) -> None:
        self._connection = connection
        self.span = (jobs.c.repository_id == repository_id) & (jobs.c.ended_at >= since)
        by_id, lanes = self._jobs(repository_id), LaneFinder(policy)
        if unclear := {job_id for job_id, job in by_id.items() if job.stands_for and lanes.is_unclear(job)}:
            self.span &= jobs.c.id.not_in(bindparam("unclear", list(unclear), literal_execute=True))
        self._job_ids = [job_id for job_id in by_id if job_id not in unclear]
        self._job_ids.sort(key=lambda job_id: ending_order(by_id[job_id]))
        self._positions = {job_id: position for position, job_id in enumerate(self._job_ids)}
        self.timeline = Timeline(policy, (by_id[job_id] for job_id in self._job_ids))
        self.timeline.unopened = unopened_runs(connection, repository_id, since)
        self._with_rows: defaultdict[int, BitMap] = defaultdict(BitMap)  # tests, by position
        self._failed: defaultdict[int, BitMap] = defaultdict(BitMap)
        self._pseudo_tests: defaultdict[int, BitMap] = defaultdict(BitMap)
        self._note_rows()

    def tests_with_rows(self) -> BitMap:
        return BitMap.union(BitMap(), *self._with_rows.values())

    def failed_in(self, positions: BitMap) -> BitMap:
        return _tests_in(self._failed, positions)

    def pseudo_tests_in(self, positions: BitMap) -> BitMap:
        return _tests_in(self._pseudo_tests, positions)

    def read_from_logs(self) -> dict[int, int]:
        """The positions of those jobs, by their ids."""
        return {
            self._job_ids[position]: position
            for position, job in enumerate(self.timeline.jobs)
            if job.reading and job.reading.from_log
        }

    def held(self) -> Iterator[Held]:
        """The jobs that have results, run by run. All their bitmaps might not fit in memory."""
        read = [position for position, job in enumerate(self.timeline.jobs) if job.reading]
        read.sort(key=lambda position: self.timeline.jobs[position].run.id)
        for positions in batches(read, _ROWS_AT_ONCE):
            job_ids = [self._job_ids[position] for position in positions]
            query = select(jobs.c.id, jobs.c.passed, jobs.c.skipped).where(jobs.c.id.in_(job_ids))
            bitmaps = {job_id: (passed, skipped) for job_id, passed, skipped in self._rows(query)}
            for position, job_id in zip(positions, job_ids, strict=True):
                ran, skipped = bitmaps[job_id]
                if position in self._with_rows:
                    ran |= self._with_rows[position]
                yield Held(position, ran, skipped)

    def histories(self, whole: BitMap, only_rows: BitMap) -> dict[int, History]:
        """The tests in `only_rows` lack their plain passes and skips."""
        histories = {test: History() for test in whole | only_rows}
        self._record_rows(histories)
        self._record_repeats(histories)
        if whole:
            self._record_bits(histories, whole)
        return histories

    def _jobs(self, repository_id: int) -> dict[int, Job]:
        run_ids = select(jobs.c.run_id).where(self.span)
        query = select(runs).filter_by(repository_id=repository_id).where(runs.c.id.in_(run_ids))
        runs_by_id = {row.id: run_of(row) for row in self._connection.execute(query)}
        rows = self._connection.execute(select(*JOB_COLUMNS).where(self.span))
        return {row.id: stored_job(row, runs_by_id[row.run_id]) for row in rows}

    def _note_rows(self) -> None:
        is_pseudo_test = results.c.doubt == Doubt.PSEUDO_TEST
        query = select(results.c.job_id, results.c.test, results.c.failures, is_pseudo_test)
        for job_id, test, failures, pseudo_test in self._rows(query.join(jobs).where(self.span)):
            position = self._positions[job_id]
            self._with_rows[position].add(test)
            if failures:
                self._failed[position].add(test)
            if pseudo_test:
                self._pseudo_tests[position].add(test)

    def _record_rows(self, histories: Mapping[int, History]) -> None:
        """All that a bit cannot say, with the texts of each test's last failures."""
        brief = (literal("") if column.name == "message" else column for column in RESULT_COLUMNS)
        query = select(results.c.job_id, results.c.test, results.c.id, *brief).join(jobs).where(self.span)
        if len(histories) <= _FEW_TESTS:
            query = query.where(results.c.test.in_(histories))
        shared, failures = cache(result_of), defaultdict(list)  # most results are alike
        for job_id, test, row_id, *values in self._rows(query):
            if test not in histories:
                continue
            position, result = self._positions[job_id], shared(*values)
            if result.failures:
                failures[test].append((position, row_id))
            elif position in self.timeline.regular:  # it was stored while its job was rerun-disabled
                result = ONE_PASS if result.passes else ONE_SKIP
            histories[test].record(position, result)

        latest = [row_id for found in failures.values() for _, row_id in sorted(found)[-TEXTS_PER_TEST:]]
        in_full = select(results.c.job_id, results.c.test, *RESULT_COLUMNS)
        for row_ids in batches(sorted(latest)):
            for job_id, test, *values in self._rows(in_full.where(results.c.id.in_(row_ids))):
                histories[test].results[self._positions[job_id]] = shared(*values)

    def _record_repeats(self, histories: Mapping[int, History]) -> None:
        """Outside a rerun-disabled job, a name that passed several times has simply passed."""
        regular, wanted = self.timeline.regular, BitMap(histories)
        repeating = (job_id for job_id, position in self._positions.items() if position not in regular)
        for job_ids in batches(repeating):
            for group in self._connection.execute(select(repeats).where(repeats.c.job_id.in_(job_ids))):
                result = Result(passes=group.passes, skips=group.skips)
                for test in group.tests & wanted:
                    histories[test].record(self._positions[group.job_id], result)

    def _record_bits(self, histories: Mapping[int, History], wanted: BitMap) -> None:
        # Jobs are gathered by the tests that they hold, as most hold the very same as many others.
        ran: defaultdict[FrozenBitMap, BitMap] = defaultdict(BitMap)
        skipped: defaultdict[FrozenBitMap, BitMap] = defaultdict(BitMap)
        for job in self.held():
            ran[FrozenBitMap(job.ran & wanted)].add(job.position)
            skipped[FrozenBitMap(job.skipped & wanted)].add(job.position)
        for test, positions in _by_test(ran).items():
            histories[test].passed |= positions - BitMap(histories[test].results)
        for test, positions in _by_test(skipped).items():
            histories[test].skipped |= positions

    def _rows(self, query: Executable) -> Iterator[Sequence[Any]]:
        """Quicker than fetching one by one, or all at once."""
        return chain.from_iterable(self._connection.execute(query).partitions(_ROWS_AT_ONCE))


def _tests_in(by_position: Mapping[int, BitMap], positions: BitMap) -> BitMap:
    return BitMap.union(BitMap(), *(tests for at, tests in by_position.items() if at in positions))


def _by_test(jobs_by_tests: Mapping[FrozenBitMap, BitMap]) -> dict[int, BitMap]:
    found: defaultdict[int, BitMap] = defaultdict(BitMap)
    for tests, positions in jobs_by_tests.items():
        for test in tests:
            found[test] |= positions
    return found
