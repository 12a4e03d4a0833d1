"""Whether a failure on a branch was already there on trunk."""

from collections import defaultdict
from functools import cached_property
from statistics import mode
from typing import NamedTuple

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.lanes import Lane
from flakewarden_shared.failures import shape

_LATEST = 20


class TrunkRecord(NamedTuple):
    """How a test did in the latest trunk jobs of one kind."""

    failed: int  # on any try
    ran: int


class TrunkFailure(NamedTuple):
    job: Job
    shape: str  # of its message


class Trunk:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._timeline = evidence, evidence.timeline

    def failure(self, test: TestId, job: Job, branch: str) -> TrunkFailure | None:
        """The test's plain failure in that job, on what was `branch`'s last commit as `job`'s run began."""
        history, timeline = self._evidence.history_of(test), self._timeline
        if history is None or not job.attributed:
            return None
        jobs = self._like(job, branch)
        # Not just where the test ran: a revert takes it away, and the change that brings it back is to blame.
        runs = (timeline.jobs[position].run for position in jobs & (history.ran | timeline.usable))
        earlier = [run for run in runs if run.created_at <= job.run.created_at and run.sha != job.run.sha]
        if not earlier:
            return None
        last_commit = max(earlier, key=lambda run: run.created_at).sha
        results = jobs & history.ran & timeline.on_commit(last_commit)
        if not results or not results <= history.never_passed & timeline.usable:
            return None
        if any(history.results[position].doubt for position in results):
            return None
        later = history.failed - timeline.on_commit(job.run.sha)
        later.remove_range(0, results.min())
        return TrunkFailure(timeline.jobs[results.max()], _shape(history, later, jobs))

    def record(self, test: TestId, job: Job, branch: str) -> TrunkRecord | None:
        """None if it never failed there. Later runs are left out, or each would change the comment."""
        history, timeline = self._evidence.history_of(test), self._timeline
        if history is None or not job.attributed:
            return None
        ran = self._like(job, branch) & ((history.ran & timeline.usable) | timeline.unreported_green)
        if not ran.intersect(history.failed):
            return None
        results = [(timeline.jobs[position].run.created_at, position in history.failed) for position in ran]
        # Where jobs are read by log, most green runs are never opened.
        alike = (timeline.jobs[position] for position in ran)
        workflows = {other.run.workflow for other in alike if not other.has_report}
        unopened = (run for run in timeline.unopened if run.workflow in workflows and run.branch == branch)
        results += [(run.created_at, False) for run in unopened]
        latest = [failed for began, failed in sorted(results) if began <= job.run.created_at][-_LATEST:]
        return TrunkRecord(sum(latest), len(latest)) if any(latest) else None

    def _like(self, job: Job, branch: str) -> BitMap:
        lane = self._timeline.lane_of(job)
        lanes = self._lanes[branch, lane.name, lane.platforms]
        # Pull requests often have a workflow of their own, with the jobs of trunk's.
        return lanes.get(lane) or BitMap.union(BitMap(), *lanes.values())

    @cached_property
    def _lanes(self) -> defaultdict[tuple[str, str, tuple[str, ...]], dict[Lane, BitMap]]:
        timeline = self._timeline
        lanes: defaultdict[tuple[str, str, tuple[str, ...]], dict[Lane, BitMap]] = defaultdict(dict)
        for position in (timeline.trunk - timeline.queue) & timeline.regular & timeline.attributed:
            lane, branch = timeline.lanes[position], timeline.jobs[position].run.branch
            lanes[branch, lane.name, lane.platforms].setdefault(lane, BitMap()).add(position)
        return lanes


def _shape(history: History, failures: BitMap, on_trunk: BitMap) -> str:
    """Only a test's latest failures have texts. If all are on branches, most will be trunk's error."""
    texts = {position: text for position in failures if (text := history.results[position].message)}
    trunks = [text for position, text in texts.items() if position in on_trunk]
    return mode(map(shape, trunks[:1] or list(texts.values()) or [""]))
