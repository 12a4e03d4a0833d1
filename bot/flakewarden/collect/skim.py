"""Which runs need not be opened: those that started no job, and green ones that hold no report."""

from collections.abc import Collection, Sequence

from flakewarden.collect.provider import CiProvider
from flakewarden.collect.pulled import Pulled
from flakewarden.context import StoredRepo
from flakewarden.db.backlog import Unread
from flakewarden.github.budget import Priority
from flakewarden.model.jobs import RunStatus, reporting_jobs


def skim_idle(repo: StoredRepo, runs: Sequence[Unread], pulled: Pulled) -> list[Unread]:
    """Count as read those that started no job. Gives the others."""
    idle = {run.status for run in runs if run.status.idle and run.status.attempt == 1}
    _count_as_read(repo, idle, pulled)
    return [run for run in runs if run.status not in idle]


def without_reports(repo: StoredRepo, ci: CiProvider, runs: Sequence[Unread], pulled: Pulled) -> set[Unread]:
    """Of plain green `runs`. The repository's own list of artifacts tells, a hundred to a request."""
    if not (runs and repo.policy.jobs.logs):
        return set()
    reporting = _reporting_workflows(repo)
    green = [run for run in runs if run.status.run.workflow not in reporting]
    # Past a page for each run, opening them would be cheaper. And it may prove to have been in vain.
    if not (pages := min(len(green), ci.budget.spare(Priority.GREEN) // 2)):
        return set()
    names, whole_from = ci.artifact_names(min(run.status.run.created_at for run in green), pages=pages)
    found = set()
    for run in green:
        own = names.get(run.status.run.id, set())
        if run.status.run.created_at >= whole_from and not any(map(repo.policy.jobs.holds_reports, own)):
            pulled.ignored_artifacts |= own
            found.add(run)
    return found


def skim_green(repo: StoredRepo, runs: Sequence[Unread], pulled: Pulled) -> list[Unread]:
    """Count as read those `without_reports`. Gives the ones whose workflow proves to write some."""
    reporting = _reporting_workflows(repo)
    _count_as_read(repo, [run.status for run in runs if run.status.run.workflow not in reporting], pulled)
    return [run for run in runs if run.status.run.workflow in reporting]


def known_to_report(repo: StoredRepo) -> set[tuple[str, str]]:
    return reporting_jobs(repo.store.jobs.one_of_each_kind(repo.clock() - repo.policy.reach))


def _count_as_read(repo: StoredRepo, statuses: Collection[RunStatus], pulled: Pulled) -> None:
    repo.store.backlog.mark_skimmed(statuses)
    pulled.runs += len(statuses)


def _reporting_workflows(repo: StoredRepo) -> set[str]:
    return {workflow for workflow, _ in known_to_report(repo)}
