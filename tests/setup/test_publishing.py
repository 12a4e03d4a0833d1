"""The list on a branch."""

import json
from datetime import timedelta

import pytest

from flakewarden.sandbox import faults
from tests.ci import TITLE, flake

BRANCH = "flakewarden-data"


@pytest.fixture(autouse=True)
def _publishing(bot):
    bot.policy(f'publish.branch = "{BRANCH}"')


def published(repo):
    return [test["name"] for test in json.loads(repo.file("disabled.json", BRANCH))["tests"]]


def test_the_sync_that_opens_an_issue_publishes_it_on_a_branch_with_no_history(bot, github, repo):
    flake(github, repo)
    assert bot.sync()["published"]
    assert json.loads(repo.file("disabled.json", BRANCH))["tests"] == bot("export").json["tests"] != []
    assert not repo.git.branches[BRANCH].parents
    assert repo.file("README.md", BRANCH) is None


def test_only_a_change_is_committed(bot, github, repo):
    issue = repo.open_issue(TITLE)
    bot.sync()
    github.advance(timedelta(hours=1))
    assert not bot.sync()["published"]
    issue.close()
    assert bot.sync()["published"]
    assert published(repo) == []


def test_a_list_past_a_megabyte_is_committed_only_when_it_changes(bot, github, repo):
    issue = repo.open_issue(TITLE)
    bot.sync()
    repo.put_file("disabled.json", repo.file("disabled.json", BRANCH) + b" " * 2**20, BRANCH)
    github.advance(timedelta(hours=1))
    github.requests.clear()
    bot.sync()
    assert not github.writes
    issue.close()
    bot.sync()
    assert published(repo) == []


@pytest.mark.parametrize("content", [None, b"", b"[]", b"\xff{", b'{"tests": []}'])
def test_a_missing_or_damaged_list_is_replaced_and_other_files_stay(bot, repo, content):
    repo.open_issue(TITLE)
    repo.put_file("notes.md", "mine", BRANCH)
    if content is not None:
        repo.put_file("disabled.json", content, BRANCH)
    bot.sync()
    assert (published(repo), repo.file("notes.md", BRANCH)) == (["test_slice"], b"mine")


def test_a_failed_read_of_the_issues_never_shortens_the_list(bot, github, repo):
    repo.open_issue(TITLE)
    bot.sync()
    bot.lose_database()
    github.fail(faults.server_error(), path="/issues$", times=None)
    bot.sync(status=1)
    assert published(repo) == ["test_slice"]


@pytest.mark.parametrize(
    ("path", "landed"), [("/git/commits", True), ("/git/refs", False), ("/git/refs", True)]
)
def test_the_next_sync_finishes_what_an_unclear_answer_left(bot, github, repo, path, landed):
    repo.open_issue(TITLE)
    github.fail(faults.server_error(landed=landed), method="POST", path=path)
    bot.sync(status=1)
    bot.sync()
    assert published(repo) == ["test_slice"]
    assert not repo.git.branches[BRANCH].parents


def test_a_commit_that_races_another_is_tried_again(bot, github, repo):
    bot.sync()
    repo.open_issue(TITLE)
    github.fail(faults.before(lambda: repo.put_file("disabled.json", "{}", BRANCH)), method="PUT")
    assert "The next sync tries again" in bot.sync(status=1)["errors"][0]
    bot.sync()
    assert published(repo) == ["test_slice"]


def test_a_token_that_cannot_write_contents_is_told_so_and_still_opens_issues(bot, github, repo):
    permissions = {"actions": "read", "contents": "read", "issues": "write", "pull_requests": "write"}
    bot.set(GITHUB_TOKEN=github.actions_token(repo, permissions=permissions))
    flake(github, repo)
    assert "contents: write" in bot.sync(status=1)["errors"][0]
    assert len(repo.issues) == 1


@pytest.mark.parametrize("branch", ["main", "refs/heads/main", "heads/main", "HEAD", "a b", "a..b", "a.lock"])
def test_it_never_commits_to_trunk_or_to_a_name_that_git_refuses(bot, github, branch):
    bot.policy(f'publish.branch = "{branch}"')
    assert "publish.branch cannot be" in bot.sync(status=2)["errors"][0]
    assert not github.writes


def test_a_dry_run_publishes_nothing(bot, github):
    bot.sync("--dry-run")
    assert not github.writes
