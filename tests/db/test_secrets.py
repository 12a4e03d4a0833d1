"""No secret in a failure or a test's name is stored or shown."""

import json
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, StaticPool, Table, create_engine, select, text

from flakewarden.db import schema
from flakewarden.db.database import Database
from flakewarden.db.migrate import upgrade
from flakewarden.issues import marker
from flakewarden.issues.body import BEGIN, GROUP_LINE
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Marker, Memory, State
from flakewarden.packaged import packaged
from flakewarden_shared.failures import shape_id
from flakewarden_shared.matching import Matching
from tests.ci import FAIL, RETRIED, SUITE, job, push

SECRET = "hunter" + "Xq" * 4
URL = f"postgres://app:{SECRET}@db"
MESSAGE = f"OperationalError: {URL} refused Bearer {SECRET}9"
NAME = f"test_connect[{URL}]"
JOB = "repository_id,run_id,digest,attempt,name,key,started_at,ended_at,labels,url,conclusion,tied"
RELEASED = Path(__file__).parents[1] / "released" / "1" / "database.sql"


def bytes_of(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*.db*") if path.is_file())


def test_none_reaches_an_issue_a_comment_the_list_or_the_database(bot, github, repo):
    for _ in range(3):
        push(github, repo, job(tests={NAME: RETRIED}, message=MESSAGE))
    pull = repo.open_pull_request("change")
    push(github, repo, job(tests={f"{NAME}[new]": FAIL}, message=MESSAGE), pull_request=pull)
    bot.sync()
    assert bot.sync()["actions"] == []

    listed = bot("export").json
    [entry] = listed["tests"]
    issue = repo.issues[entry["issue"]]
    shown = [json.dumps(listed), issue.title, issue.body, pull.comments[0].body]
    assert all("postgres://app:" in part and SECRET not in part for part in shown)
    assert Matching().covers((entry["suite"], entry["name"]), (SUITE, NAME))
    assert not Matching().covers((entry["suite"], entry["name"]), (SUITE, NAME.replace(SECRET, "other")))
    assert entry["guard"]["shapes"] == [shape_id(MESSAGE)]
    with bot.warden() as warden:
        stored = bytes_of(Path(warden.database.url.database).parent)
    assert b"postgres://app:" in stored
    assert SECRET.encode() not in stored


def test_a_test_is_disabled_and_enabled_by_hand_under_its_real_name(bot, repo):
    bot("disable", f"{NAME} ({SUITE})")
    assert SECRET not in repo.issues[1].title
    assert len(bot.disabled()) == 1
    bot("enable", f"{NAME} ({SUITE})")
    assert bot.disabled() == {}


@pytest.mark.parametrize("group", [False, True])
def test_an_issue_in_which_the_last_release_cut_a_token_keeps_its_tests(bot, github, repo, group):
    tests = [TestId(SUITE, f"test_login[xghp_{letter * 36}]") for letter in "ab"[: 1 + group]]
    shown = [
        f"test_login[x[token]] ({SUITE})… {sha256(ascii(tuple(test)).encode()).hexdigest()[:10]}"
        for test in tests
    ]
    hidden = marker.write(Marker(dict.fromkeys(tests, Memory(State.SKIPPED, ("*",))), by_bot=True))
    members = "\n".join([GROUP_LINE, "```", *(f"{line}:" for line in shown), "```"]) if group else ""
    title = "DISABLED MULTIPLE logins" if group else f"DISABLED {shown[0]}"
    repo.open_issue(title, f"{members}\n\n{BEGIN}\n{hidden}")
    for _ in range(2):  # the first takes the token out of the marker
        bot.sync()
        assert set(bot.disabled()) == {test.without_secrets().name for test in tests}
    assert "ghp_" not in repo.issues[1].body + str(marker.read(repo.issues[1].body))


@pytest.mark.parametrize("name", ["test_{}", "test_login{}x", "a.{}.b", "token%3D{}"])
def test_a_token_that_is_glued_to_other_text_in_a_name_is_cut(bot, github, repo, name):
    token = "ghp_" + "a1B2" * 9
    for _ in range(3):
        push(github, repo, job(tests={name.format(token): RETRIED}))
    bot.sync()
    issue = repo.issues[1]
    assert token not in f"{issue.title} {issue.body} {marker.read(issue.body)} {bot('export').out}"


def store_as_released(database):
    config = Config()
    config.set_main_option("script_location", str(packaged("migrations")))
    with closing(sqlite3.connect(":memory:")) as released, database.writing() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0003")
        released.executescript(RELEASED.read_text())
        tables = MetaData()
        tables.reflect(
            connection, only=["repositories", "runs", "tests", "jobs", "results", "excerpts", "issues"]
        )
        source = create_engine("sqlite://", creator=lambda: released, poolclass=StaticPool).connect()
        for table in tables.sorted_tables:
            stored = Table(table.name, MetaData(), autoload_with=source)
            for row in source.execute(select(stored)).mappings():
                connection.execute(table.insert().values(**row))
        source.close()


@pytest.mark.parametrize("on_postgres", [False, True], ids=["sqlite", "postgresql"])
def test_those_already_stored_are_cut_and_leave_no_trace_in_the_file(request, tmp_path, on_postgres):
    database_url = request.getfixturevalue("postgres_url") if on_postgres else f"sqlite:///{tmp_path}/old.db"
    values = {
        "message": MESSAGE,
        "long": f"{MESSAGE}\n" * 300,
        "name": NAME,
        "failures": json.dumps([[SUITE, NAME, 0, 1, False, None, MESSAGE]]),
        "body": f"Mine: db://a:b@c\n{BEGIN}\n{MESSAGE}\n<!-- flakewarden:v1 AAAA -->",
    }
    with closing(Database(database_url)) as database:
        store_as_released(database)
        with database.writing() as connection:
            for statement in (
                "UPDATE results SET message = :long",
                "UPDATE results SET message = :message, node_id = :name",
                "UPDATE tests SET name = :name WHERE number = 0",
                "UPDATE issues SET body = :body",
                "INSERT INTO unsent_comments SELECT id, 1, :message FROM repositories",
                f"INSERT INTO excerpts ({JOB}, source, failures) SELECT {JOB}, 'a', :failures FROM jobs",
            ):
                assert connection.execute(text(statement), values).rowcount
        upgrade(database)

        with database.reading() as connection:
            rows = [connection.execute(select(table)).all() for table in schema.metadata.sorted_tables]
            assert not [row for table in rows for row in table if SECRET in repr(tuple(row))]
            assert set(connection.scalars(select(schema.results.c.shape))) == {shape_id(MESSAGE)}
            assert connection.scalar(select(schema.issues.c.body)).startswith("Mine: db://a:b@c")
        if database.is_sqlite:
            assert SECRET.encode() not in bytes_of(Path(database.url.database).parent)
