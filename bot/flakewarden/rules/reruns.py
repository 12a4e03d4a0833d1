"""Whether to re-run a run's failed jobs. This looks at the run, and `rerun_causes.py` at its jobs."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta

from flakewarden.model.jobs import Conclusion, Run, RunStatus, Trigger
from flakewarden.model.pull_requests import Excerpt
from flakewarden.model.reruns import Answer, Rerun, Ruling
from flakewarden.rules.knowledge import Knowledge
from flakewarden.rules.rerun_causes import rule_on_jobs
from flakewarden_shared.fixes import NO_FIXES, Fixes

DAY = timedelta(days=1)
_TRIGGERS = (Trigger.PUSH, Trigger.PULL_REQUEST, Trigger.SCHEDULE)


def decide_rerun(
    status: RunStatus,
    excerpts: Sequence[Excerpt],
    knowledge: Knowledge,
    now: datetime,
    *,
    others: Iterable[Run] = (),
    asked: Collection[Rerun] = (),
    fixes: Fixes = NO_FIXES,
) -> Ruling:
    """`others` are the repository's runs, and `fixes` what its pull request says it fixes."""
    per_day = knowledge.policy.reruns.per_day
    if reason := obstacle(status, others, now) or over_budget(status.run, asked, per_day, now):
        return Ruling(False, reason)
    return rule_on_jobs(excerpts, knowledge, fixes)


def obstacle(status: RunStatus, others: Iterable[Run], now: datetime) -> str:
    """Why the run must be left alone, whatever it failed on. Empty if there is no such reason."""
    run = status.run
    if status.attempt > 1:
        return "It has been re-run already."
    if status.finished < status.attempt:
        return "It has not ended."
    if status.conclusion is not Conclusion.FAILURE:
        return "It did not end in failure."
    if run.trigger not in _TRIGGERS or not run.branch:
        return "It was not started by a push to a branch, a pull request or the schedule."
    # A re-run starts the jobs that depend on the failed ones, and joins its concurrency group.
    if now - run.created_at > DAY:
        return "It is more than a day old."
    if any(_supersedes(other, run) for other in others):
        return "Its workflow has a newer run on its branch."
    return ""


def _supersedes(other: Run, run: Run) -> bool:
    alike = (other.workflow, other.owner, other.branch) == (run.workflow, run.owner, run.branch)
    return alike and (other.created_at, other.id) > (run.created_at, run.id)


def over_budget(run: Run, asked: Collection[Rerun], per_day: int, now: datetime) -> str:
    if any(rerun.run_id == run.id for rerun in asked):
        return "A re-run has been asked for already."
    today = [rerun for rerun in asked if now - rerun.asked_at < DAY and rerun.answer is not Answer.REFUSED]
    if len(today) >= per_day:
        return f"The last 24 hours have used up reruns.per_day ({per_day})."
    if run.from_fork and sum(rerun.from_fork for rerun in today) >= per_day // 2:
        return f"Forks have used up their half of reruns.per_day ({per_day})."
    return ""
