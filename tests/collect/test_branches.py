"""Reports that name no branch are trunk's only if nothing says otherwise."""

import json
import subprocess
from datetime import timedelta

import pytest

from flakewarden.sandbox import SandboxJob
from flakewarden.sandbox.shapes.runs import workflow_run
from tests.ci import LINUX, RETRIED, junit, push


def stored_as(bot, *options, sha="4f2a9c1"):
    (bot.folder / "junit.xml").write_text(junit({"test_slice": RETRIED}))
    bot("ingest", "junit.xml", "--job", LINUX, "--sha", sha, *options)
    return place_of_last(bot)


def place_of_last(bot):
    with bot.warden() as warden:
        repo, now = warden.stored("acme/widgets"), warden.clock()
        evidence = repo.store.evidence(repo.policy, [], since=now - timedelta(days=1), now=now)
    run = evidence.timeline.jobs[-1].run
    return run.branch, run.origin(repo.policy.jobs)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, ("main", "trunk")),
        ({"GITHUB_REF": "refs/heads/main", "GITHUB_HEAD_REF": ""}, ("main", "trunk")),
        ({"GITHUB_REF": "refs/heads/fix/slices"}, ("fix/slices", "branch")),
        ({"GITHUB_REF": "refs/tags/main"}, ("refs/tags/main", "branch")),
        ({"GITHUB_REF": "refs/pull/7/merge", "GITHUB_HEAD_REF": "main"}, ("main", "branch")),
        ({"CI_MERGE_REQUEST_IID": "7", "CI_COMMIT_REF_NAME": "topic"}, ("topic", "branch")),
        ({"BUILDKITE_BRANCH": "main", "BUILDKITE_PULL_REQUEST": "false"}, ("main", "trunk")),
        ({"TRAVIS_BRANCH": "main", "TRAVIS_PULL_REQUEST": "7"}, ("main", "branch")),
        ({"GIT_BRANCH": "origin/main"}, ("main", "trunk")),
        ({"CHANGE_ID": "7"}, ("pull request", "branch")),
    ],
)
def test_the_ci_system_names_the_branch(bot, variables, expected):
    bot.set(**variables)
    assert stored_as(bot) == expected


def test_a_pull_request_is_not_trunk_though_its_branch_is_named_so(bot):
    bot.set(CIRCLE_PR_NUMBER="7")
    assert stored_as(bot, "--branch", "main") == ("main", "branch")


@pytest.mark.parametrize(("fork", "origin"), [(False, "trunk"), (True, "branch")])
def test_a_job_that_follows_another_run_is_where_that_run_was(bot, github, repo, fork, origin):
    pull = repo.open_pull_request("Change", branch="main", fork=True) if fork else None
    followed = push(github, repo, pull_request=pull)
    (bot.folder / "event.json").write_text(json.dumps({"workflow_run": workflow_run(followed)}))
    bot.set(GITHUB_EVENT_NAME="workflow_run", GITHUB_EVENT_PATH="event.json", GITHUB_REF="refs/heads/main")
    assert stored_as(bot) == ("main", origin)


def test_the_checkout_names_the_branch_unless_the_option_does(bot, github):
    subprocess.run(["git", "init", "-q", "-b", "topic"], check=True)
    assert stored_as(bot) == ("topic", "branch")
    github.advance(timedelta(minutes=1))
    assert stored_as(bot, "--branch", "main", sha="b7") == ("main", "trunk")


def test_a_commit_that_github_ran_only_for_a_forks_main_is_not_trunk(bot, github, repo):
    pull = repo.open_pull_request("Change", branch="main", fork=True)
    push(github, repo, SandboxJob("lint"), pull_request=pull)
    bot.sync()
    assert stored_as(bot, sha=pull.sha[:10]) == ("main", "branch")


@pytest.mark.parametrize(("options", "origin"), [((), "branch"), (("--branch", "main"), "trunk")])
def test_an_upload_with_no_branch_follows_a_run_that_is_listed_later(bot, github, repo, options, origin):
    bot.sync()
    pull = repo.open_pull_request("Change", branch="main", fork=True)
    assert stored_as(bot, *options, sha=pull.sha[:10]) == ("main", "trunk")
    push(github, repo, SandboxJob("lint"), pull_request=pull)
    bot.sync()
    assert place_of_last(bot) == ("main", origin)
