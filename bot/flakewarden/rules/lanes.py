"""Which jobs, in different runs, are the same job."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from flakewarden.model.issues import JobName
from flakewarden.model.jobs import Job
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.model.policy import Policy


class Lane(NamedTuple):
    """One job through many runs: what "that job" means in the rules. Its shards are one lane."""

    workflow: str
    name: str
    platforms: tuple[str, ...]
    rerun_disabled: bool

    @property
    def job(self) -> JobName:
        return JobName(self.workflow, self.name)

    @property
    def platform(self) -> str:
        """What a new disable names."""
        return self.platforms[0] if self.platforms else EVERYWHERE


def matrix_of(name: str, policy: Policy) -> str:
    """What the legs of a matrix share: "test" of `test (ubuntu, 3.12)` and of `test-windows-latest`."""
    words = re.findall(r"[a-z]+", name.lower().partition(" (")[0])
    return " ".join(word for word in words if word != "latest" and not policy.platforms.of_job(word))


class LaneFinder:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._lane = cache(self._new_lane)

    def lane_of(self, job: Job) -> Lane:
        reported = (job.reading.platforms, job.reading.rerun_disabled) if job.reading else ((), False)
        return self._lane(job.run.workflow, job.name, job.labels, *reported)

    def is_unclear(self, job: Job) -> bool:
        """Whether it stands for several jobs that differ in platform or mode, and so is no evidence."""
        lanes = (
            self.lane_of(replace(job, name=name, labels=tuple(labels))) for name, *labels in job.stands_for
        )
        return len({(lane.platforms, lane.rerun_disabled) for lane in lanes}) > 1

    def _new_lane(
        self, workflow: str, name: str, labels: Sequence[str], reported: Sequence[str], rerun: bool
    ) -> Lane:
        jobs = self._policy.jobs
        platforms = self._policy.platforms.of_job(name, labels, reported)
        return Lane(workflow, jobs.shard.sub("", name), platforms, rerun or jobs.is_rerun_disabled(name))
