"""When requests are short, every red job is still read, and of the green ones only a sample."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from flakewarden.context import StoredRepo
from flakewarden.db.runs import Unread
from flakewarden.github.budget import Budget, Priority
from flakewarden.model.jobs import Conclusion, Job, Origin
from flakewarden.quarantine import issue_cache
from flakewarden.quarantine.deciding import gather
from flakewarden.rules.lanes import LaneFinder
from flakewarden.rules.sample import LaneName, awaited_lanes

LISTINGS = 2  # to open a run: its jobs and its artifacts
_FEW = 4  # artifacts, which are not worth opening a run twice for


def is_urgent(job: Job, others: Collection[Job]) -> bool:
    """It failed, or it is the re-run of one that did."""
    tries = (other for other in others if other.name == job.name and other.attempt <= job.attempt)
    return any(other.conclusion.is_red and other.conclusion is not Conclusion.CANCELLED for other in tries)


class Sampler:
    """For one pull. It looks at the stored results only once requests are short."""

    def __init__(self, repo: StoredRepo, budget: Budget) -> None:
        self._repo, self._budget = repo, budget
        self._lane_of = LaneFinder(repo.policy).lane_of

    def in_order(self, runs: Sequence[Unread], priority: Priority) -> Sequence[Unread]:
        """If not all can be opened: awaited workflows first, and trunk before the branches."""
        spare = self._budget.spare(priority)
        if not spare or len(runs) < 2 or len(runs) * (LISTINGS + _FEW) <= spare:
            return runs
        workflows, jobs = {workflow for workflow, _ in self._awaited}, self._repo.policy.jobs

        def rank(unread: Unread) -> tuple[bool, bool, bool]:
            run = unread.status.run
            return (
                bool(unread.failing_since),
                run.workflow not in workflows,
                run.origin(jobs) is not Origin.TRUNK,
            )

        return sorted(runs, key=rank)

    def left_out(self, costs: Mapping[Job, int], *, priority: Priority, runs_left: int) -> set[Job]:
        """Of one run's green jobs, each with its number of artifacts, those not to read now."""
        cost = sum(costs.values())
        if priority is Priority.GREEN or cost * runs_left <= self._budget.spare(Priority.GREEN):
            return set()
        spare = self._budget.spare(Priority.SAMPLE)
        if priority is Priority.RED:  # the red runs after it come first
            spare = spare // runs_left - LISTINGS * (runs_left > 1)
        if cost <= min(_FEW, spare):
            return set()
        if spare <= 0:
            return set(costs)

        # By lot, so that each job has its turn, and what is read does not depend on what it holds.
        drawn = sorted(
            costs, key=lambda job: hashlib.sha256(ascii((job.run.id, job.name, job.key)).encode()).digest()
        )
        awaited = [job for job in drawn if self._lane_of(job)[:2] in self._awaited]
        others = [job for job in drawn if job not in awaited]
        left_out = set(costs)
        for job in awaited + others[:1]:
            if costs[job] <= spare:
                spare -= costs[job]
                left_out.remove(job)
        return left_out

    @cached_property
    def _awaited(self) -> set[LaneName]:
        issues = issue_cache.cached_issues(self._repo).issues
        return awaited_lanes(gather(self._repo, issues, self._repo.clock()), issues, self._repo.policy)
