"""Every command works as a GitHub App."""

from datetime import timedelta

import pytest

from flakewarden.sandbox import Sandbox, faults
from flakewarden.sync import sync
from tests.ci import TITLE, flake


def tokens_made(github):
    return sum(request.path.endswith("/access_tokens") for request in github.writes)


def test_an_app_syncs_all_that_it_is_installed_on_with_one_token_an_account(bot, github, repo, installation):
    others = [github.add_repository(name) for name in ("acme/gears", "zeta/tools", "zeta/private")]
    for other in others[:2]:
        installation.app.install(other)
    flake(github, others[1])

    synced = bot("sync", "--json").json["repositories"]

    assert [it["repository"] for it in synced] == ["acme/gears", "acme/widgets", "zeta/tools"]
    assert (others[1].issues[1].title, others[1].issues[1].author) == (TITLE, "flakewarden[bot]")
    assert tokens_made(github) == 2


def test_the_list_comes_from_an_empty_database_with_no_repository_named(bot, github, repo, installation):
    flake(github, repo)
    bot.sync()
    bot.lose_database()
    assert list(bot.disabled()) == ["test_slice"]


def test_a_suspended_or_failing_installation_stops_no_other(bot, github, installation):
    installation.app.install(github.add_repository("mid/suspended")).suspend()
    installation.app.install(github.add_repository("zeta/tools"))
    github.fail(faults.refusal(403, "IP allow list"), path="^/installation/repositories")
    assert [it["repository"] for it in bot("sync", "--json").json["repositories"]] == ["zeta/tools"]


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (502, "Try again later"),
        (403, "not suspended"),
        (429, "rate limit"),
        (200, "access_tokens is not GitHub's"),
    ],
)
def test_a_failure_to_get_a_token_is_explained(bot, github, installation, status, words):
    github.fail(faults.refusal(status, "No"), path="/access_tokens$", times=None)
    assert words in bot("sync", status=1).err


def test_an_expired_token_is_renewed(bot, github, repo, installation):
    with bot.warden() as warden:
        sync(warden, "acme/widgets")
        github.advance(timedelta(hours=2))
        flake(github, repo)
        assert sync(warden, "acme/widgets").errors == []
    assert tokens_made(github) == 2


@pytest.mark.parametrize(("method", "path"), [("GET", "/zip$"), ("POST", "/issues$")])
def test_a_token_that_ends_in_the_middle_of_a_sync_loses_nothing(
    bot, github, repo, installation, method, path
):
    flake(github, repo)
    fault = github.fail(faults.before(github.tokens.clear), method=method, path=path)
    assert [it["result"] for it in bot.sync()["actions"]] == ["done"]
    assert fault.hits == 1


def test_an_app_removed_during_a_sync_is_not_taken_for_deleted_runs(bot, github, repo, installation):
    flake(github, repo)
    github.fail(faults.before(installation.uninstall), path="/jobs$")
    assert "still installed" in bot("sync", status=1).err

    installation.app.install(repo)
    assert bot.sync()["read"]["runs"] == 3


def test_a_process_follows_an_app_that_was_installed_anew(bot, repo, installation):
    with bot.warden() as warden:
        sync(warden, "acme/widgets")
        installation.uninstall()
        installation.app.install(repo)
        sync(warden, "acme/widgets")
        assert sync(warden, "acme/widgets").errors == []


def test_an_app_works_with_github_enterprise_server(bot, installation):
    with Sandbox(prefix="/api/v3") as server:
        repo, app = server.add_repository("corp/api"), server.add_app()
        app.install(repo)
        issue = repo.open_issue(TITLE)
        bot.set(GITHUB_API_URL=server.url, FLAKEWARDEN_APP_ID=app.id)
        assert [test["issue"] for test in bot("export").json["tests"]] == [issue.number]


def test_the_key_may_be_in_a_file_or_on_one_line(bot, installation):
    key = installation.app.private_key
    bot.set(FLAKEWARDEN_PRIVATE_KEY=key.replace("\n", "\\n"))
    assert bot.disabled() == {}

    (bot.folder / "key.pem").write_text(key, newline="\r\n")
    bot.set(FLAKEWARDEN_PRIVATE_KEY=None, FLAKEWARDEN_PRIVATE_KEY_FILE="key.pem")
    assert bot.disabled() == {}


@pytest.mark.parametrize(
    ("variables", "status", "words"),
    [
        ({"FLAKEWARDEN_PRIVATE_KEY": "key.pem"}, 2, "FLAKEWARDEN_PRIVATE_KEY_FILE"),
        ({"FLAKEWARDEN_PRIVATE_KEY": None}, 2, "needs both"),
        ({"FLAKEWARDEN_APP_ID": "my-app"}, 2, "FLAKEWARDEN_APP_ID is not valid"),
        ({"FLAKEWARDEN_APP_ID": "999"}, 1, "does not accept the App's id and key"),
        ({"GITHUB_REPOSITORY": "acme/other"}, 1, "not installed on acme/other"),
        ({"FLAKEWARDEN_PUBLIC_URL": "flakes.example.com"}, 2, "FLAKEWARDEN_PUBLIC_URL is not valid"),
        ({"FLAKEWARDEN_API_TOKEN": "two words"}, 2, "FLAKEWARDEN_API_TOKEN is not valid"),
        ({"FLAKEWARDEN_API_TOKEN": None, "FLAKEWARDEN_API_TOKEN_FILE": "empty"}, 2, "names an empty file"),
        ({"FLAKEWARDEN_LOG_FORMAT": "xml"}, 2, "'text' or 'json'"),
    ],
)
def test_a_wrong_setting_gets_its_cause_and_cure(bot, installation, variables, status, words):
    (bot.folder / "empty").touch()
    bot.set(**variables)
    assert words in bot("sync", status=status).err
