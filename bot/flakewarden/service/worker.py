"""Does the tasks: the steps of `sync`, taken apart so that threads and machines can share them."""

import logging
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from flakewarden.collect.awaited import read_awaited_logs
from flakewarden.collect.discover import discover
from flakewarden.collect.prune import NotPruned, prune
from flakewarden.collect.pulled import Pulled
from flakewarden.context import ConnectedRepo, StoredRepo, Warden
from flakewarden.github.app import App
from flakewarden.github.budget import Priority
from flakewarden.github.errors import OverBudgetError
from flakewarden.quarantine.deciding import decide_all
from flakewarden.quarantine.issue_cache import cached_issues
from flakewarden.rules.verdicts import Kind
from flakewarden.service.journal import Journal
from flakewarden.service.reading import is_caught_up, read_share, unread_shares
from flakewarden.service.task import Queue, Task, TaskKind, reconcile_soon
from flakewarden.sync import Synced, conclude, connect, containing_errors, listing_runs, update_list

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, warden: Warden, queue: Queue, journal: Journal, *, dry_run: bool) -> None:
        self._warden, self._queue, self._journal, self._dry_run = warden, queue, journal, dry_run
        self.stopping = threading.Event()

    def perform(self, task: Task) -> None:
        """Never raises, and never retries: whatever is left undone, the next sync finds."""
        synced = Synced(task.repository, self._dry_run)
        with containing_errors(self._warden, synced, f"A {task.kind} task"):
            self._dispatch(task, synced)
        self._journal.record(task, synced)

    def _dispatch(self, task: Task, synced: Synced) -> None:
        match task.kind:
            case TaskKind.SYNC_ALL:
                self._sync_all()
            case TaskKind.PRUNE:
                self._prune()
            case TaskKind.SYNC:
                with self._connected(synced) as repo:
                    _warn_if_renamed(repo, task.repository)
                    self._sync(repo, synced)
            case TaskKind.READ:
                synced.pulled = Pulled()
                try:
                    with self._connected(synced, Priority.RED) as repo:
                        self._read(repo, task.share, synced.pulled)
                except OverBudgetError as error:  # it could not even connect
                    synced.pulled.stop_for(error)
            case TaskKind.CONSIDER:
                self._consider(self._warden.stored(task.repository))
            case TaskKind.RECONCILE:
                with self._connected(synced) as repo:
                    _conclude(repo, synced)

    @contextmanager
    def _connected(self, synced: Synced, priority: Priority = Priority.LIST) -> Iterator[ConnectedRepo]:
        with connect(self._warden, synced, priority) as repo:
            try:
                yield repo
            finally:
                self._journal.note_rate_limit(repo.name, repo.remote.api.budget.remaining)

    def _sync_all(self) -> None:
        names: list[str] = []
        try:
            names = self._warden.repositories.to_sync()
            for name in names:
                self._queue.put(Task(TaskKind.SYNC, name))
        finally:  # `to_sync` refuses when the last installation has gone
            if app := self._warden.credentials.app:
                self._withdraw_lists(app, installed=() if self._warden.repositories.named() else names)

    def _withdraw_lists(self, app: App, installed: Collection[str]) -> None:
        """Where the App was removed nothing would turn a test back on, so the list is no longer given."""
        repositories = self._warden.storage.repositories
        for stored in repositories.current():
            if stored.issues_read_at and stored.name not in installed and not app.covers(stored.name):
                repositories.update(stored.id, issues_read_at=None, issues_listed_at=None, synced_at=None)
                log.info("The App was removed, so the list is withdrawn.", extra={"repository": stored.name})

    def _sync(self, repo: ConnectedRepo, synced: Synced) -> None:
        before = repo.store.repository()
        with listing_runs(repo, synced):
            discover(repo, repo.remote.actions, is_stopping=self.stopping.is_set)
        if synced.errors:
            return
        shares = unread_shares(repo)
        try:
            # The last reader reconciles. Where reading never ends there is none, and it falls to us.
            if not shares or before.synced_at != before.runs_listed_at:
                _conclude(repo, synced)
            else:
                update_list(repo, synced)
        finally:
            for share in shares:
                self._queue.put(Task(TaskKind.READ, repo.name, share))

    def _read(self, repo: ConnectedRepo, share: int, pulled: Pulled) -> None:
        if read_share(repo, share, pulled, is_stopping=self.stopping.is_set):
            self._queue.put(Task(TaskKind.READ, repo.name, share))
        elif pulled.stopped or is_caught_up(repo):
            reconcile_soon(self._queue, repo.name)

    def _consider(self, repo: StoredRepo) -> None:
        actions = decide_all(repo, cached_issues(repo).issues).actions
        if any(action.kind is not Kind.UPDATE for action in actions):
            self._queue.put(Task(TaskKind.RECONCILE, repo.name))

    def _prune(self) -> None:
        for outcome in prune(self._warden):
            if isinstance(outcome, NotPruned):
                log.error("%s", outcome, extra={"repository": outcome.repository})
            elif outcome.runs or outcome.names:
                log.info("Pruned %s.", outcome, extra={"repository": outcome.repository})


def _conclude(repo: ConnectedRepo, synced: Synced) -> None:
    """Which logs are awaited shows only once the runs are read, so no reader can take a share of them."""
    pulled = Pulled()
    read_awaited_logs(repo, repo.remote.actions, pulled)
    if pulled != Pulled():
        synced.pulled = pulled
    conclude(repo, synced)


def _warn_if_renamed(repo: ConnectedRepo, asked: str) -> None:
    if repo.name.lower() != asked.lower():
        log.warning(
            "It is no longer called %s. That name works only until another repository takes it. "
            "Change it in GITHUB_REPOSITORY or `repositories`, and in your jobs.",
            asked,
            extra={"repository": repo.name},
        )
