"""A person who opens, edits or closes an issue is obeyed."""

import subprocess
import sys
from datetime import timedelta

import pytest
from github import Auth, GithubIntegration

from flakewarden.sandbox import faults
from tests.ci import PASS, RETRIED, SUITE, TITLE, WINDOWS, flake, job, push

DAY = timedelta(days=1)
QUICK = 'recover = { min_streak = 2, quiet = "1m" }'
# Forked once the imports are done, which is quicker and makes the race closer.
THREE_SYNCS = """
import multiprocessing, sys
import flakewarden.cli.commands, flakewarden.sync, flakewarden.views.summary

sys.argv = ["flakewarden", "sync"]
syncs = [multiprocessing.get_context("fork").Process(target=flakewarden.cli.main) for _ in range(3)]
for sync in syncs:
    sync.start()
for sync in syncs:
    sync.join()
assert [sync.exitcode for sync in syncs] == [0, 0, 0]
"""


def installation_token(github, installation):
    """What actions/create-github-app-token hands to a step."""
    app = installation.app
    with GithubIntegration(auth=Auth.AppAuth(app.id, app.private_key), base_url=github.url) as client:
        return client.get_access_token(installation.id).token


def test_a_new_issue_gets_one_comment_that_is_kept_current(bot, github, repo):
    issue = repo.open_issue(TITLE, "It hangs.\r\n\r\nplatforms: Ubuntu\r\n")
    bot.sync()
    assert f"It skips `test_slice ({SUITE})` on linux" in issue.comments[0].body
    issue.edit(body=issue.body.replace("Ubuntu", "mac, win"))
    bot.sync()
    assert ["on macos, windows" in comment.body for comment in issue.comments] == [True]
    assert issue.body.startswith("It hangs.\r\n\r\nplatforms: mac, win\r\n")


def test_an_old_issue_is_adopted_in_silence(bot, github, repo):
    issue = repo.open_issue(TITLE, "Platforms: linxu", at=github.now() - 30 * DAY)
    push(github, repo, job())
    bot.sync()
    bot.sync()
    assert (issue.comments, issue.labels) == ([], [])


def test_a_misspelt_platform_disables_nothing_and_its_author_is_told(bot, repo):
    issue = repo.open_issue(TITLE, "Platforms: linxu")
    assert "Did you mean linux?" in bot.sync()["warnings"][0]
    assert bot.disabled() == {}
    assert '"linxu" is not a platform. Did you mean linux?' in issue.comments[0].body


def test_a_strangers_issue_is_listed_as_ignored_and_blocks_nothing(bot, github, repo):
    repo.collaborators["helper"] = "triage"
    theirs = [repo.open_issue(TITLE, author=author) for author in ("stranger", "helper")]
    assert bot.disabled() == {}
    flake(github, repo)
    bot.sync()
    assert [it["author"] for it in bot("list", "--json").json["ignored"]] == ["stranger", "helper"]
    assert [test["issue"] for test in bot("export").json["tests"]] == [3]
    assert [(issue.body or "", issue.comments) for issue in theirs] == [("", [])] * 2


def test_a_trusted_author_needs_no_write_access(bot, repo):
    bot.policy('issues.trusted_authors = ["Other-Bot[bot]"]')
    repo.open_issue(TITLE, author="other-bot[bot]")
    assert bot.disabled() == {"test_slice": ("skip", ["*"])}


def test_an_author_who_loses_write_access_is_no_longer_obeyed(bot, repo):
    repo.collaborators["leaver"] = "write"
    repo.open_issue(TITLE, author="leaver")
    bot.sync()
    repo.collaborators["leaver"] = "read"
    assert "is ignored" in bot.sync()["warnings"][0]


def test_a_pull_request_is_no_issue(bot, repo):
    repo.open_pull_request(TITLE, "")
    assert bot.disabled() == {}


def test_the_actions_token_knows_its_own_issues(bot, github, repo):
    bot.set(GITHUB_TOKEN=github.actions_token(repo))
    flake(github, repo)
    bot.sync()
    bot.set(GITHUB_TOKEN=github.token)
    assert repo.issues[1].author == "github-actions[bot]"
    assert list(bot.disabled()) == ["test_slice"]


def test_old_flakes_do_not_undo_a_persons_edit(bot, github, repo):
    flake(github, repo)
    flake(github, repo, WINDOWS)
    bot.sync()
    issue = repo.issues[1]
    issue.edit(
        body=issue.body.replace("Platforms: windows, linux", "Platforms: linux") + "\n\nFixed on Windows."
    )
    bot.sync()
    assert bot.disabled() == {"test_slice": ("mute", ["linux"])}
    flake(github, repo, WINDOWS, times=1)
    bot.sync()
    assert bot.disabled() == {"test_slice": ("mute", ["linux", "windows"])}
    assert issue.body.endswith("\n\nFixed on Windows.")


@pytest.mark.parametrize("between", [["sync"], ["export"], None])
def test_a_person_who_reopens_an_issue_restarts_its_count(bot, github, repo, between):
    bot.policy(QUICK)
    issue = repo.open_issue(TITLE, labels=["muted"])
    push(github, repo, job(test_slice=PASS))
    bot.sync()
    github.advance(timedelta(minutes=1))
    issue.close()
    if between:
        bot(*between)
    push(github, repo, job(test_slice=PASS))
    issue.reopen()
    push(github, repo, job(test_slice=PASS))
    bot("export")
    bot.sync()
    assert issue.state == "open"
    push(github, repo, job(test_slice=PASS))
    bot.sync()
    assert issue.state == "closed"


def test_the_bots_own_reopening_is_not_taken_for_a_persons(bot, github, repo):
    flake(github, repo)
    bot.sync()
    repo.issues[1].close()
    flake(github, repo)
    bot.sync()
    github.advance(timedelta(minutes=1))
    repo.issues[1].comment("Again?")
    github.requests.clear()
    assert [bot.sync()["actions"] for _ in range(2)] == [[], []]
    assert sum(request.path.endswith("/events") for request in github.requests) == 1


def test_a_missing_marker_is_rebuilt(bot, github, repo):
    flake(github, repo)
    bot.sync()
    repo.issues[1].edit(body="Platforms: mac")
    bot.sync()
    assert "<!-- flakewarden:v1 " in repo.issues[1].body
    assert bot.disabled() == {"test_slice": ("mute", ["macos"])}


@pytest.mark.parametrize("state", ["open", "closed"])
def test_an_issue_on_hold_is_left_as_it_is(bot, github, repo, state):
    bot.policy(QUICK)
    issue = repo.open_issue(TITLE, "Platforms: linux", labels=["muted", "flakewarden: hold"])
    if state == "closed":
        issue.close()
    for _ in range(3):
        push(github, repo, job(test_slice=PASS), job(WINDOWS, test_slice=RETRIED))
    bot.sync()
    assert not github.writes


@pytest.mark.parametrize(
    "remove", [lambda issue: issue.delete(), lambda issue: issue.edit(title="A real bug")]
)
def test_deleting_or_retitling_an_issue_enables_its_test_for_good(bot, github, repo, remove):
    flake(github, repo)
    bot.sync()
    bot.sync()
    remove(repo.issues[1])
    github.requests.clear()
    bot.sync()
    bot.set(GITHUB_TOKEN=None)
    assert bot("list", "--json").json["tests"] == []
    assert not github.writes


def test_two_open_issues_with_one_title_both_stand_if_people_wrote_them(bot, repo):
    repo.open_issue(TITLE, "Platforms: linux")
    repo.open_issue(TITLE, "Platforms: mac")
    bot.sync()
    assert [test["platforms"] for test in bot("export").json["tests"]] == [["linux"], ["macos"]]


def test_of_two_bot_issues_the_lower_number_stays(bot, github, repo):
    flake(github, repo)
    bot.sync()
    first = repo.issues[1]
    twin = repo.open_issue(
        TITLE, first.body.replace("linux", "macos", 1), author=github.user, labels=first.labels
    )
    bot.sync()
    assert (first.state, twin.state) == ("open", "closed")
    assert "#1 already covers it" in twin.comments[0].body
    assert bot.disabled() == {"test_slice": ("mute", ["linux", "macos"])}


def test_an_action_is_dropped_if_a_person_edits_the_issue_first(bot, github, repo):
    flake(github, repo)
    bot.sync()
    flake(github, repo, WINDOWS)
    github.fail(
        faults.before(lambda: repo.issues[1].edit(body="Platforms: mac")), method="GET", path="/issues/1$"
    )
    assert [action["result"] for action in bot.sync()["actions"]] == ["dropped"]
    assert repo.issues[1].body == "Platforms: mac"


def test_a_create_that_landed_unanswered_is_not_repeated(bot, github, repo):
    flake(github, repo)
    github.fail(faults.server_error(landed=True), method="POST", path="/issues$")
    assert [action["issue"] for action in bot.sync()["actions"]] == [1]
    bot.sync()
    assert len(repo.issues) == 1


def test_one_failed_action_does_not_stop_the_rest(bot, github, repo):
    for _ in range(3):
        push(github, repo, job(test_a=RETRIED, test_b=RETRIED))
    github.fail(faults.server_error(), method="POST", path="/issues$")
    assert [action["result"] for action in bot.sync(status=1)["actions"]] == ["failed", "done"]
    bot.sync()
    assert set(bot.disabled()) == {"test_a", "test_b"}


@pytest.mark.parametrize("path", ["/issues$", "/permission$"])
def test_a_failed_read_gives_no_list_rather_than_a_short_one(bot, github, repo, path):
    repo.open_issue(TITLE)
    github.fail(faults.server_error(), path=path, times=None)
    assert bot("export", status=1).out == ""


def test_an_issue_that_a_listing_lacks_is_asked_for(bot, github, repo):
    for number in range(150):
        repo.open_issue(f"DISABLED test_{number} (suite)")
    assert len(bot.disabled()) == 150
    github.fail(faults.shifted_page(), path="/issues$", times=None)
    assert len(bot.disabled()) == 150


@pytest.mark.both_databases
def test_syncs_that_run_at_once_open_one_issue(bot, github, repo):
    for days in (3, 2, 1):
        repo.add_run([job(test_slice=RETRIED)], at=github.now() - days * DAY)
    ran = subprocess.run([sys.executable, "-c", THREE_SYNCS], capture_output=True, text=True)
    assert (ran.stderr, ran.returncode) == ("", 0)
    assert len(repo.issues) == 1
    assert bot.why("test_slice")["rates"] == [{"platform": "linux", "failed": 3, "jobs": 3}]


@pytest.mark.parametrize(
    "line", ["Platforms: Mac (Only on ARM, see https://ci.example/Ab)", "Platforms: all except Win"]
)
def test_widening_adds_to_a_persons_line_and_keeps_their_words(bot, github, repo, line):
    issue = repo.open_issue(TITLE, line)
    flake(github, repo)
    bot.sync()
    # A phrase would void a platform that was added after it.
    assert issue.body.startswith(f"Platforms: linux\n\n{line}\n" if "except" in line else f"{line}, linux\n")
    assert "linux" in bot.disabled()["test_slice"][1]
    # The phrase is no longer the line that counts, so the answer stops complaining of it.
    assert [action["action"] for action in bot.sync()["actions"]] == ["answer"] * ("except" in line)
    assert bot.sync()["actions"] == []


def test_a_skip_by_hand_stays_a_skip_when_it_widens(bot, github, repo):
    bot("disable", f"test_slice ({SUITE})", "--platform", "linux", "--reason", "It crashes.")
    flake(github, repo, WINDOWS, times=1)
    bot.sync()
    assert bot.disabled() == {"test_slice": ("skip", ["linux", "windows"])}


def test_an_issue_typed_by_the_tokens_owner_is_no_duplicate(bot, github, repo):
    flake(github, repo)
    bot.sync()
    repo.open_issue(TITLE, "Platforms: linux", author=github.user)
    bot.sync()
    assert [test["action"] for test in bot("export").json["tests"]] == ["mute", "skip"]


def test_a_retitled_issue_is_remembered_through_a_lost_database(bot, github, repo):
    flake(github, repo)
    bot.sync()
    repo.issues[1].edit(title="A real bug")
    bot.lose_database()
    bot.sync()
    assert len(repo.issues) == 1


def test_an_apps_token_in_place_of_the_actions_one_learns_who_it_is(bot, github, repo):
    installation = github.add_app().install(repo)
    bot.set(GITHUB_TOKEN=installation_token(github, installation))
    flake(github, repo)
    bot.sync()
    bot.sync()
    assert (len(repo.issues), list(bot.disabled())) == (1, ["test_slice"])


def test_another_bot_accounts_issue_is_neither_obeyed_nor_doubled(bot, github, repo):
    bot.set(GITHUB_TOKEN=github.actions_token(repo))
    flake(github, repo)
    bot.sync()
    bot.set(GITHUB_TOKEN=github.token)
    bot.lose_database()
    assert 'add "github-actions[bot]" to issues.trusted_authors' in bot.sync(status=1)["errors"][0]
    assert len(repo.issues) == 1


def test_a_near_miss_is_answered_and_counts_once_it_is_mended(bot, repo):
    issue = repo.open_issue(TITLE.replace("DISABLED", "[DISABLED]"))
    bot.sync()
    assert bot.disabled() == {}
    assert (issue.state, len(issue.comments)) == ("open", 1)
    assert "Change it to" in issue.comments[0].body
    issue.edit(title=TITLE)
    bot.sync()
    assert len(bot.disabled()) == 1
