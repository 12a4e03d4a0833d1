"""A story whose end is known, told with faults, stops, races and a lost database.

CHAOS_SEEDS=0:1000 runs a range of seeds in place of the quick few. CHAOS_DATABASE=postgresql runs them there.
"""

import json
import os
import random
import shutil
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import timedelta

import psycopg
import pytest
from pydantic import SecretStr

from flakewarden.context import Warden
from flakewarden.db.database import Database
from flakewarden.db.migrate import upgrade
from flakewarden.errors import FlakewardenError
from flakewarden.github.api import Api, Patience
from flakewarden.model.issues import LONG_AGO
from flakewarden.model.policy_file import parse_policy
from flakewarden.quarantine import issue_cache, queries
from flakewarden.sandbox import Sandbox, faults
from flakewarden.settings import Settings
from flakewarden.sync import sync
from flakewarden.views import summary
from tests.ci import FAIL, PASS, job, push, rerun
from tests.faults.script import CHECK_RUN, POLICY, RUNS, TAIL, Script

SEEDS = range(*map(int, os.environ.get("CHAOS_SEEDS", "0:2").split(":")))
DATABASE = os.environ.get("CHAOS_DATABASE", "sqlite")
REPOSITORY = "acme/widgets"
PATIENCE = Patience(pauses=(0, 0), rate_limit=0)

ANY_REQUEST = [
    faults.server_error(),
    faults.dropped_connection(),
    faults.cut_short(),
    faults.primary_rate_limit(),
    faults.secondary_rate_limit(429),
    faults.expired_token(),
]
READS = [faults.stale_page(timedelta(minutes=3)), faults.shifted_page()] * 3
WRITES = [faults.server_error(landed=True), faults.dropped_connection(landed=True)] * 3
# What GitHub does for as long as the faults last, and not just to one request.
MOODS = [None, faults.slow_page(10), faults.stale_index(timedelta(hours=30))]
CLOCK_ERRORS = [timedelta(), timedelta(minutes=30), timedelta(days=4), timedelta(hours=-2)]


@pytest.fixture
def new_database(request):
    """Makes an empty one, and gives its URL."""
    return request.getfixturevalue(f"new_{DATABASE}")


@pytest.fixture
def new_sqlite(migrated_sqlite, tmp_path):
    return lambda: f"sqlite:///{shutil.copy(migrated_sqlite, tmp_path / f'{uuid.uuid4().hex}.db')}"


@pytest.fixture
def new_postgresql(postgres_server, postgres_url):
    with closing(Database(postgres_url)) as database:
        upgrade(database)
    server, _, template = postgres_url.rpartition("/")
    with psycopg.connect(postgres_server, autocommit=True) as admin, ExitStack() as stack:

        def copy():
            name = f"test_{uuid.uuid4().hex}"
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
            stack.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
            return f"{server}/{name}"

        yield copy


class Stop(BaseException):
    """The process dies: nothing in the product may catch this."""


class World:
    def __init__(self, seed, stack, new_database, policy=POLICY):
        self._stack, self._new_database, self._policy = stack, new_database, policy
        self.clock_error = timedelta()
        self.github = stack.enter_context(Sandbox())
        self.repo = self.github.add_repository(REPOSITORY)
        self.script = Script(seed, self.github, self.repo)
        self._published = set()
        self.lose_database()

    def lose_database(self):
        settings = Settings.model_construct(
            database_url=SecretStr(self._new_database()),
            token=SecretStr(self.github.token),
            api_url=self.github.url,
        )
        warden = Warden(settings, parse_policy(self._policy, "policy"), clock=self._clock, patience=PATIENCE)
        self.warden = self._stack.enter_context(closing(warden))

    def _clock(self):
        return self.github.now() + self.clock_error

    def sync(self):
        with suppress(Stop):
            return sync(self.warden, REPOSITORY)

    def export(self):
        with self.warden.connected(REPOSITORY) as ours:
            return queries.export(ours, queries.fresh_issues(ours, thorough=True))["tests"]

    def settle(self, within=4):
        for _ in range(within):
            self.github.requests.clear()
            if (synced := self.sync()).exit_status == 0 and not self.github.writes:
                return
        pytest.fail(f"Syncs do not settle: {summary.as_json(synced)}")

    def open_issues(self):
        return {
            it.number for it in self.repo.issues.values() if it.state == "open" and it.author != "stranger"
        }

    def check_export(self):
        with suppress(FlakewardenError, Stop):
            assert {test["issue"] for test in self.export()} == self.open_issues(), "a partial list"

    def check_published(self):
        if file := self.repo.file("disabled.json", "data"):
            listed = {test["issue"] for test in json.loads(file)["tests"]}
            assert listed >= self._published & self.open_issues(), "a partial list was published"
            self._published = listed

    def disabled(self):
        return sorted((test["name"], test["action"], test["platforms"]) for test in self.export())


class Chaos:
    def __init__(self, seed, world, monkeypatch):
        self._rng, self._world = random.Random(f"chaos {seed}"), world
        self._rate = self._rng.choice([0.03, 0.08, 0.15])
        self._mood = self._rng.choice(MOODS)
        self._alone, self._countdown = True, threading.local()
        world.github.pick_fault = self._pick
        exchange = Api._exchange

        def mortal_exchange(*arguments):
            self._tick()
            reply = exchange(*arguments)
            self._tick()
            return reply

        monkeypatch.setattr(Api, "_exchange", mortal_exchange)

    def strike(self):
        rng, world = self._rng, self._world
        world.clock_error = rng.choice(CLOCK_ERRORS)
        world.script.report_as_check_run()
        if rng.random() < 0.15:
            world.lose_database()
        if rng.random() < 0.3:
            self._alone = True
            world.check_export()
        lives = [rng.randrange(90) if rng.random() < 0.3 else -1 for _ in range(rng.choice([1, 1, 2]))]
        self._alone = len(lives) == 1
        with ThreadPoolExecutor() as pool:
            list(pool.map(self._sync, lives))
        world.check_published()

    def end(self):
        self._world.github.pick_fault = lambda request: None
        self._world.github.advance(timedelta(minutes=1))  # the bot keeps quiet so long after a rate limit

    def _sync(self, life):
        self._countdown.left = life
        self._world.sync()

    def _tick(self):
        self._countdown.left = getattr(self._countdown, "left", -1) - 1
        if self._countdown.left == -1:
            raise Stop

    def _pick(self, request):
        rng, reads = self._rng, request.method == "GET"
        # GitHub has no conditional edit, so one between the bot's last look and its write is lost.
        if self._alone and request.method != "PATCH" and rng.random() < 0.03:
            return faults.before(lambda: self._world.script.annotate(rng))
        if rng.random() < self._rate * (1 if reads else 2):
            return rng.choice(ANY_REQUEST + (READS if reads else WRITES))
        return self._mood if reads else None


@pytest.mark.parametrize("seed", SEEDS)
def test_faults_change_nothing_in_the_end(seed, new_database, monkeypatch):
    with ExitStack() as stack:
        world = World(seed, stack, new_database)
        chaos = Chaos(seed, world, monkeypatch)
        for step in range(RUNS):
            world.script.step(step)
            chaos.strike()
        chaos.end()
        world.settle()
        for step in range(RUNS, RUNS + TAIL):
            world.script.step(step)
        world.settle()
        world.check_published()

        listed = world.export()
        assert len({test["name"] for test in listed}) == len(listed), "a test has two open issues"
        assert json.loads(world.repo.file("disabled.json", "data"))["tests"] == listed
        for issue, note in world.script.notes:
            assert note in issue.body, "a person's text was lost"
            assert note in issue.labels or issue.repo is not world.repo, "a person's label was lost"

        ours = world.warden.stored(world.repo.full_name)
        jobs = ours.store.evidence(ours.policy, [], since=LONG_AGO, now=ours.clock()).timeline.jobs
        assert CHECK_RUN not in {stored.name for stored in jobs}, "a check run was taken for a job"
        (sound,) = queries.why(ours, issue_cache.cached_issues(ours).issues, "test_sound").verdicts
        stored = Counter({rate.platform: rate.ran for rate in sound.rates})
        if world.script.erases:
            assert stored <= world.script.jobs, "a report counts twice"
        else:
            assert stored == world.script.jobs, "a report was lost, or counts twice"
            assert world.disabled() == world.script.expected()


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_faults_never_get_an_attempt_rerun_twice(seed, new_database, monkeypatch):
    rng, asked_again = random.Random(seed), []
    with ExitStack() as stack:
        world = World(seed, stack, new_database, POLICY + b"reruns.enabled = true")
        github, runs = world.github, world.repo.runs.values()
        chaos = Chaos(seed, world, monkeypatch)
        pick_any = github.pick_fault

        def pick_fault(request):
            if not request.path.endswith("/rerun-failed-jobs"):
                return pick_any(request)
            run = world.repo.runs[int(request.path.split("/")[-2])]
            if len(run.attempts) > 1:
                asked_again.append(run.id)
            return rng.choice([None, rng.choice(WRITES), pick_any(request)])

        github.pick_fault = pick_fault
        for step in range(RUNS):
            push(github, world.repo, job(test_slice=FAIL), workflow=f"CI {step}")
            chaos.strike()
            for run in [run for run in runs if run.latest.status == "queued" and rng.random() < 0.5]:
                rerun(github, run, job(test_slice=rng.choice([FAIL, PASS])))
        chaos.end()
        pick_any, github.pick_fault = github.pick_fault, pick_fault
        world.settle(within=4 + RUNS)  # answers are still lost, and after one the rest wait for the next sync

        assert not asked_again
        # A request that may have landed is not sent again, so a few runs go without.
        assert sum(len(run.attempts) == 2 for run in runs) > RUNS / 2
