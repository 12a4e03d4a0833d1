"""Which of the discovered runs are still to be read, and in what order."""

from collections.abc import Sequence
from datetime import datetime

from flakewarden.context import StoredRepo
from flakewarden.db.backlog import Unread
from flakewarden.github.budget import Priority
from flakewarden.model.jobs import Conclusion
from flakewarden.pull_requests.advise import is_watched
from flakewarden.pull_requests.tips import branch_tips


def backlog(repo: StoredRepo) -> list[Unread]:
    """The most urgent first."""
    now = repo.clock()
    runs = repo.store.backlog.unread(repo.store.runs.read_from(repo.policy, now))
    runs += _awaited_untrusted(repo, now - repo.policy.reach)
    return sorted(runs, key=_urgency, reverse=True)


def by_priority(repo: StoredRepo, runs: Sequence[Unread]) -> dict[Priority, list[Unread]]:
    """Each part keeps its order."""
    parts: dict[Priority, list[Unread]] = {Priority.RED: [], Priority.SAMPLE: [], Priority.GREEN: []}
    if not runs:
        return parts
    start = repo.store.runs.read_from(repo.policy, repo.clock())
    listed = repo.store.runs.listed(start)
    red = {(status.run.workflow, status.run.sha) for status in listed if status.conclusion.is_red}
    without_tests = repo.store.backlog.workflows_without_tests(start)
    for unread in runs:
        status, run = unread.status, unread.status.run
        # A run on a commit that was red is a re-run in all but name. Its jobs must replace the red ones.
        is_rerun = status.attempt > 1 or (run.workflow, run.sha) in red
        if not unread.can_wait and (is_rerun or status.conclusion is not Conclusion.SUCCESS):
            parts[Priority.RED].append(unread)
        elif unread.can_wait or run.workflow in without_tests:
            parts[Priority.GREEN].append(unread)
        else:
            parts[Priority.SAMPLE].append(unread)
    return parts


def _urgency(run: Unread) -> tuple[bool, bool, datetime]:
    """Runs that have failed before go last, so that they block no other.

    Then evidence goes first, and the latest to end: a re-run, which erases artifacts, is likeliest there.
    """
    return not run.failing_since, run.status.run.trusted, run.status.updated_at


def _awaited_untrusted(repo: StoredRepo, start: datetime) -> list[Unread]:
    """A stranger's run is worth its requests only while a pull request waits for it."""
    store, policy, now = repo.store, repo.policy, repo.clock()
    if not (policy.pull_requests.comment or policy.pull_requests.check or policy.reruns.enabled):
        return []
    if not (untrusted := store.backlog.unread_untrusted(start)):
        return []
    state, given = store.repository(), store.advice.all()
    tips = branch_tips(store.runs.listed(start), policy.jobs)
    watched = (tip for tip in tips if is_watched(tip, given.get(tip.label), state, now))
    wanted = {status.run.id for tip in watched for status in tip.runs}
    return [run for run in untrusted if run.status.run.id in wanted]
