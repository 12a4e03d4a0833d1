"""The dashboard and the list, from a real `flakewarden serve` on the large database."""

import re
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlencode

from benchmarks.speed import clocks
from benchmarks.speed.bench import Bench
from benchmarks.speed.clocks import Cost, cost, least
from benchmarks.speed.databases import Engine
from benchmarks.speed.figures import Figure
from benchmarks.speed.product import COMMAND, REPOSITORY, environment

_TOKEN = "only-for-this-benchmark"
_CLIENTS = 16


def dashboard(bench: Bench, engine: Engine) -> Iterator[Figure]:
    home, history = f"/repos/{REPOSITORY}", bench.history
    pages = {
        "the repository": home,
        "a search": f"{home}?q=behaviour_77",
        "a muted test": f"{home}/test?{urlencode(history.muted[0]._asdict())}",
        "a test that never failed": f"{home}/test?{urlencode(history.sound._asdict())}",
    }
    with _serving(bench, engine) as server:
        costs = {"the first after a start": server.cost_of(home)}
        for name, path in pages.items():
            costs[name] = least([server.cost_of(path) for _ in range(bench.scale.repeats)])
    for name, found in costs.items():
        yield Figure(f"Dashboard: {name}", str(found), "under 1 s", found.cpu < 1)


def disabled_list(bench: Bench, engine: Engine) -> Iterator[Figure]:
    """Clients ask as fast as they are answered, each time on a new connection, as jobs do."""
    path, count = f"/api/repos/{REPOSITORY}/disabled", bench.scale.requests
    with _serving(bench, engine) as server, ThreadPoolExecutor(_CLIENTS) as clients:
        server.get(path)
        found = cost(lambda: list(clients.map(server.get, [path] * count)), server.cpu)
    rate, on_the_wall = count / found.cpu, count / found.wall
    value = f"{rate:,.0f} a second of CPU ({on_the_wall:,.0f} on the wall)"
    yield Figure(f"Requests for a list of {bench.scale.issues}", value, "at least 500", rate >= 500)


@dataclass(frozen=True)
class _Server:
    pid: int
    port: int
    engine: Engine

    def cpu(self) -> float:
        return clocks.process(self.pid) + self.engine.cpu()

    def get(self, path: str) -> None:
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", path, headers={"Authorization": f"Bearer {_TOKEN}"})
            reply = connection.getresponse()
            body = reply.read()
        assert reply.status == 200, body

    def cost_of(self, path: str) -> Cost:
        return cost(partial(self.get, path), self.cpu)


@contextmanager
def _serving(bench: Bench, engine: Engine) -> Iterator[_Server]:
    """A dry run, or the pruning at its start would be counted too."""
    url = bench.large(engine).database_url
    with subprocess.Popen(
        [*COMMAND, "serve", "--port=0", "--dry-run"],
        cwd=bench.folder,
        env=environment(FLAKEWARDEN_DATABASE_URL=url, FLAKEWARDEN_API_TOKEN=_TOKEN),
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            log = ""
            while not (listening := re.search(r"Listening on \S+:(\d+)", log)):
                if not (line := process.stderr and process.stderr.readline()):
                    raise RuntimeError(f"The server did not start:\n{log}")
                log += line
            server = _Server(process.pid, int(listening[1]), engine)
            server.get("/healthz")
            yield server
        finally:
            process.kill()
