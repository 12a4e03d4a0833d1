"""The dashboard and the list, from a real `flakewarden serve` on the large database."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from urllib.parse import urlencode

from benchmarks.speed import clocks
from benchmarks.speed.bench import Bench
from benchmarks.speed.clocks import Cost, cost, least
from benchmarks.speed.databases import Engine
from benchmarks.speed.figures import Figure
from benchmarks.speed.product import REPOSITORY
from benchmarks.speed.server import Server, serving

_CLIENTS = 16
_IDLE_SECONDS = 0.5


def dashboard(bench: Bench, engine: Engine) -> Iterator[Figure]:
    home, history = f"/repos/{REPOSITORY}", bench.history
    pages = {
        "the repository": home,
        "a search": f"{home}?q=behaviour_77",
        "a muted test": f"{home}/test?{urlencode(history.muted[0].as_fields())}",
        "a test that never failed": f"{home}/test?{urlencode(history.sound.as_fields())}",
    }
    with _serving(bench, engine) as server:
        server.until(partial(_is_idle, server))
        warm_up = clocks.process(server.pid)
        costs = {"the first page": _cost(partial(server.get, home), server, engine)}
        for name, path in pages.items():
            page = partial(server.get, path)
            costs[name] = least([_cost(page, server, engine) for _ in range(bench.scale.repeats)])
    for name, found in costs.items():
        yield Figure(f"Dashboard: {name}", str(found), "under 1 s", found.cpu < 1)
    yield Figure("The server's start, with the decision for that page", f"{warm_up:.2f} s")


def disabled_list(bench: Bench, engine: Engine) -> Iterator[Figure]:
    """Clients ask as fast as they are answered, each time on a new connection, as jobs do."""
    path, count = f"/api/repos/{REPOSITORY}/disabled", bench.scale.requests
    with _serving(bench, engine) as server, ThreadPoolExecutor(_CLIENTS) as clients:
        server.until(partial(_is_idle, server))
        server.get(path)
        found = _cost(lambda: list(clients.map(server.get, [path] * count)), server, engine)
    rate, on_the_wall = count / found.cpu, count / found.wall
    value = f"{rate:,.0f} a second of CPU ({on_the_wall:,.0f} on the wall)"
    yield Figure(f"Requests for a list of {bench.scale.issues}", value, "at least 500", rate >= 500)


def _serving(bench: Bench, engine: Engine) -> AbstractContextManager[Server]:
    """A dry run, or the pruning at its start would be counted too."""
    return serving(bench.folder, "--dry-run", FLAKEWARDEN_DATABASE_URL=bench.large(engine).database_url)


def _is_idle(server: Server) -> bool:
    before = clocks.process(server.pid)
    time.sleep(_IDLE_SECONDS)
    return clocks.process(server.pid) - before < _IDLE_SECONDS / 20


def _cost(work: Callable[[], object], server: Server, engine: Engine) -> Cost:
    return cost(work, partial(clocks.process, server.pid), engine.cpu)
