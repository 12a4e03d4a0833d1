"""Real processes, killed or starved. Each ends in recovery or in one clear message."""

import resource
import threading
from datetime import timedelta

import pytest

from flakewarden.sandbox import faults
from tests import postgres
from tests.ci import LINUX, PASS, RETRIED, job, junit
from tests.needs import need

MANY = {f"test_{number}": PASS for number in range(20_000)}


def three_flakes(github, repo, tests=None):
    for days in (3, 2, 1):
        repo.add_run([job(tests=tests, test_slice=RETRIED)], at=github.now() - timedelta(days=days))


def assert_recovers(bot, repo):
    bot.sync()
    assert len(repo.issues) == 1
    assert bot.why("test_slice")["rates"] == [{"platform": "linux", "failed": 3, "jobs": 3}]


@pytest.mark.both_databases
def test_a_sync_killed_inside_a_jobs_transaction_leaves_no_half_of_it(bot, github, repo):
    three_flakes(github, repo)
    # Its bitmaps are written and its failures are not.
    (bot.folder / "sitecustomize.py").write_text(
        "import os, sqlalchemy\n"
        "@sqlalchemy.event.listens_for(sqlalchemy.Engine, 'before_cursor_execute')\n"
        "def die(connection, cursor, statement, *rest):\n"
        "    if statement.startswith('INSERT INTO results'):\n"
        "        os.kill(os.getpid(), 9)\n"
    )
    bot.set(PYTHONPATH=bot.folder)
    process = bot.spawn("sync")
    process.communicate()
    assert process.returncode == -9
    assert_recovers(bot, repo)


@pytest.mark.both_databases
def test_a_sync_killed_as_its_issue_lands_frees_its_lock_and_doubles_nothing(bot, github, repo):
    three_flakes(github, repo)
    started = threading.Event()

    def kill_on_landing(request, proceed):
        response = proceed(request)
        started.wait()
        process.kill()
        process.wait()
        return response

    github.fail(kill_on_landing, method="POST", path="/issues$")
    process = bot.spawn("sync")
    started.set()
    process.communicate()
    assert (process.returncode, len(repo.issues)) == (-9, 1)
    assert_recovers(bot, repo)


def test_postgresql_going_down_mid_sync_gives_one_message_and_loses_nothing(bot, github, repo):
    need(postgres.binaries(), postgres.MISSING)
    three_flakes(github, repo)
    with postgres.Postgres() as server:
        bot.set(FLAKEWARDEN_DATABASE_URL=server.url)
        for method, path in (("GET", "^/blobs/"), ("POST", "/issues$")):
            github.fail(faults.before(server.stop), method=method, path=path)
            process = bot.spawn("sync")
            errors = process.communicate()[1]
            server.start()
            assert (process.returncode, len(errors.splitlines())) == (1, 1), errors
            assert "the server is running" in errors
        assert_recovers(bot, repo)


@pytest.mark.parametrize("command", [["sync"], ["ingest", "big.xml", "--job", LINUX, "--sha", "a"]])
def test_a_sqlite_file_that_may_not_grow_gives_one_message_and_loses_nothing(bot, github, repo, command):
    three_flakes(github, repo, MANY)
    (bot.folder / "big.xml").write_text(junit(MANY))
    bot.set(PYTHONDONTWRITEBYTECODE=1)  # the limit would cut a large module's short
    process = bot.spawn(
        *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000,) * 2)
    )
    (line,) = process.communicate()[1].splitlines()
    assert (process.returncode, "has room" in line) == (1, True)
    assert_recovers(bot, repo)
