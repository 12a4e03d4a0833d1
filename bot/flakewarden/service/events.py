"""Turns GitHub's events into tasks. Nothing here waits for GitHub, and an event may come twice or late."""

from flakewarden.collect.shares import share_of
from flakewarden.context import Newcomer, StoredRepo, Warden
from flakewarden.github.webhooks import Event, InstallationChanged, IssueChanged, RunChanged
from flakewarden.issues.reading import is_ours
from flakewarden.model.jobs import RunStatus
from flakewarden.service.task import Queue, Task, TaskKind, reconcile_soon, sync_all_soon


def schedule(warden: Warden, queue: Queue, event: Event) -> bool:
    """Whether the event is any of our business."""
    if isinstance(event, InstallationChanged):
        sync_all_soon(queue)
        return True
    name = event.repository
    stored = warden.storage.repositories.find(name)
    if stored and stored.name.lower() != name.lower():
        stored = None  # an event has the present name, so this may be a new holder of an old one
    if not warden.repositories.is_ours(name, Newcomer.ACCEPT):
        return False
    if isinstance(event, IssueChanged) and not any(map(is_ours, event.titles)):
        return False
    if not stored or not stored.runs_listed_at:  # new to us, or renamed
        queue.put(Task(TaskKind.SYNC, name, urgent=True))
    elif isinstance(event, RunChanged):
        return _schedule_run(warden.stored(name), queue, event.status)
    else:
        reconcile_soon(queue, name)
    return True


def _schedule_run(repo: StoredRepo, queue: Queue, status: RunStatus) -> bool:
    run = status.run
    if not run.matters(repo.policy.jobs):
        return False
    # Listings lag, and are slow to show a re-run, so the event's word on the run is taken for a listing's.
    repo.store.runs.note([status])
    if status.finished:
        queue.put(Task(TaskKind.READ, repo.name, share_of(run.id), urgent=True))
    return True
