"""The runs that `doctor` looks at."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from flakewarden.collect.provider import CiProvider
from flakewarden.collect.pulled import Pulled
from flakewarden.collect.read_logs import RunLogs
from flakewarden.collect.read_loop import OnProgress, open_runs
from flakewarden.context import ConnectedRepo, StoredRepo
from flakewarden.db.repositories import Repositories
from flakewarden.db.scratch import scratch_database
from flakewarden.db.store import Store
from flakewarden.errors import FlakewardenError
from flakewarden.github.errors import BlockedError, GitHubError
from flakewarden.model.issues import Issue
from flakewarden.model.jobs import Conclusion, RunStatus
from flakewarden.rules.evidence import Evidence
from flakewarden.setup.scaffold import SYNC_WORKFLOW

_PAGES = 5
_GREEN_LOGS = 20  # of each workflow


@dataclass(frozen=True)
class Sample:
    recent: Evidence  # shows how jobs are set up now
    stored: Evidence  # reaches further back, for what is rare: failures and retries
    pulled: Pulled
    last_sync: RunStatus | None = None  # of the workflow that `init` writes


def stored(repo: StoredRepo, issues: Sequence[Issue]) -> Sample:
    evidence = _evidence(repo, issues)
    return Sample(evidence, evidence, Pulled())


def fresh(repo: ConnectedRepo, issues: Sequence[Issue], *, runs: int, on_progress: OnProgress) -> Sample:
    """Read as a sync does, but into an empty database: a sync never looks at an artifact twice."""
    by_workflow = _finished(repo)
    # Runs that only wake it are not trusted, so they are not among these.
    syncs = [run for run in by_workflow.pop(SYNC_WORKFLOW, ()) if run.conclusion is not Conclusion.CANCELLED]
    # Workflows take turns, so that a busy one with no tests cannot hide the others.
    newest = [status for turn in zip_longest(*by_workflow.values()) for status in turn if status][:runs]
    with scratch_database() as database:
        scratch = replace(repo, store=Store(database, Repositories(database).ensure(repo.name).id))
        pulled = open_runs(scratch, repo.remote.actions, newest, on_progress)
        if pulled.stopped:
            raise FlakewardenError(pulled.stopped)
        if repo.policy.jobs.logs:
            for status in {status.run.workflow: status for status in reversed(newest)}.values():
                _try_green_logs(scratch, repo.remote.actions, status, pulled)
        recent = _evidence(scratch, issues)
    known = _evidence(repo, issues)
    # Reports that are uploaded to us are in no artifact.
    is_uploaded = not pulled.reports and any(not job.run.workflow for job in known.timeline.jobs)
    return Sample(known if is_uploaded else recent, known, pulled, syncs[0] if syncs else None)


def _try_green_logs(repo: StoredRepo, ci: CiProvider, status: RunStatus, pulled: Pulled) -> None:
    """A sync would wait for a failure. These show now whose logs it will be able to read."""
    silent = sorted({job.name for job in repo.store.jobs.of_run(status.run) if not job.reading})
    if not silent:
        return
    try:
        RunLogs(repo, ci, status, ci.jobs(status.run), pulled).read_named(silent[:_GREEN_LOGS])
    except BlockedError:
        raise
    except GitHubError as error:
        pulled.warn(f"A log could not be read. {error}", status.url)


def _finished(repo: ConnectedRepo) -> dict[str, list[RunStatus]]:
    """The latest trusted runs by workflow, newest first. Pages overlap, so one may be listed twice."""
    by_workflow: defaultdict[str, dict[int, RunStatus]] = defaultdict(dict)
    for page, _ in islice(repo.remote.actions.runs(repo.clock() - repo.policy.reach), _PAGES):
        for status in page:
            if status.run.trusted and status.finished and not status.idle:
                by_workflow[status.run.workflow][status.run.id] = status
    return {workflow: list(statuses.values()) for workflow, statuses in by_workflow.items()}


def _evidence(repo: StoredRepo, issues: Sequence[Issue]) -> Evidence:
    listed, now = {entry.test for issue in issues if issue.is_open for entry in issue.entries}, repo.clock()
    return repo.store.evidence(repo.policy, listed, since=now - repo.policy.reach, now=now)
