"""The queue on PostgreSQL, which every server and worker shares through Procrastinate."""

import asyncio
import logging
import threading
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from procrastinate import App, BaseConnector, PsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager
from psycopg.errors import RaiseException

from flakewarden.db.database import Database
from flakewarden.db.queue import QueuedJobs
from flakewarden.service.task import THREADS, Perform, Pool, Task, TaskKind

log = logging.getLogger(__name__)

# In seconds.
_HEARTBEAT = 2
_DEAD_AFTER = 10  # a live worker taken for dead costs only a task done twice
_POLL = 0.5  # a new task wakes the workers, but one that comes due does not
_RECONNECT_AFTER = 3

_TASK = "perform"


class SharedQueue:
    def __init__(self, database: Database, *, dry_run: bool) -> None:
        self._database, self._jobs = database, QueuedJobs(database)
        # A dry run has queues of its own, or a real worker would act on its tasks.
        self._prefix = "dry-run " if dry_run else ""
        self._queues = {pool: self._prefix + pool for pool in Pool}
        self._stopped = threading.Event()

    def put(self, task: Task, *, delay: float = 0) -> None:
        self._jobs.add(
            _TASK,
            asdict(task),
            queue=self._queues[task.pool],
            priority=int(task.urgent),
            lock=self._prefix + task.lock,
            queueing_lock=f"{self._prefix}{task.lock} {task.urgent}",
            delay=timedelta(seconds=delay),
        )

    def backlog(self) -> int:
        return self._jobs.count(self._queues.values())

    def work(self, perform: Perform) -> None:
        while not self._stopped.is_set():
            cause: object = "a connection was lost"
            try:
                asyncio.run(self._work(perform))
            except Exception as error:  # noqa: BLE001 - Procrastinate's workers end when the database restarts
                cause = error.__cause__ or error
            if not self._stopped.is_set():
                log.error("The queue in %s failed: %s. Connecting again.", self._database, cause)
                self._stopped.wait(_RECONNECT_AFTER)

    def stop(self) -> None:
        self._stopped.set()

    async def _work(self, perform: Perform) -> None:
        connector = PsycopgConnector(conninfo=self._database.conninfo, min_size=1, max_size=4, timeout=5)
        app = App(connector=connector)
        app.job_manager = _Manager(connector, self._stopped)
        app.task(name=_TASK)(lambda **fields: perform(_task(fields)))
        async with app.open_async():
            parts = [self._worker(app, pool) for pool in Pool] + [self._watch(app)]
            running = [asyncio.create_task(part) for part in parts]
            ended, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for part in running:
                part.cancel()  # a worker first finishes its tasks
            await asyncio.gather(*running, return_exceptions=True)
            ended.pop().result()

    async def _worker(self, app: App, pool: Pool) -> None:
        await app.run_worker_async(
            queues=[self._queues[pool]],
            concurrency=THREADS[pool],
            install_signal_handlers=False,
            fetch_job_polling_interval=_POLL,
            update_heartbeat_interval=_HEARTBEAT,
        )

    async def _watch(self, app: App) -> None:
        """Take over the tasks of dead workers, until it is time to stop."""
        while True:
            for job in await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=_DEAD_AFTER):
                if job.queue in self._queues.values():
                    await self._take_over(app, job)
            if await asyncio.to_thread(self._stopped.wait, _HEARTBEAT):
                return

    async def _take_over(self, app: App, job: Job) -> None:
        # Procrastinate's own retry fails if an equal task is waiting, and leaves the lock taken.
        task = _task(job.task_kwargs)
        await asyncio.to_thread(self.put, task)
        if await _remove(app.job_manager, job, Status.FAILED):
            log.warning("A worker died in a %s task, which is queued again.", task.kind)


class _Manager(JobManager):
    """Procrastinate tries once to end a job. If that fails, its lock stands as long as the worker lives."""

    def __init__(self, connector: BaseConnector, stopped: threading.Event) -> None:
        super().__init__(connector)
        self._stopped = stopped

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        while True:
            try:
                await _remove(self, job, status)
                return
            except ConnectorException:
                if await asyncio.to_thread(self._stopped.wait, _POLL):
                    return  # another worker takes it over


async def _remove(manager: JobManager, job: Job, status: Status) -> bool:
    """False if another worker has removed it already."""
    assert job.id
    try:
        await manager.finish_job_by_id_async(job.id, status, delete_job=True)
    except ConnectorException as error:
        if isinstance(error.__cause__, RaiseException):
            return False
        raise
    return True


def _task(fields: dict[str, Any]) -> Task:
    return Task(**{**fields, "kind": TaskKind(fields["kind"])})
