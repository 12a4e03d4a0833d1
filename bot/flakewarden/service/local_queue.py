"""The queue on SQLite: in this process's memory. A restart loses nothing, as it begins with a sync."""

import threading
import time
from operator import attrgetter

from flakewarden.service.task import THREADS, Perform, Pool, Task


class LocalQueue:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[Task, float] = {}  # oldest first, each with when it is due
        self._running: set[str] = set()  # their locks
        self._stopped = False

    def put(self, task: Task, *, delay: float = 0) -> None:
        with self._changed:
            self._waiting.setdefault(task, time.monotonic() + delay)
            self._changed.notify_all()

    def backlog(self) -> int:
        with self._changed:
            return len(self._waiting) + len(self._running)

    def work(self, perform: Perform) -> None:
        threads = [
            threading.Thread(target=self._serve, args=(pool, perform), daemon=True)
            for pool, count in THREADS.items()
            for _ in range(count)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _serve(self, pool: Pool, perform: Perform) -> None:
        while task := self._take(pool):
            try:
                perform(task)
            finally:
                with self._changed:
                    self._running.remove(task.lock)
                    self._changed.notify_all()

    def _take(self, pool: Pool) -> Task | None:
        with self._changed:
            while not self._stopped:
                now = time.monotonic()
                free = {
                    task: due_at
                    for task, due_at in self._waiting.items()
                    if task.pool is pool and task.lock not in self._running
                }
                if due := [task for task, due_at in free.items() if due_at <= now]:
                    task = max(due, key=attrgetter("urgent"))
                    del self._waiting[task]
                    self._running.add(task.lock)
                    return task
                self._changed.wait(min(free.values()) - now if free else None)
            return None
