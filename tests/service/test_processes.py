"""The real `serve`, `daemon` and `worker`, each in a process of its own."""

import json
import logging
import signal
import socket
import threading
from contextlib import contextmanager
from datetime import timedelta

import psycopg
import pytest

from flakewarden.github.webhooks import read_event
from flakewarden.sandbox import faults, webhooks
from flakewarden.service.daemon import Service, stop_signal
from flakewarden.service.events import schedule
from tests.ci import RETRIED, TITLE, job
from tests.service.running import API_TOKEN, LIST, READER, UPLOAD_TOKEN, eventually


@pytest.fixture
def finished_runs(github, repo):
    """These processes keep the real time, so runs must end by now."""

    def add(count):
        return [
            repo.add_run([job(test_slice=RETRIED)], at=github.now() - timedelta(minutes=count - index + 1))
            for index in range(count)
        ]

    return add


@pytest.mark.both_databases
def test_signed_webhooks_change_the_list(bot, github, repo, installation, start, finished_runs):
    bot.set(FLAKEWARDEN_LOG_FORMAT="json")
    server = start("serve", "--port", 0)
    with server.client() as client:
        eventually(lambda: client.disabled() == [])
        client.settle()

        for run in finished_runs(3) * 2:
            assert client.deliver(webhooks.workflow_run(installation, run))
        eventually(lambda: client.disabled() == ["test_slice"])
        client.settle()
        assert [issue.title for issue in repo.issues.values()] == [TITLE]
        assert len(github.downloads) == 3

        repo.issues[1].close()
        client.deliver(webhooks.issues(installation, repo.issues[1], "closed"))
        eventually(lambda: client.disabled() == [])
        client.get(LIST, params={"token": API_TOKEN}, headers=READER)
    server.stop()

    entries = [json.loads(line) for line in server.log.splitlines()]
    assert {entry["level"] for entry in entries} == {"info"}
    assert [it["repository"] for it in entries if it["message"].startswith("Opened #1")] == ["acme/widgets"]
    signatures = [value for request in github.downloads for value in request.query.values()]
    secrets = [API_TOKEN, UPLOAD_TOKEN, installation.app.webhook_secret, *github.tokens, *signatures]
    assert [secret for secret in secrets if secret in server.log] == []


def test_a_killed_workers_task_is_taken_over(
    bot, github, repo, installation, postgres_url, start, finished_runs
):
    bot.set(FLAKEWARDEN_DATABASE_URL=postgres_url)
    processes = [start("serve", "--port", 0), start("serve", "--port", 0)]
    processes += [start("worker", "--metrics-port", 0), start("worker")]
    for worker in processes[2:]:
        worker.says("Working for")
    assert_serves_only_metrics(processes[2])
    with processes[0].client() as first, processes[1].client() as second:
        eventually(lambda: first.disabled() == [])
        first.settle()
        runs, victim = finished_runs(12), processes[3]

        # The others are frozen until the victim is in the middle of a download.
        caught, killed = threading.Event(), threading.Event()
        github.fail(faults.before(lambda: (caught.set(), killed.wait(60))), path="^/blobs/")
        with frozen(processes[:3]):
            announce(bot, installation, runs[0])
            assert caught.wait(60)
            victim.popen.kill()
            victim.popen.wait()
            killed.set()
        with psycopg.connect(postgres_url) as connection:  # in place of waiting out its silence
            connection.execute(
                "UPDATE procrastinate_workers SET last_heartbeat = last_heartbeat - interval '10 seconds' "
                "WHERE id IN (SELECT worker_id FROM procrastinate_jobs)"
            )
        for run in runs[1:]:
            for client in (first, second):
                client.deliver(webhooks.workflow_run(installation, run))

        eventually(lambda: first.disabled() == second.disabled() == ["test_slice"])
        first.settle()
    for process in processes[:3]:
        process.stop()

    assert sum(process.log.count("A worker died in a read task") for process in processes) == 1
    assert [issue.title for issue in repo.issues.values()] == [TITLE]
    with psycopg.connect(postgres_url) as connection:
        assert connection.execute("SELECT passes, failures FROM results").fetchall() == [(1, 1)] * 12
        assert connection.execute("SELECT count(*) FROM sources").fetchone() == (12,)


def assert_serves_only_metrics(process):
    with process.client() as client:
        assert client.metric("queued_tasks") is not None
        assert [client.get(path).status_code for path in ("/healthz", "/metrics")] == [200, 401]
        assert client.get(LIST, headers=READER).status_code == 404


@contextmanager
def frozen(processes):
    for process in processes:
        process.popen.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for process in processes:
            process.popen.send_signal(signal.SIGCONT)


def announce(bot, installation, run):
    """What a server does with the run's webhook."""
    event = read_event("workflow_run", webhooks.workflow_run(installation, run).body)
    with bot.warden() as warden:
        schedule(warden, Service(warden).queue, event)


def test_the_daemon_syncs_at_start_despite_a_failing_repository(bot, github, repo, start, finished_runs):
    bot.set(GITHUB_REPOSITORY=None, FLAKEWARDEN_API_TOKEN=API_TOKEN)
    bot.policy('repositories = ["acme/gone", "acme/widgets"]')
    finished_runs(3)

    daemon = start("daemon", "--metrics-port", 0)
    daemon.says("error +acme/gone: GitHub has no repository")
    daemon.says("info +acme/widgets: Opened #1")
    assert_serves_only_metrics(daemon)
    daemon.stop()

    assert daemon.log.endswith("Stopped.\n")
    assert [issue.title for issue in repo.issues.values()] == [TITLE]


def test_a_second_sigterm_does_not_spoil_a_clean_stop():
    with stop_signal() as wait:
        signal.raise_signal(signal.SIGTERM)
        wait()
        assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        assert signal.getsignal(signal.SIGINT) == signal.SIG_DFL


@pytest.mark.parametrize(
    ("command", "policy", "variables", "words"),
    [
        ("daemon", 'schedule = "hourly"', {}, "needs five fields"),
        ("daemon", "", {"GITHUB_TOKEN": None}, "There is no GitHub token"),
        ("daemon", "", {"GITHUB_REPOSITORY": None}, "`repositories` in the policy"),
        ("serve", "", {"FLAKEWARDEN_APP_ID": 1, "FLAKEWARDEN_PRIVATE_KEY": "x"}, "not an App's private key"),
        ("worker", "", {}, "needs PostgreSQL"),
    ],
)
@pytest.mark.usefixtures("_own_logging")
def test_a_service_that_could_never_work_does_not_start(bot, command, policy, variables, words):
    bot.policy(policy)
    bot.set(**variables)
    assert words in bot(command, status=2).err


@pytest.mark.usefixtures("_own_logging")
def test_a_taken_port_is_explained(bot):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another" in bot("serve", "--port", taken.getsockname()[1], status=2).err


@pytest.fixture
def _own_logging(monkeypatch):
    """A service takes over its process's logging, which here is pytest's."""
    monkeypatch.setattr(logging.root, "handlers", [])
    yield
    logging.captureWarnings(False)
    logging.getLogger("flakewarden").setLevel(logging.NOTSET)
