"""Both queues keep the same promises."""

import threading
from contextlib import contextmanager

import psycopg
import pytest

from flakewarden.db.database import StorageError
from flakewarden.service.daemon import Service
from flakewarden.service.task import THREADS, Pool, Task, TaskKind
from tests.service.running import eventually


@contextmanager
def working(queue, perform):
    thread = threading.Thread(target=queue.work, args=(perform,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        queue.stop()
        thread.join()


@pytest.fixture
def queue(bot):
    with bot.warden() as warden:
        yield Service(warden).queue


@pytest.mark.both_databases
def test_tasks_merge_never_overlap_and_let_an_urgent_one_by(queue):
    plain, urgent = Task(TaskKind.SYNC, "acme/widgets"), Task(TaskKind.SYNC, "acme/widgets", urgent=True)
    other, begun, release = Task(TaskKind.SYNC, "acme/gears"), [], threading.Event()
    queue.put(plain)
    with working(queue, lambda task: (begun.append(task), task == other or release.wait(60))):
        eventually(lambda: begun)
        for task in (plain, plain, urgent, plain, other):
            queue.put(task)
        eventually(lambda: other in begun)
        assert begun == [plain, other]
        release.set()
        eventually(lambda: not queue.backlog())
    assert begun == [plain, other, urgent, plain]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_workers_carry_on_after_postgresql_drops_their_connections(queue, database_url):
    done = []
    with working(queue, done.append), psycopg.connect(database_url, autocommit=True) as admin:
        queue.put(Task(TaskKind.PRUNE))
        eventually(lambda: done and not queue.backlog())
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        queue.put(Task(TaskKind.SYNC_ALL))
        eventually(lambda: Task(TaskKind.SYNC_ALL) in done)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_connection_lost_just_as_a_task_ends_does_not_leave_its_lock_taken(queue, database_url):
    with psycopg.connect(database_url) as admin:
        admin.execute("""
            CREATE SEQUENCE tries;
            CREATE FUNCTION drop_once() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5) WHERE nextval('tries') = 1;
                RETURN OLD;
            END $$;
            CREATE TRIGGER drop_once BEFORE DELETE ON procrastinate_jobs
                FOR EACH ROW EXECUTE FUNCTION drop_once()
        """)
    task, done = Task(TaskKind.RECONCILE, "acme/widgets"), []
    queue.put(task)
    with working(queue, done.append):
        eventually(lambda: done)
        queue.put(task)
        eventually(lambda: done == [task, task])


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_worker_goes_on_after_its_task_was_taken_over(queue, database_url):
    done = []

    def perform(task):
        with psycopg.connect(database_url) as admin:
            admin.execute("DELETE FROM procrastinate_jobs")
        done.append(task)

    with working(queue, perform):
        for count in range(1, THREADS[Pool.QUICK] + 2):
            queue.put(Task(TaskKind.SYNC_ALL))
            eventually(lambda count=count: len(done) == count)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_queue_that_cannot_be_written_gives_a_clear_error(queue, database_url):
    with psycopg.connect(database_url) as admin:
        admin.execute("""
            CREATE FUNCTION drop_it() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5);
            END $$;
            CREATE TRIGGER drop_it BEFORE INSERT ON procrastinate_jobs EXECUTE FUNCTION drop_it()
        """)
    with pytest.raises(StorageError, match="server is running"):
        queue.put(Task(TaskKind.PRUNE))
    assert queue.backlog() == 0
