"""Which green runs need not be opened, as they hold no report. Most of a repository's runs may be such."""

from collections.abc import Sequence

from flakewarden.collect.provider import CiProvider
from flakewarden.collect.pulled import Pulled
from flakewarden.context import StoredRepo
from flakewarden.db.runs import Unread
from flakewarden.model.jobs import Conclusion


def without_reports(repo: StoredRepo, ci: CiProvider, runs: Sequence[Unread], pulled: Pulled) -> set[Unread]:
    """The repository's own list of artifacts tells, a hundred to a request."""
    green = _plain_green(repo, runs)
    if not green or not ci.can_spare_requests():
        return set()
    oldest = min(run.status.run.created_at for run in green)
    # Past a page for each run, opening them would be cheaper.
    names, whole_from = ci.artifact_names(oldest, pages=len(green))
    found = set()
    for run in green:
        own = names.get(run.status.run.id, set())
        if run.status.run.created_at >= whole_from and not any(map(repo.policy.jobs.holds_reports, own)):
            pulled.ignored_artifacts |= own
            found.add(run)
    return found


def skim(repo: StoredRepo, runs: Sequence[Unread], pulled: Pulled) -> list[Unread]:
    """Count as read those `without_reports`. Gives the ones whose workflow proves to write some."""
    reporting = _reporting_workflows(repo)
    skimmed = [run.status for run in runs if run.status.run.workflow not in reporting]
    repo.store.runs.mark_skimmed(skimmed)
    pulled.runs += len(skimmed)
    return [run for run in runs if run.status.run.workflow in reporting]


def _plain_green(repo: StoredRepo, runs: Sequence[Unread]) -> list[Unread]:
    green = [run for run in runs if run.status.attempt == 1 and run.status.conclusion is Conclusion.SUCCESS]
    if not green or not repo.policy.jobs.logs:
        return []
    reporting = _reporting_workflows(repo)
    green = [run for run in green if run.status.run.workflow not in reporting]
    # A pull request is told of the last run on its commit, so that one's jobs must replace the red ones.
    listed = repo.store.runs.listed(repo.clock() - repo.policy.reach) if green else {}
    red = {(status.run.workflow, status.run.sha) for status in listed if status.conclusion.is_red}
    return [run for run in green if (run.status.run.workflow, run.status.run.sha) not in red]


def _reporting_workflows(repo: StoredRepo) -> set[str]:
    return {workflow for workflow, _ in repo.store.jobs.reporting(repo.clock() - repo.policy.reach)}
