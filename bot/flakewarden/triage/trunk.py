"""Whether a failure on a branch was already there on trunk."""

from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

from pyroaring import BitMap

from flakewarden.triage.evidence import Evidence
from flakewarden.triage.identity import TestId
from flakewarden.triage.jobs import Job
from flakewarden.triage.policy import Policy
from flakewarden.triage.timeline import Lane, Timeline


class TrunkFailure(NamedTuple):
    job: Job
    message: str


class Trunk:
    def __init__(self, evidence: Evidence, policy: Policy) -> None:
        self._evidence, self._timeline = evidence, evidence.timeline
        self.lane_of = cache(lambda job: Timeline(policy, [job]).lanes[0])

    def failure(self, test: TestId, job: Job, branch: str) -> TrunkFailure | None:
        """The test's last result in that job on `branch`, as `job`'s run began, if it was a plain failure."""
        history, timeline = self._evidence.histories.get(test), self._timeline
        if history is None or not job.tied:
            return None
        lane = self.lane_of(job)
        lanes = self._lanes[branch, lane.name, lane.platforms]
        # Pull requests often have a workflow of their own, with the jobs of trunk's.
        jobs = lanes.get(lane) or BitMap.union(BitMap(), *lanes.values())
        earlier = [
            position
            for position in jobs & history.ran
            if (run := timeline.jobs[position].run).created_at <= job.run.created_at
            and run.sha != job.run.sha
        ]
        if not earlier:
            return None
        last = timeline.jobs[max(earlier, key=lambda it: timeline.jobs[it].run.created_at)].run.sha
        results = jobs & history.ran & timeline.on_commit(last)
        if results - (history.never_passed & timeline.sound) or any(
            history.results[it].doubt for it in results
        ):
            return None
        # Only a test's latest failures come with their texts.
        later = jobs & history.failed
        texts = (history.results[it].message for it in later if it >= results.min())
        return TrunkFailure(timeline.jobs[results.max()], next(filter(None, texts), ""))

    @cached_property
    def _lanes(self) -> defaultdict[tuple[str, str, tuple[str, ...]], dict[Lane, BitMap]]:
        timeline = self._timeline
        lanes: defaultdict[tuple[str, str, tuple[str, ...]], dict[Lane, BitMap]] = defaultdict(dict)
        for position in (timeline.trunk - timeline.queue) & timeline.regular & timeline.tied:
            lane, branch = timeline.lanes[position], timeline.jobs[position].run.branch
            lanes[branch, lane.name, lane.platforms].setdefault(lane, BitMap()).add(position)
        return lanes
