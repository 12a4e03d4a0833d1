"""The latest commit of each branch that is not trunk, and what ran on it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from flakewarden.model.jobs import Conclusion, Run, RunStatus, Trigger
from flakewarden.model.policy import JobsPolicy

_RECENT = timedelta(days=1)


@dataclass(frozen=True)
class BranchTip:
    label: str  # owner:branch, as GitHub writes it
    sha: str
    runs: tuple[RunStatus, ...]  # from any branch, as GitHub shows them all on the commit
    pending: bool  # a run has not ended, or is not read yet
    unread: bool  # a run has ended, and is not read yet
    has_a_past: bool  # an earlier commit, a re-run or a red run, any of which may have earned a comment

    @property
    def in_merge_queue(self) -> bool:
        return any(status.run.trigger is Trigger.MERGE_QUEUE for status in self.runs)

    @property
    def updated_at(self) -> datetime:
        return max(status.updated_at for status in self.runs)

    def is_recent(self, synced_at: datetime | None, now: datetime) -> bool:
        """A first sync leaves old pull requests alone. After a pause, the next one catches up."""
        return self.updated_at >= (synced_at or now) - _RECENT

    def with_runs(
        self, on_github: Iterable[RunStatus], policy: JobsPolicy, read_from: datetime
    ) -> "BranchTip":
        """With the commit's runs that no listing has shown: the latest, and those too old to be read."""
        runs = {status.run.id: status for status in self.runs}
        unseen = {
            status.run.id: status
            for status in _proposals(on_github, policy)
            if status.run.id not in runs or status.attempt > runs[status.run.id].attempt
        }
        standing = _standing(_proposals((runs | unseen).values(), policy))
        awaited = any(
            status.finished < status.attempt or status.run.created_at >= read_from
            for status in standing
            if status.run.id in unseen
        )
        return replace(self, runs=standing, pending=self.pending or awaited)


def branch_tips(listed: Mapping[RunStatus, int], policy: JobsPolicy) -> list[BranchTip]:
    """The most recently active first. `listed` gives each run with the last attempt that was read."""
    on_branch, on_commit = defaultdict(list), defaultdict(list)
    for status in _proposals(listed, policy):
        on_branch[f"{status.run.owner}:{status.run.branch}"].append(status)
        on_commit[status.run.sha].append(status)
    found = []
    for label, statuses in on_branch.items():
        sha = statuses[-1].run.sha
        runs = _standing(on_commit[sha])
        pending = any(listed[status] < status.attempt for status in runs)
        unread = any(listed[status] < status.finished for status in runs)
        has_a_past = any(
            status.run.sha != sha or status.attempt > 1 or status.conclusion.is_red for status in statuses
        )
        found.append(BranchTip(label, sha, runs, pending, unread, has_a_past))
    return sorted(found, key=lambda tip: tip.updated_at, reverse=True)


def series(run: Run) -> tuple[str, ...]:
    """On one commit, a run takes the place of earlier ones of its series."""
    return run.owner, run.branch, run.workflow, run.trigger.name


def _proposals(statuses: Iterable[RunStatus], policy: JobsPolicy) -> list[RunStatus]:
    """Oldest first."""
    found = (status for status in statuses if status.run.owner and status.run.is_proposal(policy))
    return sorted(found, key=lambda status: (status.run.created_at, status.run.id))


def _standing(oldest_first: list[RunStatus]) -> tuple[RunStatus, ...]:
    """Less those that were cancelled, or never approved, for a later run."""
    last = {series(status.run): index for index, status in enumerate(oldest_first) if not status.idle}
    return tuple(
        status
        for index, status in enumerate(oldest_first)
        if index >= last.get(series(status.run), 0)
        or not (status.idle or status.conclusion is Conclusion.CANCELLED)
    )
