"""When requests are short, every red job is still read, and of the green ones only a sample."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from flakewarden.context import StoredRepo
from flakewarden.db.backlog import Unread
from flakewarden.github.budget import Budget, Priority
from flakewarden.model.jobs import Conclusion, Job, Origin
from flakewarden.quarantine import issue_cache
from flakewarden.quarantine.deciding import gather
from flakewarden.rules.lanes import LaneFinder
from flakewarden.rules.sample import AwaitedLanes, awaited_lanes

LISTINGS = 2  # to open a run: its jobs and its artifacts
_FEW = 4  # artifacts, which are not worth opening a run twice for
_PROOFS_FIRST_IN = 4  # one run in so many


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
        workflows, jobs = (
            {workflow for lanes in self._awaited for workflow, _ in lanes},
            self._repo.policy.jobs,
        )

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

        left_out = set(costs)
        for job in self._drawn(costs):
            if costs[job] <= spare:
                spare -= costs[job]
                left_out.remove(job)
        return left_out

    def _drawn(self, jobs: Collection[Job]) -> list[Job]:
        """The awaited ones, and one more. By lot, so that each has its turn, whatever its report holds."""
        drawn = sorted(jobs, key=lambda job: _lot(job.run.id, job.name, job.key))
        run, lanes = drawn[0].run, self._awaited
        is_trunk = run.origin(self._repo.policy.jobs) is Origin.TRUNK
        recovering = [job for job in drawn if self._lane_of(job)[:2] in lanes.by_recoveries]
        proving = [job for job in drawn if is_trunk and self._lane_of(job)[:2] in lanes.by_proofs]
        # Recoveries need many passes and a proof only one, but they must not crowd it out for good.
        awaited = recovering + proving if _lot(run.id) % _PROOFS_FIRST_IN else proving + recovering
        return [*dict.fromkeys(awaited), *[job for job in drawn if job not in awaited][:1]]

    @cached_property
    def _awaited(self) -> AwaitedLanes:
        issues = issue_cache.cached_issues(self._repo).issues
        return awaited_lanes(gather(self._repo, issues, self._repo.clock()), issues, self._repo.policy)


def _lot(*key: object) -> int:
    return int.from_bytes(hashlib.sha256(ascii(key).encode()).digest())
