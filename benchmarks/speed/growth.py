"""What an idle sync costs as a repository grows in each of three ways."""

import random
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from itertools import product
from typing import NamedTuple

from pyroaring import BitMap

from benchmarks.speed import child
from benchmarks.speed.bench import Bench
from benchmarks.speed.databases import Engine
from benchmarks.speed.figures import Figure
from benchmarks.speed.history import RUN_TAKES
from benchmarks.speed.processes import context
from benchmarks.speed.product import REPOSITORY, Site
from benchmarks.speed.scale import Scale
from benchmarks.speed.suite import TRACE, names
from flakewarden.context import StoredRepo, Warden
from flakewarden.db import schema
from flakewarden.db.job_rows import job_row
from flakewarden.model.identity import Key
from flakewarden.model.jobs import Conclusion, Job, Run, Trigger
from flakewarden.model.results import Report, Result
from flakewarden.sandbox import Sandbox
from flakewarden.sync import sync

_SPAN = timedelta(days=13)  # all within the window
_URL = "https://github.com/acme/widgets/actions/runs/20000000000/job/60000000000"
_JOBS_A_RUN = 20
_SMALL_SUITE = 200
_RED_EVERY = 50
_FLAKE_RATE = 0.01
_FLAT = 1.25

_Build = Callable[[Warden, Scale, int], None]


class _Idle(NamedTuple):
    cpu: float
    megabytes: float

    def figure(self, name: str) -> Figure:
        return Figure(
            name, f"{self.cpu:.2f} s, {self.megabytes:.0f} MB", "under 300 MB", self.megabytes < 300
        )


def small_jobs(bench: Bench, engine: Engine) -> Iterator[Figure]:
    for size in (bench.scale.small_jobs, 10 * bench.scale.small_jobs):
        idle = _idle(bench, engine, _add_small_jobs, size)
        yield idle.figure(f"An idle sync with {size:,} small jobs in the window")


def flaky_tests(bench: Bench, engine: Engine) -> Iterator[Figure]:
    for size in (bench.scale.flaky_tests, 10 * bench.scale.flaky_tests):
        idle = _idle(bench, engine, _add_flaky_tests, size)
        yield idle.figure(f"An idle sync with {size:,} tests that sometimes fail")


def dead_names(bench: Bench, engine: Engine) -> Iterator[Figure]:
    costs = []
    for size in (bench.scale.dead_names, 10 * bench.scale.dead_names):
        costs.append(_idle(bench, engine, _add_dead_names, size))
        yield costs[-1].figure(f"An idle sync with {size:,} dead names")
    cpu, memory = (large / small for small, large in zip(*costs, strict=True))
    growth = f"{cpu:.2f} times the time, {memory:.2f} times the memory"
    yield Figure("… against a tenth as many", growth, "flat", max(cpu, memory) < _FLAT)


def _idle(bench: Bench, engine: Engine, build: _Build, size: int) -> _Idle:
    """The first sync opens the issues that are due. The next, in a new process, is measured."""
    with Sandbox() as github:
        github.add_repository(REPOSITORY)
        site = Site(engine.create(), github.url, github.token)
        with site.warden(child.UNHURRIED) as warden:
            build(warden, bench.scale, size)
            assert not sync(warden, REPOSITORY).errors
        with ProcessPoolExecutor(1, context(bench)) as pool:
            server = engine.cpu()
            cpu, megabytes = pool.submit(child.cost_of_an_idle_sync, site).result()
            return _Idle(cpu + engine.cpu() - server, megabytes)


def _add_small_jobs(warden: Warden, scale: Scale, count: int) -> None:
    """One job in 50 has a flake. The others are alike, and are inserted in bulk."""
    repo, tests = warden.stored(REPOSITORY, create=True), names(_SMALL_SUITE)
    jobs = list(_jobs(repo, count // _JOBS_A_RUN, _JOBS_A_RUN))
    for number, job in enumerate(jobs[::_RED_EVERY]):
        repo.store.jobs.add_report(
            job, Report(list(tests[:-1]), [], {tests[-1]: _flake(number)}), {job.name: ""}
        )
    green = {"ran": len(tests), "failed": 0, "passed": BitMap(range(len(tests))), "platforms": ()}
    green |= {"rerun_disabled": False, "incomplete": False}
    repository_id = repo.store.repository().id
    rows = [job_row(repository_id, job) | green for number, job in enumerate(jobs) if number % _RED_EVERY]
    with warden.database.writing() as connection:
        connection.execute(schema.jobs.insert(), rows)


def _add_flaky_tests(warden: Warden, scale: Scale, count: int) -> None:
    """Each fails in one job of 100, with a text of its own, and passes when it is retried."""
    repo, tests, draw = (
        warden.stored(REPOSITORY, create=True),
        names(20 * scale.flaky_tests),
        random.Random(1),
    )
    shaky = tests[:: len(tests) // count]
    for job in _jobs(repo, scale.growth_runs, 4):
        results = {test: _flake(draw.getrandbits(30)) for test in shaky if draw.random() < _FLAKE_RATE}
        passed: list[Key] = [test for test in tests if test not in results]
        repo.store.jobs.add_report(job, Report(passed, [], results), {job.name: ""})


def _add_dead_names(warden: Warden, scale: Scale, count: int) -> None:
    """Tests whose parameter ids are new in every run, beside a small suite with one flaky test."""
    repo, tests = warden.stored(REPOSITORY, create=True), names(_SMALL_SUITE)
    for job in _jobs(repo, scale.growth_runs, 1):
        ids = range(count // scale.growth_runs)
        fleeting = [("tests.test_orders", f"test_order_{n % 100}[{job.run.sha[:12]}-{n}]") for n in ids]
        report = Report([*tests[:-1], *fleeting], [], {tests[-1]: _flake(job.run.id)})
        repo.store.jobs.add_report(job, report, {job.name: ""})


def _jobs(repo: StoredRepo, runs: int, jobs_a_run: int) -> Iterator[Job]:
    start, draw = repo.clock() - _SPAN, random.Random(1)
    times = (start + (_SPAN - RUN_TAKES) * number / runs for number in range(runs))
    pushes = [
        Run(number, "ci.yml", Trigger.PUSH, "main", f"{draw.getrandbits(160):040x}", at)
        for number, at in enumerate(times, start=1)
    ]
    for run in pushes:
        repo.store.runs.add(run, _URL)
    for run, part in product(pushes, range(jobs_a_run)):
        name, ended_at = f"test (ubuntu-latest, part {part})", run.created_at + RUN_TAKES
        yield Job(
            run,
            1,
            name,
            run.created_at,
            ended_at,
            labels=("ubuntu-latest",),
            url=_URL,
            conclusion=Conclusion.SUCCESS,
        )


def _flake(number: int) -> Result:
    return Result(passes=1, failures=1, message=f"{TRACE}request {number}", shape="5f3a9c1e")
