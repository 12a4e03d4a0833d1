"""Each mistake gets one message, with the cause and the cure."""

import shlex

import pytest

INGEST = ["ingest", "r.xml", "--job", "j", "--sha", "a"]


@pytest.mark.parametrize(
    ("variables", "command", "status", "message"),
    [
        ({"GITHUB_TOKEN": None}, ["sync"], 2, "Set GITHUB_TOKEN"),
        ({"GITHUB_TOKEN": "wrong"}, ["sync"], 1, "wrong or has expired"),
        ({"GITHUB_TOKEN": "sécret token"}, ["sync"], 2, "GITHUB_TOKEN is not valid"),
        ({"GITHUB_TOKEN": None, "GITHUB_TOKEN_FILE": "none"}, ["sync"], 2, "GITHUB_TOKEN_FILE names a file"),
        ({}, ["sync", "--repo", "acme/nope"], 1, "no repository acme/nope that this token can see"),
        ({}, ["export", "--repo", "widgets"], 2, "Write owner/name"),
        ({}, ["export", "--repo", "acme/.."], 2, "Write owner/name"),
        ({"GITHUB_REPOSITORY": None}, ["sync"], 2, "Pass --repo"),
        ({"GITHUB_API_URL": "127.0.0.1"}, ["sync"], 2, "GITHUB_API_URL is not valid"),
        ({"GITHUB_API_URL": "http://127.0.0.1:9"}, ["sync"], 1, "No answer from http://127.0.0.1:9"),
        ({"FLAKEWARDEN_CONFIG": "none.toml"}, ["sync"], 2, "none.toml cannot be read"),
        ({"FLAKEWARDEN_DATABASE_URL": "flakes.db"}, ["db", "upgrade"], 2, "such as sqlite:///"),
        ({"FLAKEWARDEN_DATABASE_URL": "mysql://h/d"}, ["db", "upgrade"], 2, "SQLite file or a PostgreSQL"),
        ({"FLAKEWARDEN_DATABASE_URL": "sqlite://data/a.db"}, ["db", "upgrade"], 2, "such as sqlite:///"),
        ({"FLAKEWARDEN_DATABASE_URL": "postgres://127.0.0.1:9/d?pool=1"}, ["sync"], 1, 'option "pool"'),
        ({"FLAKEWARDEN_DATABASE_URL": "sqlite:///no/folder.db"}, ["sync"], 1, "its folder exists"),
        ({"FLAKEWARDEN_DATABASE_URL": "sqlite:///r.xml"}, ["flaky"], 1, "not a database"),
        ({"FLAKEWARDEN_DATABASE_URL": "postgres://u:sécret@127.0.0.1:9/d"}, ["sync"], 1, "server is running"),
        ({}, ["disable", "a (b)", "--platform", "linxu"], 2, "Did you mean linux?"),
        ({"GITHUB_TOKEN": None}, ["flaky"], 2, "Nothing is stored for acme/widgets"),
        ({}, ["ingest", "none.xml", *INGEST[2:]], 2, "none.xml does not exist"),
        ({}, [*INGEST, "--at", "yesterday"], 2, "such as 2026-01-05T09:00:00Z"),
        ({}, [*INGEST, "--at", "2999-01-01"], 2, "in the future"),
        ({}, [*INGEST, "--sha", ""], 2, "must not be empty"),
        ({}, ["ingest", "flakewarden.toml", *INGEST[2:]], 1, "is not a test report"),
    ],
)
def test_a_mistake_gets_one_message(bot, github, variables, command, status, message):
    (bot.folder / "r.xml").write_text('<testsuite><testcase name="a"/></testsuite>' + " " * 200)
    bot.set(**variables)
    ran = bot(*command, status=status)
    (line,) = ran.err.splitlines()
    assert message in line
    assert "sécret" not in line
    assert (ran.out, github.writes) == ("", [])


def test_a_secret_may_be_in_a_file_however_it_was_saved(bot, github):
    (bot.folder / "token").write_text(f"{github.token}\r\n", encoding="utf-16")
    bot.set(GITHUB_TOKEN=None, GH_TOKEN_FILE="token")
    assert bot.disabled() == {}


def test_the_apps_key_may_keep_its_quotes_as_it_does_in_dockers_env_file(bot, installation):
    bot.set(FLAKEWARDEN_PRIVATE_KEY=shlex.quote(installation.app.private_key.strip().replace("\n", "\\n")))
    assert bot.disabled() == {}
