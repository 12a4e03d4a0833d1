"""Reading in processes of their own: the memory of one, and the cost of four side by side."""

import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from multiprocessing.context import BaseContext
from typing import NamedTuple

from benchmarks.speed import child
from benchmarks.speed.bench import Bench
from benchmarks.speed.databases import Engine, PostgreSQL
from benchmarks.speed.figures import Figure
from benchmarks.speed.product import REPOSITORY, Site
from flakewarden.collect.discover import discover
from flakewarden.collect.read_loop import pull
from flakewarden.collect.shares import SHARES
from flakewarden.model.wording import counted
from flakewarden.sandbox import Sandbox, SandboxJob, SandboxRepository

_FLAT = 1.1
_START_SECONDS = 120


def memory(bench: Bench, engine: Engine) -> Iterator[Figure]:
    peaks = []
    with Sandbox() as github:
        repo, site = github.add_repository(REPOSITORY), Site(engine.create(), github.url, github.token)
        for jobs in (1, bench.scale.jobs // 4, bench.scale.jobs):
            _add_runs(bench, repo, jobs)
            with ProcessPoolExecutor(1, context(bench)) as pool:
                results, peak = pool.submit(child.peak_of_a_sync, site).result()
            assert results == jobs * bench.scale.tests
            peaks.append(peak)
            yield Figure(f"A sync of {counted(jobs, 'job')}", f"{peak:.0f} MB", "under 300", peak < 300)
    growth = peaks[-1] / peaks[-2]
    yield Figure("… against a quarter as many", f"{growth:.2f} times", "flat", growth < _FLAT)


class _Shift(NamedTuple):
    cpu: float  # a million results
    rate: float  # million results a minute
    waiting: list[int]  # sessions, at each look


def workers(bench: Bench, engine: Engine) -> Iterator[Figure]:
    with Sandbox() as github:
        repo, site = github.add_repository(REPOSITORY), Site(engine.create(), github.url, github.token)
        _add_runs(bench, repo, 1)
        with site.warden() as warden, warden.connected(REPOSITORY) as connected:
            pull(connected, connected.remote.actions)  # so that neither shift pays for numbering the tests
        one, four = (_shift(bench, engine, repo, site, count) for count in (1, 4))
    for name, shift in (("One worker", one), ("Four workers", four)):
        yield Figure(name, f"{shift.cpu:.1f} s a million results; {shift.rate:.1f} million a minute")
    ratio = four.cpu / one.cpu
    yield Figure("… CPU a result, against one", f"{ratio:.2f} times", "at most 1.2", ratio <= 1.2)
    if four.waiting:
        seen = f"in {sum(map(bool, four.waiting))} of {len(four.waiting)} looks"
        yield Figure("… waiting for a lock", seen, "never", not any(four.waiting))


def _shift(bench: Bench, engine: Engine, repo: SandboxRepository, site: Site, count: int) -> _Shift:
    _add_runs(bench, repo, bench.scale.jobs)
    with site.warden() as warden, warden.connected(REPOSITORY) as connected:
        discover(connected, connected.remote.actions)
    with context(bench).Manager() as manager, ProcessPoolExecutor(count, context(bench)) as pool:
        start = manager.Barrier(count + 1, timeout=_START_SECONDS)
        busy = [pool.submit(child.read_shares, site, range(n, SHARES, count), start) for n in range(count)]
        start.wait()
        server, began, waiting = engine.cpu(), time.perf_counter(), []
        while wait(busy, timeout=0.05).not_done:
            waiting += [engine.waiting(site.database_url)] if isinstance(engine, PostgreSQL) else []
        server, minutes = engine.cpu() - server, (time.perf_counter() - began) / 60
    results, seconds = map(sum, zip(*(worker.result() for worker in busy), strict=True))
    assert results == bench.scale.jobs * bench.scale.tests
    return _Shift((seconds + server) / results * 1e6, results / 1e6 / minutes, waiting)


def context(bench: Bench) -> BaseContext:
    multiprocessing.set_forkserver_preload([child.__name__])
    return multiprocessing.get_context(bench.scale.start_method)


def _add_runs(bench: Bench, repo: SandboxRepository, count: int) -> None:
    for _ in range(count):
        repo.add_run([SandboxJob("test", artifacts=[bench.artifact])])
