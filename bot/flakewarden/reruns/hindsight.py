"""Which of the stored runs the bot would have re-run, had it known then what it knows now."""

from collections import defaultdict
from dataclasses import replace

from flakewarden.context import StoredRepo
from flakewarden.model.jobs import Conclusion, Run, RunStatus, Trigger
from flakewarden.model.reruns import Rerun
from flakewarden.reruns.red_runs import first_attempt
from flakewarden.rules.knowledge import Knowledge
from flakewarden.rules.reruns import decide_rerun


def would_have_rerun(
    repo: StoredRepo, runs: list[RunStatus], knowledge: Knowledge
) -> list[tuple[RunStatus, Rerun]]:
    """Oldest first. It asks GitHub nothing, so it cannot see which pull requests claimed a fix."""
    on_branch: defaultdict[str, list[Run]] = defaultdict(list)
    for status in runs:
        on_branch[status.run.branch].append(status.run)

    found: list[tuple[RunStatus, Rerun]] = []
    for status in sorted(filter(_may_have_failed, runs), key=lambda status: status.run.created_at):
        run = status.run
        excerpts = first_attempt(repo, knowledge.evidence, run)
        if not excerpts or _may_be_tag(repo, run, on_branch[run.branch]):
            continue
        ended_at = max(excerpt.job.ended_at for excerpt in excerpts)
        as_it_was = replace(status, attempt=1, finished=1, conclusion=Conclusion.FAILURE)
        others = (other for other in on_branch[run.branch] if other.created_at <= ended_at)
        asked = [rerun for _, rerun in found]
        ruling = decide_rerun(as_it_was, excerpts, knowledge, ended_at, others=others, asked=asked)
        if ruling.rerun:
            found.append((status, Rerun(run.id, ended_at, run.from_fork, ruling.reason)))
    return found


def _may_have_failed(status: RunStatus) -> bool:
    return status.attempt > 1 or status.conclusion is Conclusion.FAILURE


def _may_be_tag(repo: StoredRepo, run: Run, on_its_branch: list[Run]) -> bool:
    """A tag has one commit, and no pull request."""
    if run.trigger is not Trigger.PUSH or repo.policy.jobs.is_trunk(run.branch):
        return False
    return all(other.sha == run.sha and not other.trigger.is_pull_request for other in on_its_branch)
