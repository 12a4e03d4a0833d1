"""A repository with far more jobs than requests: what is read, and whether issues and the list keep up."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache

from benchmarks.speed.bench import Bench
from benchmarks.speed.databases import Engine
from benchmarks.speed.figures import Figure
from benchmarks.speed.product import REPOSITORY, Site
from benchmarks.speed.scale import FULL
from flakewarden.model.policy_file import parse_policy
from flakewarden.sandbox import Sandbox, SandboxArtifact, SandboxJob
from flakewarden.sync import sync_in_turns

_HOUR = timedelta(hours=1)
_RED_SHARE = 1 / 50
_FLAKY_JOB, _FLAKY_TEST, _FLAKE_SHARE = 7, "test_flaky", 1 / 3
_BRANCH = "flakewarden-data"
_POLICY = f"""
github.write_interval = 0
publish.branch = "{_BRANCH}"
recover.quiet = "1h"  # not three days, as each simulated hour takes a while
"""


@dataclass(frozen=True)
class Load:
    limit: int = 1000  # requests an hour
    runs: int = 60  # an hour
    jobs: int = 60
    runs_a_sync: int = 1
    hours: int = 3
    policy: str = ""


SMALL = Load(limit=200, runs=20, jobs=20, runs_a_sync=5, hours=3, policy="recover.min_streak = 8")


@dataclass
class Followed:
    red: int = 0
    red_unread: int = 0  # by the first sync after them
    green: int = 0
    green_read: int = 0
    syncs: int = 0
    failed_syncs: int = 0
    late_lists: int = 0
    requests: int = 0
    left: list[int] = field(default_factory=list)  # of the rate limit, after each sync
    opened_after: timedelta | None = None
    closed_after: timedelta | None = None


def busy(bench: Bench, engine: Engine) -> Iterator[Figure]:
    for load in (Load(runs_a_sync=1), Load(runs_a_sync=10)) if bench.scale is FULL else (SMALL,):
        found = follow(engine.create(), load)
        read = found.red - found.red_unread
        name = f"{load.runs} runs an hour of {load.jobs} jobs, {load.runs // load.runs_a_sync} syncs an hour"
        yield Figure(f"{name}: red jobs read", f"{read} of {found.red}", "all", not found.red_unread)
        yield Figure("… green jobs read", f"{found.green_read / found.green:.1%}")
        times = [
            f"{wait.total_seconds() / 60:.0f}" if wait else "never"
            for wait in (found.opened_after, found.closed_after)
        ]
        yield Figure(
            "… minutes until the issue opens, and closes", ", ".join(times), "both", "never" not in times
        )
        amiss = found.late_lists + found.failed_syncs
        yield Figure(
            "… syncs that failed, or left the list late", f"{amiss} of {found.syncs}", "none", not amiss
        )
        yield Figure(
            "… requests an hour, and the fewest left", f"{found.requests // load.hours}, {min(found.left)}"
        )


def follow(database_url: str, load: Load) -> Followed:
    with Sandbox() as github:
        team = _Team(github, database_url, load)
        for number in range(load.runs * load.hours):
            team.push(number)
            if (number + 1) % load.runs_a_sync == 0:
                team.sync()
        return team.totals()


class _Team:
    """Every other run is a pull request's. One test flakes until it has an issue, and is then fixed."""

    def __init__(self, github: Sandbox, database_url: str, load: Load) -> None:
        self._github, self._load, self._draw = github, load, random.Random(1)
        self._repo, self._start, self._found = github.add_repository(REPOSITORY), github.now(), Followed()
        self._site = Site(database_url, github.url, github.actions_token(self._repo))
        self._policy = parse_policy(f"{_POLICY}{load.policy}".encode(), "the benchmark")
        self._read: set[int] = set()
        self._red: set[int] = set()
        github.quota.limit = load.limit

    def push(self, number: int) -> None:
        on_trunk = number % 2 == 0
        failing = {
            job: f"test_{number}_{job}" for job in range(self._load.jobs) if self._draw.random() < _RED_SHARE
        }
        flakes = on_trunk and not self._found.opened_after and self._draw.random() < _FLAKE_SHARE
        failing |= {_FLAKY_JOB: _FLAKY_TEST} if flakes else {}
        pull = None if on_trunk else self._repo.open_pull_request(f"Change {number}")
        jobs = [_job(job, failing.get(job, "")) for job in range(self._load.jobs)]
        run = self._repo.add_run(jobs, pull_request=pull, duration=timedelta(seconds=10))
        self._github.advance(_HOUR / self._load.runs / 2)
        if flakes:
            run.rerun([_job(_FLAKY_JOB, "")], duration=timedelta(seconds=10))
        self._github.advance(_HOUR / self._load.runs / 2)
        self._red |= {artifact.id for artifact in run.artifacts if artifact.job.conclusion == "failure"}
        if number % self._load.runs == self._load.runs - 1:  # when the hour's requests are at their lowest
            self._repo.open_issue(f"DISABLED test_by_hand_{number} (suite)")

    def sync(self) -> None:
        github, found = self._github, self._found
        github.requests.clear()
        with self._site.warden(self._policy, github.now) as warden:
            [synced] = sync_in_turns(warden, [REPOSITORY])
        paths = [request.path for request in github.requests if request.path.startswith(("/repos", "/user"))]
        self._read |= {int(path.split("/")[-2]) for path in paths if path.endswith("/zip")}
        found.requests += len(paths)
        found.left.append(github.rate_limit)
        found.syncs += 1
        found.failed_syncs += bool(synced.exit_status)
        found.red += len(self._red)
        found.red_unread += len(self._red - self._read)
        self._red = set()
        self._look_at_issues()

    def totals(self) -> Followed:
        artifacts = (artifact for run in self._repo.runs.values() for artifact in run.artifacts)
        green = {artifact.id for artifact in artifacts if artifact.job.conclusion == "success"}
        self._found.green, self._found.green_read = len(green), len(green & self._read)
        return self._found

    def _look_at_issues(self) -> None:
        found, elapsed = self._found, self._github.now() - self._start
        states = {issue.title.split()[1]: issue.state for issue in self._repo.issues.values()}
        published = json.loads(self._repo.file("disabled.json", _BRANCH) or b"")["tests"]
        disabled = {name for name, state in states.items() if state == "open"}
        found.late_lists += {test["name"] for test in published} != disabled
        if _FLAKY_TEST in states:
            found.opened_after = found.opened_after or elapsed
        if states.get(_FLAKY_TEST) == "closed":
            found.closed_after = found.closed_after or elapsed


@cache
def _job(number: int, failing: str) -> SandboxJob:
    tests = dict.fromkeys(filter(None, ("test_sound", _FLAKY_TEST, failing)), "")
    tests |= {failing: "<failure>AssertionError</failure>"} if failing else {}
    cases = "".join(
        f'<testcase classname="suite" name="{name}">{end}</testcase>' for name, end in tests.items()
    )
    report = SandboxArtifact("junit-{job_id}", {"junit.xml": f"<testsuite>{cases}</testsuite>"})
    return SandboxJob(f"test (variant-{number})", "failure" if failing else "success", artifacts=[report])
