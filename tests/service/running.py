"""The service as a user runs it: a process of its own, or for speed threads of this one."""

import re
import signal
import ssl
import subprocess
import time
from contextlib import closing, contextmanager

import httpx

from flakewarden.db.database import Database
from flakewarden.db.schema import metadata
from flakewarden.service.daemon import Service
from flakewarden.web.app import create_app
from flakewarden.web.server import serving
from tests.bot import API_TOKEN, UPLOAD_TOKEN

LIST, REPORTS = "/api/repos/acme/widgets/disabled", "/api/repos/acme/widgets/reports"
READER, UPLOADER = ({"Authorization": f"Bearer {token}"} for token in (API_TOKEN, UPLOAD_TOKEN))
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading certificates is slow
_PATIENCE = 60  # only a failing test waits this long


def eventually(condition):
    deadline, pause = time.monotonic() + _PATIENCE, 0.02
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(pause := min(pause * 1.5, 0.15))
    return found


def hurry(bot, monkeypatch):
    """No delays for a service in threads, and no scheduled sync: it would hide a webhook that did nothing."""
    bot.policy('schedule = "0 0 29 2 *"')
    monkeypatch.setattr("flakewarden.service.task._BURST_SECONDS", 0.02)
    monkeypatch.setattr("flakewarden.service.daemon._MERGE_SECONDS", 0)


class Client(httpx.Client):
    def __init__(self, url, queue=None):
        self._queue = queue  # if it is in this process, and so cheaper to ask than /metrics
        super().__init__(base_url=url, timeout=_PATIENCE, follow_redirects=True, verify=NO_TLS)

    def deliver(self, webhook):
        answer = self.post("/webhooks/github", content=webhook.body, headers=webhook.headers)
        assert answer.status_code == 202, answer.text
        return answer.json()["scheduled"]

    def disabled(self, repository="acme/widgets"):
        """The names in the list, or None while there is none."""
        answer = self.get(f"/api/repos/{repository}/disabled", headers=READER)
        return [test["name"] for test in answer.json()["tests"]] if answer.is_success else None

    def metric(self, name):
        found = re.search(
            rf"(?m)^flakewarden_{re.escape(name)} (.+)", self.get("/metrics", headers=READER).text
        )
        return found and float(found[1])

    def settle(self):
        eventually(lambda: (self._queue.backlog() if self._queue else self.metric("queued_tasks")) == 0)


@contextmanager
def in_threads(bot, *, loopback=True, dry_run=False, settled=True):
    """`serve` on the sandbox's clock, once its first sync is over."""
    with bot.warden() as warden:
        service = Service(warden, dry_run=dry_run)
        with (
            service.working(),
            serving(create_app(service, loopback=loopback), "127.0.0.1", 0) as url,
            service.scheduled(),
            Client(url, service.queue) as client,
        ):
            if settled:
                client.settle()
            yield client


class Process:
    def __init__(self, bot, log, *arguments):
        self._log = log
        with log.open("w") as file:
            self.popen = bot.spawn(*arguments, stdout=file, stderr=subprocess.STDOUT)

    @property
    def log(self):
        return self._log.read_text()

    def says(self, pattern):
        def look():
            assert self.popen.poll() is None, self.log
            return re.search(pattern, self.log)

        return eventually(look)

    def client(self):
        return Client(self.says(r"Listening on (http://[\d.:]+)")[1])

    def stop(self):
        self.popen.send_signal(signal.SIGTERM)
        assert self.popen.wait(_PATIENCE) == 0, self.log
        assert "Traceback" not in self.log


def dump(url):
    """Every row of every table."""
    with closing(Database(url)) as database, database.reading() as connection:
        return {
            table.name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for table in metadata.sorted_tables
        }
