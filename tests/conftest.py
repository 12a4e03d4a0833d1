import gc
import os
import shutil
import uuid
from contextlib import closing
from functools import cache

import psycopg
import pytest
from cryptography.hazmat.primitives import serialization
from hypothesis import HealthCheck, settings
from sqlalchemy import Engine, event
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.util import LRUCache

from flakewarden.db.database import Database
from flakewarden.db.migrate import upgrade
from flakewarden.sandbox import Sandbox
from tests import postgres
from tests.bot import API_TOKEN, UPLOAD_TOKEN, Bot
from tests.needs import need

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return os.cpu_count() + 1  # some test is nearly always waiting for a process or a lock


def pytest_collection_finish():
    gc.freeze()  # or each full collection goes through every module and test again


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases"):
        metafunc.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture(scope="session", autouse=True)
def _statements_compile_once():
    """Each command makes its own engine, and would spend a quarter of its time on compiling the same SQL."""
    compiled = LRUCache(2000)
    event.listen(Engine, "engine_connect", lambda opened: opened.execution_options(compiled_cache=compiled))
    with pytest.MonkeyPatch.context() as patch:  # the cache's keys hold the engine's dialect
        patch.setattr(DefaultDialect, "__eq__", lambda one, other: type(one) is type(other))
        patch.setattr(DefaultDialect, "__hash__", lambda dialect: hash(type(dialect)))
        yield


@pytest.fixture(autouse=True)
def _no_outside_world(monkeypatch):
    """Whatever the developer's shell holds, no test can reach their GitHub or their database."""
    for name in list(os.environ):
        if name.startswith(("FLAKEWARDEN_", "GITHUB_", "GH_")) and name != postgres.SHARED_URL:
            monkeypatch.delenv(name)
    monkeypatch.setenv("GITHUB_API_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture
def github():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def repo(github):
    return github.add_repository("acme/widgets")


@pytest.fixture
def bot(github, repo, database_url, tmp_path, monkeypatch):
    return Bot(github, database_url, tmp_path, monkeypatch)


# Every App in the sandbox has the same key, and checking it takes longer than a sync.
_load_key_once = cache(serialization.load_pem_private_key)


@pytest.fixture
def installation(bot, github, repo, monkeypatch):
    """Makes the bot an App that is installed on `repo`, with every secret set."""
    monkeypatch.setattr(serialization, "load_pem_private_key", _load_key_once)
    app = github.add_app()
    bot.set(
        GITHUB_TOKEN=None,
        GITHUB_REPOSITORY=None,
        FLAKEWARDEN_APP_ID=app.id,
        FLAKEWARDEN_PRIVATE_KEY=app.private_key,
        FLAKEWARDEN_WEBHOOK_SECRET=app.webhook_secret,
        FLAKEWARDEN_API_TOKEN=API_TOKEN,
        FLAKEWARDEN_UPLOAD_TOKEN=UPLOAD_TOKEN,
    )
    return app.install(repo)


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "flakewarden.db"
    with closing(Database(f"sqlite:///{path}")) as database:
        upgrade(database)
    return path


@pytest.fixture(scope="session")
def postgres_server():
    if url := os.environ.get(postgres.SHARED_URL):
        yield url
        return
    need(postgres.binaries(), postgres.MISSING)
    with postgres.Postgres() as server:
        yield server.url


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield f"{postgres_server.rpartition('/')[0]}/{name}"
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def database_url(request, tmp_path):
    """SQLite; under the mark `both_databases`, PostgreSQL too."""
    if getattr(request, "param", "sqlite") == "postgresql":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{shutil.copy(request.getfixturevalue('migrated_sqlite'), tmp_path)}"
