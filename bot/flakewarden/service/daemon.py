"""Starts and stops the parts of the service."""

import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from queue import SimpleQueue

from apscheduler.schedulers.background import BackgroundScheduler  # type: ignore[import-untyped]

from flakewarden.context import Warden
from flakewarden.db.database import Database
from flakewarden.errors import FlakewardenError
from flakewarden.schedule import Crontab
from flakewarden.service.journal import Journal
from flakewarden.service.local_queue import LocalQueue
from flakewarden.service.task import Queue, Task, TaskKind
from flakewarden.service.worker import Worker

log = logging.getLogger(__name__)

_PRUNE_SCHEDULE = "17 3 * * *"
_MERGE_SECONDS = 2  # every server keeps the same schedule, and this delay makes their tasks one
_GRACE_SECONDS = 7  # with the HTTP server's own, less than the ten after which Docker kills


class Service:
    def __init__(self, warden: Warden, *, dry_run: bool = False) -> None:
        self.warden, self.journal, self._dry_run = warden, Journal(), dry_run
        self._schedule = Crontab(warden.policy.schedule)
        # A wrong name or key fails now, and not in every task.
        warden.repositories.named()
        _ = warden.credentials.app
        self.queue = _queue(warden.database, dry_run=dry_run)
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})

    def repeat(self, chore: Callable[[], object], *, every: timedelta) -> None:
        """In this process, for as long as it is `scheduled`, and first at once."""
        self._scheduler.add_job(
            chore, "interval", seconds=every.total_seconds(), next_run_time=datetime.now(UTC)
        )

    @contextmanager
    def working(self) -> Iterator[None]:
        worker = Worker(self.warden, self.queue, self.journal, dry_run=self._dry_run)
        thread = threading.Thread(target=self.queue.work, args=(worker.perform,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            worker.stopping.set()
            self.queue.stop()
            thread.join(_GRACE_SECONDS)
            if thread.is_alive():
                # Every step is safe to cut short, and a thread that waits for GitHub cannot be told to stop.
                log.warning("Stopped in the middle of a task. It will be done again.")
                os._exit(0)

    @contextmanager
    def scheduled(self) -> Iterator[None]:
        """Sync and prune now, and then as often as is due."""
        if self.warden.credentials.are_set:
            self._put_now_and_on(self._schedule, TaskKind.SYNC_ALL)
            log.info(
                'Syncing now, and at "%s" (UTC)%s. The next time is %s.',
                self.warden.policy.schedule,
                ", as a dry run" if self._dry_run else "",
                f"{self._schedule.get_next_fire_time(None, datetime.now(UTC)):%Y-%m-%d %H:%M}",
            )
        if not self._dry_run:
            self._put_now_and_on(Crontab(_PRUNE_SCHEDULE), TaskKind.PRUNE)
        self._scheduler.start()
        try:
            yield
        finally:
            self._scheduler.shutdown(wait=False)

    def _put_now_and_on(self, schedule: Crontab, kind: TaskKind) -> None:
        self._put(kind, delay=0)
        self._scheduler.add_job(self._put, schedule, args=(kind,), kwargs={"delay": _MERGE_SECONDS})

    def _put(self, kind: TaskKind, *, delay: float) -> None:
        try:
            self.queue.put(Task(kind), delay=delay)
        except FlakewardenError as error:
            log.error("%s", error)


def _queue(database: Database, *, dry_run: bool) -> Queue:
    if database.is_sqlite:
        return LocalQueue()
    from flakewarden.service.shared_queue import SharedQueue  # slow to import

    return SharedQueue(database, dry_run=dry_run)


@contextmanager
def stop_signal() -> Iterator[Callable[[], object]]:
    """Gives a function that waits for SIGTERM or Ctrl-C. After that, Ctrl-C ends the process at once.

    A second SIGTERM does not, since `timeout` and other wrappers send two.
    """
    received = SimpleQueue[int]()  # an Event has a lock, which the interrupted code may hold

    def on_signal(number: int, _: object) -> None:
        received.put(number)
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    previous = {number: signal.signal(number, on_signal) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield received.get
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
