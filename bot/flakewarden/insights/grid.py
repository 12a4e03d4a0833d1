"""One test's results, by job and commit."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pyroaring import BitMap

from flakewarden.model.jobs import Job, Run
from flakewarden.model.results import Outcome, Result
from flakewarden.rules.evidence import History
from flakewarden.rules.lanes import Lane
from flakewarden.rules.timeline import Timeline

MARKS_PER_CELL = 3


class Sign(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    MIXED = "failed and passed"
    MUTED = "failed while muted"
    SKIPPED = "skipped"
    OUTAGE = "failed in an outage"
    GAP = "no report"


@dataclass(frozen=True)
class Mark:
    job: Job
    sign: Sign
    result: Result | None  # where it was more than one pass or skip


@dataclass(frozen=True)
class Row:
    lane: Lane
    cells: list[list[Mark]]  # one for each commit; attempts and later runs share it


def commits(history: History, timeline: Timeline, jobs: BitMap) -> list[Run]:
    """The first run of each commit on which one of `jobs` reported the test, newest first."""
    runs = (timeline.jobs[position].run for position in history.reported & jobs)
    first = {run.sha: run for run in sorted(runs, key=_age, reverse=True)}
    return sorted(first.values(), key=_age, reverse=True)


def rows(history: History, timeline: Timeline, jobs: BitMap, columns: Sequence[Run]) -> list[Row]:
    """The lanes that reported the test on those commits, the most failing first."""
    reported, failed = history.reported & jobs, history.failed & jobs
    # A job with no report names no platform, so its lane may differ in those from the one that it belongs to.
    gaps: defaultdict[tuple[str, str, str], list[int]] = defaultdict(list)
    found: defaultdict[Lane, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for run in columns:
        for position in timeline.on_commit(run.sha) & jobs:
            lane, job = timeline.lanes[position], timeline.jobs[position]
            if position in reported:
                found[lane][run.sha].append(position)
            elif job.lacks_report:
                gaps[lane.workflow, lane.name, run.sha].append(position)

    failures = Counter(timeline.lanes[position] for position in failed)

    def cell(lane: Lane, sha: str) -> list[Mark]:
        positions = found[lane][sha] or gaps[lane.workflow, lane.name, sha][-1:]
        return [_mark(history, timeline, position) for position in _telling(positions, failed)]

    def order(lane: Lane) -> tuple[bool, int, str, str]:
        return lane.rerun_disabled, -failures[lane], lane.workflow, lane.name

    return [Row(lane, [cell(lane, run.sha) for run in columns]) for lane in sorted(found, key=order)]


def _telling(positions: list[int], failed: BitMap) -> list[int]:
    """The last job on a commit, and the latest failures before it."""
    earlier_failures = [position for position in positions[:-1] if position in failed]
    return earlier_failures[1 - MARKS_PER_CELL :] + positions[-1:]


def _mark(history: History, timeline: Timeline, position: int) -> Mark:
    job, result = timeline.jobs[position], history.results.get(position)
    if not job.reading:
        sign = Sign.GAP
    elif not result or not result.failures:
        sign = Sign.PASSED if position in history.clean else Sign.SKIPPED
    elif position not in timeline.usable:
        sign = Sign.OUTAGE
    elif result.outcome is Outcome.FLAKY or (result.passes and position not in timeline.regular):
        sign = Sign.MIXED
    else:
        sign = Sign.MUTED if result.muted else Sign.FAILED
    return Mark(job, sign, result)


def _age(run: Run) -> tuple[datetime, int]:
    return run.created_at, run.id
