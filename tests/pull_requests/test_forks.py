"""A stranger's reports are text for their own pull request, and nothing more."""

from datetime import timedelta

import pytest
from markdown_it import MarkdownIt

from flakewarden.db import excerpts
from flakewarden.sandbox import SandboxJob, faults
from tests.ci import FAIL, PASS, RETRIED, SUITE, TITLE, job, push
from tests.pull_requests.build import check, said

HOSTILE = "`` @octocat #1 <img src=x> [a](http://evil.example) {issue} <!-- ghp_" + "a" * 36


@pytest.fixture
def fork(repo):
    return repo.open_pull_request("From outside", fork=True, branch="main")


@pytest.mark.both_databases
def test_a_forks_tests_are_never_numbered_counted_or_judged(bot, github, repo, fork):
    push(github, repo, job(test_slice=PASS))
    for _ in range(3):
        fork.push()
        push(github, repo, job(test_slice=RETRIED, test_made_up=FAIL, test_too=PASS), pull_request=fork)
        assert bot.sync()["suspects"] == []
    assert "test_made_up" in said(fork)
    with bot.warden() as warden:
        ours, now = warden.stored("acme/widgets"), github.now()
        evidence = ours.store.evidence(ours.policy, [], since=now - ours.policy.reach, now=now)
        assert {name for _, name in ours.store.tests()} == {"test_sound", "test_slice"}
    assert (evidence.test_count, len(evidence.timeline.jobs)) == (2, 1)


def test_a_forks_unread_and_unfinished_runs_hold_back_no_blip(bot, github, repo, fork):
    unreadable = push(github, repo, job(), pull_request=fork)
    running = push(github, repo, job(), pull_request=fork, workflow="Slow")
    github.fail(faults.server_error(), path=f"/runs/{unreadable.id}/", times=None)
    bot.sync()
    running.rerun([job()], status="in_progress")
    for outcome in (PASS, FAIL, PASS):
        push(github, repo, job(test_slice=outcome))
    assert bot.sync()["suspects"][0]["evidence"][0]["proof"] == "blip"


def test_evidence_is_read_first_and_of_a_fork_only_its_latest_commit(bot, github, repo, fork):
    trunk = push(github, repo, job())
    push(github, repo, job(), pull_request=fork)
    fork.push()
    latest = push(github, repo, job(), pull_request=fork)
    bot.sync()
    read = [int(it.path.split("/")[-2]) for it in github.requests if it.path.endswith("/jobs")]
    assert read == [trunk.id, latest.id]


@pytest.mark.parametrize("checking", ["true", "false"])
def test_a_run_that_the_rate_limit_put_off_is_read_however_old_it_is(gating, github, repo, fork, checking):
    gating.policy(f"pull_requests.check = {checking}")
    gating.sync()
    push(github, repo, job(test_slice=FAIL), pull_request=fork)
    github.advance(timedelta(days=2))
    github.rate_limit = 90
    assert gating.sync()["unread_runs"] == 1
    github.advance(timedelta(hours=1))
    gating.sync()
    assert "test_slice" in said(fork)


def test_a_report_with_more_failures_than_are_kept_explains_nothing(gating, github, repo, fork, monkeypatch):
    monkeypatch.setattr(excerpts, "MAX_FAILURES", 2)
    repo.open_issue(TITLE)
    tests = {"test_slice[1]": FAIL, "test_slice[2]": FAIL, "test_mine": FAIL}
    push(github, repo, job(tests=tests), pull_request=fork)
    gating.sync()
    assert check(repo, fork.sha).conclusion == "failure"
    assert "cut or lost" in said(fork)


def test_names_and_failure_texts_stay_text(bot, github, repo, fork):
    jobs = [job(HOSTILE, {(SUITE, HOSTILE): FAIL}, message=HOSTILE), SandboxJob(f"x\n# {HOSTILE}", "failure")]
    run = push(github, repo, *jobs, pull_request=fork, workflow="<b>@octocat")
    bot.sync()
    *blocks, tag = MarkdownIt().parse(said(fork))
    tokens = [token for block in blocks for token in (block, *(block.children or ()))]
    assert tag.content == "<!-- flakewarden:pull-request -->"
    assert not [token for token in tokens if token.type.startswith(("html", "image"))]
    assert not [token for token in tokens if token.type == "text" and "octocat" in token.content]
    assert {it.attrs["href"] for it in tokens if it.type == "link_open"} == {it.html_url for it in run.jobs}
    assert said(fork).count("<img src=x>") == 4
    assert "ghp_" not in said(fork)
