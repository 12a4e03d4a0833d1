"""One comment on a pull request: when it is written, and what it costs."""

from datetime import timedelta

import pytest

from flakewarden.pull_requests import messenger
from flakewarden.sandbox import SandboxJob, faults
from flakewarden.sandbox.state.apps import AMPLE_PERMISSIONS
from tests.ci import FAIL, LINUX, PASS, RETRIED, TITLE, WINDOWS, flake, job, push, rerun
from tests.pull_requests.build import (
    FLAKY,
    MUTED,
    NEW,
    TRUNK,
    TURNED_ON,
    UNSTABLE,
    muted_failure,
    said,
    sections,
)

DAY = timedelta(days=1)


def cost(bot, github):
    github.requests.clear()
    bot.sync()
    return len(github.requests)


def test_three_pushes_get_one_comment_that_is_edited(bot, github, repo, pull):
    for outcomes, words in [
        ({"test_one": FAIL}, "test_one"),
        ({"test_one": PASS, "test_two": FAIL}, "test_two"),
        ({"test_two": PASS}, "Nothing failed"),
    ]:
        sha = pull.push()
        push(github, repo, job(**outcomes), pull_request=pull)
        assert bot.sync()["pull_requests"][0]["pull_request"] == pull.number
        assert sha[:8] in said(pull)
        assert words in said(pull)
    assert [write.method for write in github.writes] == ["POST", "PATCH", "PATCH"]
    assert "test_two" not in said(pull)


def test_failures_are_sorted_with_the_new_ones_first(bot, github, repo, pull):
    flaky = repo.open_issue(TITLE)
    repo.open_issue(TITLE.replace("test_slice", "test_quiet"), labels=["muted"])
    unstable = repo.open_issue("UNSTABLE CI / docs")
    trunk = push(github, repo, job(WINDOWS, test_broken=FAIL))
    red = job(WINDOWS, test_mine=FAIL, test_broken=FAIL, test_slice=FAIL)
    push(github, repo, red, SandboxJob("docs", "failure"), muted_failure("test_quiet"), pull_request=pull)
    assert f"#{pull.number} at {pull.sha[:8]}: 1 new failure (comment)" in bot("sync").out

    found = sections(said(pull))
    assert list(found) == [NEW, MUTED, TRUNK, FLAKY, UNSTABLE]
    for heading, words in {
        NEW: ["test_mine", "AssertionError: 1 != 2"],
        MUTED: ["test_quiet"],
        TRUNK: ["test_broken", trunk.jobs[0].html_url],
        FLAKY: ["test_slice", flaky.html_url],
        UNSTABLE: ["CI / docs", unstable.html_url],
    }.items():
        assert all(word in found[heading] for word in words), found[heading]


def test_a_green_pull_request_gets_no_comment_and_costs_only_its_reports(bot, github, repo, pull):
    fork = repo.open_pull_request("From outside", fork=True)
    push(github, repo, job(LINUX))  # shows that the workflow writes reports
    bot.sync()
    idle = cost(bot, github)
    for each in (pull, fork):
        push(github, repo, job(LINUX), job(WINDOWS), pull_request=each)
        assert cost(bot, github) == idle + 2 + 2
        assert not each.comments


def test_a_retry_or_a_muted_test_that_is_broken_on_trunk_is_no_reason_to_comment(bot, github, repo, pull):
    repo.open_issue(TITLE, labels=["muted"])
    push(github, repo, muted_failure())
    push(github, repo, muted_failure(), job(WINDOWS, test_other=RETRIED), pull_request=pull)
    bot.sync()
    assert not pull.comments


def test_with_nothing_new_pull_requests_cost_nothing(gating, github, repo, pull):
    gating.sync()
    idle = cost(gating, github)
    push(github, repo, job(test_slice=FAIL), pull_request=pull)
    push(github, repo, job(test_slice=FAIL), branch="no-pull-request")
    push(github, repo, job(test_slice=FAIL), branch="main", fork=True, event="pull_request")
    gating.sync()
    assert said(pull)
    assert cost(gating, github) == idle
    assert not github.writes


def test_a_first_sync_leaves_old_pull_requests_alone_and_a_pause_loses_none(bot, github, repo, pull):
    fork = repo.open_pull_request("From outside", fork=True)
    for each in (pull, fork):
        push(github, repo, job(test_slice=FAIL), pull_request=each)
    github.advance(2 * DAY)
    assert bot.sync()["read"]["runs"] == 1
    assert not github.writes

    fork.push()
    push(github, repo, job(test_slice=FAIL), pull_request=fork)
    github.advance(3 * DAY)
    bot.sync()
    assert (len(pull.comments), len(fork.comments)) == (0, 1)


def test_comments_can_be_turned_off_and_a_dry_run_writes_none(bot, github, repo, pull):
    push(github, repo, job(test_slice=FAIL), pull_request=pull)
    bot.sync("--dry-run")
    bot.policy("pull_requests.comment = false")
    push(github, repo, job(test_slice=FAIL), pull_request=repo.open_pull_request("Other", fork=True))
    assert bot.sync()["read"]["runs"] == 0
    assert not github.writes


def test_closed_and_locked_pull_requests_and_old_commits_get_no_comment(bot, github, repo):
    closed, locked, moved_on = pulls = [repo.open_pull_request("Change") for _ in range(3)]
    for pull in pulls:
        push(github, repo, job(test_slice=FAIL), pull_request=pull)
    closed.close()
    locked.locked = True
    moved_on.push()
    assert bot.sync()["warnings"] == []
    assert not github.writes


def test_a_rerun_of_an_old_commit_does_not_speak_for_the_new_one(bot, github, repo, pull):
    old = push(github, repo, job(test_old=FAIL), pull_request=pull)
    pull.push()
    push(github, repo, job(test_new=FAIL), pull_request=pull)
    bot.sync()
    before = said(pull)
    rerun(github, old, job(test_old=PASS))
    bot.sync()
    assert said(pull) == before


def test_a_pull_request_opened_days_after_its_branch_failed_gets_its_comment(bot, github, repo):
    run = push(github, repo, job(test_slice=FAIL), branch="topic")
    bot.sync()
    github.advance(3 * DAY)
    bot.sync()
    pull = repo.open_pull_request("Speed up slicing", branch="topic")
    pull.commits.append(run.sha)
    bot.sync()
    assert "test_slice" in said(pull)


@pytest.mark.parametrize("landed", [False, True])
def test_an_unclear_answer_leaves_one_comment(bot, github, repo, pull, landed):
    push(github, repo, job(test_slice=FAIL), pull_request=pull)
    github.fail(faults.server_error(landed=landed), method="POST", path="/comments$")
    assert "A pull request got no comment" in bot.sync(status=1)["errors"][0]
    assert bot.sync()["errors"] == []
    assert "test_slice" in said(pull)


def test_after_a_lost_database_the_same_comment_is_brought_up_to_date(bot, github, repo, pull):
    repo.open_issue(TITLE.replace("test_slice", "test_quiet"), labels=["muted"])
    muted = repo.open_pull_request("Only a muted test fails")
    push(github, repo, job(test_slice=FAIL), pull_request=pull)
    push(github, repo, muted_failure("test_quiet"), pull_request=muted)
    bot.sync()
    for each in (pull, muted):
        each.push()
        push(github, repo, job(test_slice=PASS), pull_request=each)
    bot.lose_database()
    bot.sync()
    assert all("Nothing failed" in said(each) for each in (pull, muted))


def test_a_strangers_copy_of_the_comment_is_left_alone(bot, github, repo, pull):
    copy = pull.comment("All is well. <!-- flakewarden:pull-request -->", "contributor")
    push(github, repo, job(test_slice=FAIL), pull_request=pull)
    bot.sync()
    assert copy.body.startswith("All is well.")
    assert "test_slice" in pull.comments[1].body


@pytest.mark.parametrize("trouble", ["permission", "rate limit"])
def test_trouble_with_pull_requests_is_one_message_and_stops_neither_issues_nor_the_list(
    bot, github, repo, trouble
):
    bot.policy('publish.branch = "data"')
    flake(github, repo)
    for _ in range(2):
        push(github, repo, job(test_other=FAIL), pull_request=repo.open_pull_request("Change"))
    if trouble == "permission":
        permissions = {**AMPLE_PERMISSIONS, "pull_requests": "read"}
        bot.set(GITHUB_TOKEN=github.actions_token(repo, permissions=permissions))
    else:
        github.fail(faults.secondary_rate_limit(), method="POST", path="/comments$")
    summary = bot.sync(status=1 if trouble == "permission" else 0)
    (message,) = summary["errors"] + summary["warnings"]
    assert ("pull-requests: write" if trouble == "permission" else "rate limit") in message
    assert (len(repo.issues), summary["published"]) == (1, True)


def test_a_flood_of_pull_requests_is_spread_over_syncs_even_after_a_pause(bot, github, repo, monkeypatch):
    bot.sync()
    monkeypatch.setattr(messenger, "MOST_A_SYNC", 3)
    for _ in range(5):
        repo.add_run([SandboxJob("lint", "failure")], pull_request=repo.open_pull_request("Change"))
    github.advance(3 * DAY)
    assert [len(bot.sync()["pull_requests"]) for _ in range(2)] == [3, 2]


@pytest.mark.parametrize("fork", [False, True])
def test_the_tests_that_a_pull_request_turns_on_get_their_result(bot, github, repo, fork):
    names = ("test_mended", "test_slice", "test_absent")
    issues = [repo.open_issue(TITLE.replace("test_slice", name), "Platforms: linux") for name in names]
    push(github, repo, job(tests={"test_mended[gz]": "S"}))
    pull = repo.open_pull_request("Mend", ", ".join(f"fixes #{it.number}" for it in issues), fork=fork)
    linux = job(LINUX, {"test_mended[gz]": PASS, "test_slice": FAIL})
    push(github, repo, linux, job(WINDOWS, test_absent=PASS), pull_request=pull)
    bot.sync()
    found = sections(said(pull))
    assert list(found) == [NEW, TURNED_ON]
    assert [row.rpartition("): ")[2] for row in found[TURNED_ON].splitlines()] == [
        "**failed** in 1 of 1 job",
        "passed in 1 job. Its rate of failure there is not known, so that proves little.",
        "**nothing was proved**. Where it is disabled, it was skipped or is not known to have run.",
    ]


def test_500_long_failures_fit_in_one_comment_and_one_check(gating, github, repo):
    pull = repo.open_pull_request("Break everything", fork=True)
    tests = {f"test_{number}_{'語' * 100}": FAIL for number in range(500)}
    push(github, repo, job(tests=tests, message="🐛" * 300), SandboxJob("lint", "failure"), pull_request=pull)
    summary = gating.sync()
    assert (summary["read"]["results"], summary["warnings"]) == (501, [])
    assert said(pull).startswith("**501 new failures**")
    assert "CI / lint" in said(pull)
    assert len(said(pull).encode()) < 65_536
    assert repo.check_runs[0].conclusion == "failure"
