"""From an artifact on the sandbox to the database: its time, its bytes and its requests."""

import random
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from xml.parsers import expat

from junitparser import JUnitXml

from benchmarks.speed.bench import Bench
from benchmarks.speed.clocks import cost
from benchmarks.speed.databases import Engine
from benchmarks.speed.figures import Figure
from benchmarks.speed.product import REPOSITORY, Site
from benchmarks.speed.suite import junit, names
from flakewarden.collect.read_loop import pull
from flakewarden.context import ConnectedRepo, Warden
from flakewarden.model import jobs
from flakewarden.model.results import Report
from flakewarden.reports import Source, read_reports
from flakewarden.sandbox import Sandbox, SandboxArtifact, SandboxJob
from flakewarden.sync import sync

_SHARDS = 20


def ingest(bench: Bench, engine: Engine) -> Iterator[Figure]:
    """The sandbox answers from other threads, so this thread's clock leaves it out."""
    peers = {"junitparser": _junitparser, "junitparser's tree alone": _tree, "bare expat": _expat}
    times: dict[str, list[float]] = {name: [] for name in peers}
    ours = []
    with Sandbox() as github, Site(engine.create(), github.url, github.token).warden() as warden:
        repo = github.add_repository(REPOSITORY)
        with warden.connected(REPOSITORY) as connected:
            for _ in range(1 + bench.scale.repeats):
                repo.add_run([SandboxJob("test", artifacts=[bench.artifact])])
                ours.append(
                    cost(partial(_pull, connected, bench.scale.tests), time.thread_time, engine.cpu).cpu
                )
                for name, parse in peers.items():
                    times[name].append(cost(partial(parse, bench.report), time.thread_time).cpu)
    first, later = ours[0], min(ours[1:])
    yield Figure("The first job, whose tests are all new", f"{first:.2f} s")
    yield Figure("Download, unzip, parse and store a job", f"{later:.2f} s")
    for name, seconds in times.items():
        figure = Figure(f"… against {name}", f"{later / min(seconds):.2f} times its {min(seconds):.2f} s")
        yield figure._replace(target="under 1", met=later < min(seconds)) if name == "junitparser" else figure


def storage(bench: Bench, engine: Engine) -> Iterator[Figure]:
    report, tests = read_reports([Source(bench.report, "")]), names(bench.scale.tests)
    usual, draw = Report(report.passed, report.skipped), random.Random(1)
    each = _bytes_a_pass(bench, engine, lambda: usual)
    yield Figure("A further pass", f"{each:.2f} bytes", "at most 1", each <= 1)
    # The worst case for a bitmap: no test is next to the one before.
    each = _bytes_a_pass(bench, engine, lambda: Report(list(draw.sample(tests, len(tests) // _SHARDS))))
    yield Figure(f"… in a job that runs a random {_SHARDS}th of the tests", f"{each:.2f} bytes")
    yield Figure("The large database", f"{engine.size(bench.large(engine).database_url) / 1e6:.0f} MB")


def _bytes_a_pass(bench: Bench, engine: Engine, next_report: Callable[[], Report]) -> float:
    """How much the database grows, rows of runs and jobs and all, once it knows every test."""
    site, reports = Site(engine.create()), [next_report() for _ in range(4 * bench.scale.jobs)]
    with site.warden() as warden:
        store, now, sizes = warden.stored(REPOSITORY, create=True).store, warden.clock(), []
        for number, report in enumerate([Report(list(names(bench.scale.tests))), *reports]):
            run = jobs.Run(number, "ci.yml", jobs.Trigger.PUSH, "main", f"{number:040x}", now)
            store.runs.add(run, "")
            store.jobs.add_report(jobs.Job(run, 1, "test", now, now), report, {"report": ""})
            sizes.append(engine.size(site.database_url))
    return (sizes[-1] - sizes[0]) / sum(len(report.passed) for report in reports)


def requests(bench: Bench, engine: Engine) -> Iterator[Figure]:
    artifacts = 4
    report = SandboxArtifact("junit-{job_id}", {"junit.xml": junit(1)})
    with Sandbox() as github, Site(engine.create(), github.url, github.token).warden() as warden:
        repo = github.add_repository(REPOSITORY)
        for number in range(bench.scale.window):
            age = timedelta(days=13) * (1 - number / bench.scale.window)
            repo.add_run([SandboxJob("lint")], at=github.now() - age)
        _requests_of_a_sync(github, warden)
        # Each sync sweeps another part of the window for re-runs.
        idle = max(_requests_of_a_sync(github, warden) for _ in range(bench.scale.repeats))
        for _ in range(2):  # the first shows that the workflow has reports, which costs a look
            repo.add_run([SandboxJob(f"test ({number})", artifacts=[report]) for number in range(artifacts)])
            more = _requests_of_a_sync(github, warden) - idle
    yield Figure(
        f"An idle sync, with {bench.scale.window} runs", f"{idle} requests", "at most 10", idle <= 10
    )
    target = f"2 listings and {artifacts}"
    yield Figure(f"A new run with {artifacts} artifacts", f"{more} more", target, more <= 2 + artifacts)


def _requests_of_a_sync(github: Sandbox, warden: Warden) -> int:
    github.advance(timedelta(minutes=10))
    github.requests.clear()
    if errors := sync(warden, REPOSITORY).errors:
        raise errors[0]
    return len(github.requests)


def _pull(repo: ConnectedRepo, expected: int) -> None:
    assert pull(repo, repo.remote.actions).results == expected


def _junitparser(path: Path) -> object:
    """The least that tells which tests passed."""
    return [(case.classname, case.name, case.result) for suite in _tree(path) for case in suite]


def _tree(path: Path) -> JUnitXml:
    return JUnitXml.fromfile(str(path))


def _expat(path: Path) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: None
    parser.EndElementHandler = lambda tag: None
    parser.Parse(path.read_bytes(), True)
