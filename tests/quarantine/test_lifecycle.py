"""From the first flake to the close, and back."""

from datetime import timedelta

import pytest

from tests.ci import FAIL, LINUX, PASS, RERUN_LINUX, RETRIED, SKIP, TITLE, WINDOWS, flake, job, push, rerun

DAY = timedelta(days=1)


def nightly(github, repo, attempts=PASS * 50):
    github.advance(DAY)
    push(github, repo, job(RERUN_LINUX, test_slice=attempts), event="schedule")


@pytest.mark.both_databases
def test_a_flaky_test_is_skipped_then_muted_then_let_back_in(bot, github, repo):
    bot.policy('disable.action = "skip"\nrecover.min_streak = 5')
    nightly(github, repo, SKIP)
    for outcome in (PASS, FAIL, PASS, RETRIED):
        push(github, repo, job(test_slice=outcome), job(WINDOWS, test_slice=PASS))
    assert bot.sync()["suspects"][0]["reason"] == "2 of 3 flakes in the last 14 days."
    assert not repo.issues

    rerun(github, push(github, repo, job(test_slice=FAIL)), job(test_slice=PASS))
    bot.sync()
    issue = repo.issues[1]
    assert (issue.title, issue.labels) == (TITLE, ["flaky-test", "skipped"])
    assert issue.body.startswith("Platforms: linux\n")
    assert "AssertionError: 1 != 2" in issue.body
    assert bot.disabled() == {"test_slice": ("skip", ["linux"])}

    nightly(github, repo)
    bot.sync()
    for attempts in (PASS * 49 + FAIL, PASS * 50, PASS * 50):
        nightly(github, repo, attempts)
    bot.sync()
    assert "100 of 150 passes on linux" in issue.body
    nightly(github, repo)
    bot.sync()
    assert issue.labels == ["flaky-test", "muted"]
    assert bot.disabled() == {"test_slice": ("mute", ["linux"])}

    for _ in range(4):
        push(github, repo, job(test_slice=PASS))
    bot.sync()
    assert issue.state == "open"
    push(github, repo, job(test_slice=PASS))
    bot.sync()
    assert (issue.state, issue.state_reason) == ("closed", "completed")
    assert [comment.body.split(":")[0] for comment in issue.comments] == ["**Muted", "**Enabled"]
    assert bot.disabled() == {}


def test_a_trunk_flake_on_another_platform_widens_the_issue(bot, github, repo):
    flake(github, repo)
    bot.sync()
    flake(github, repo, WINDOWS, times=1, branch="topic")
    bot.sync()
    assert bot.disabled() == {"test_slice": ("mute", ["linux"])}

    flake(github, repo, WINDOWS, times=1)
    bot.sync()
    assert repo.issues[1].body.startswith("Platforms: linux, windows\n")
    assert len(repo.issues[1].comments) == 1


def test_a_broken_test_is_reported_and_left_on(bot, github, repo):
    flake(github, repo)
    for _ in range(3):
        push(github, repo, job(test_slice=FAIL))
    assert [test["name"] for test in bot.sync()["broken"]] == ["test_slice"]
    assert not repo.issues


def test_a_dry_run_sends_no_write(bot, github, repo):
    flake(github, repo)
    assert "Would open an issue (muted): test_slice" in bot("sync", "--dry-run").out
    assert not github.writes


def test_an_unfinished_pull_request_opens_no_issue_however_much_it_flakes(bot, github, repo):
    tests = {f"test_{number}": RETRIED if number < 60 else PASS for number in range(300)}
    for _ in range(5):
        push(github, repo, job(tests=tests), branch="rewrite", event="pull_request")
    assert len(bot.sync()["suspects"]) == 60
    assert not repo.issues


def test_three_passes_are_not_recovery(bot, github, repo):
    issue = repo.open_issue(TITLE, "Platforms: linux")
    bot.sync()
    for _ in range(3):
        nightly(github, repo, PASS)
    bot.sync()
    assert "3 of 150 passes" in issue.body
    assert bot.disabled() == {"test_slice": ("skip", ["linux"])}


def test_a_month_of_skips_is_not_recovery_and_the_issue_says_so_once(bot, github, repo):
    bot.policy('issues.remind_after = "0d"')
    issue = repo.open_issue(TITLE, "Platforms: linux", at=github.now() - 2 * DAY)
    for _ in range(5):
        bot.sync()
        github.advance(7 * DAY)
        push(github, repo, job(test_slice=SKIP))
    assert bot.disabled() == {"test_slice": ("skip", ["linux"])}
    assert ["Nothing runs it on linux" in comment.body for comment in issue.comments] == [True]
    assert "Nothing runs it on linux" in issue.body


def test_failures_from_before_a_fix_reopen_nothing(bot, github, repo):
    flake(github, repo)
    bot.sync()
    old = [push(github, repo, job(test_slice=FAIL)), *flake(github, repo)]
    repo.issues[1].close()
    for run in old:
        rerun(github, run, job(test_slice=RETRIED))
    flake(github, repo, branch="stale-branch")
    bot.sync()
    assert [issue.state for issue in repo.issues.values()] == ["closed"]


@pytest.mark.both_databases
def test_a_test_that_is_due_again_reopens_its_issue(bot, github, repo):
    flake(github, repo)
    bot.sync()
    repo.issues[1].close()
    github.advance(DAY)
    flake(github, repo, WINDOWS)
    bot.sync()
    assert [issue.state for issue in repo.issues.values()] == ["open"]
    assert bot.disabled() == {"test_slice": ("mute", ["windows"])}


def test_a_locked_issue_gets_a_linked_successor(bot, github, repo):
    flake(github, repo)
    bot.sync()
    repo.issues[1].close()
    repo.issues[1].lock()
    flake(github, repo)
    bot.sync()
    assert [(issue.title, issue.state) for issue in repo.issues.values()] == [
        (TITLE, "closed"),
        (TITLE, "open"),
    ]
    assert "follows #1" in repo.issues[2].body


def test_a_flake_on_one_python_leaves_the_others_running(bot, github, repo):
    bot.policy('platforms = [{ name = "py3.9", match = "3\\\\.9" }, { name = "py3.12", match = "3\\\\.12" }]')
    for _ in range(3):
        push(
            github,
            repo,
            job("test (ubuntu, 3.9)", test_slice=RETRIED),
            job("test (ubuntu, 3.12)", test_slice=PASS),
        )
    bot.sync()
    assert bot.disabled() == {"test_slice": ("mute", ["py3.9"])}


def test_a_group_shares_one_issue_and_its_members_leave_one_by_one(bot, github, repo):
    bot.policy('recover = { min_streak = 2, quiet = "1m" }')
    names = [f"test_{number}" for number in range(5)]
    for _ in range(3):
        push(github, repo, job(tests=dict.fromkeys(names, RETRIED)))
    bot.sync()
    (issue,) = repo.issues.values()
    assert issue.title.startswith("DISABLED MULTIPLE ")
    assert issue.body.startswith(
        "disable the following tests:\n```\ntest_0 (tests.test_views.TestViews): linux\n"
    )

    for _ in range(2):
        push(github, repo, job(tests=dict.fromkeys(names, PASS) | {"test_3": RETRIED}))
    bot.sync()
    assert list(bot.disabled()) == ["test_3"]
    for _ in range(2):
        push(github, repo, job(test_3=PASS))
    bot.sync()
    assert issue.state == "closed"

    flake(github, repo, test="test_1")
    bot.sync()
    assert (len(repo.issues), list(bot.disabled())) == (1, ["test_1"])


def test_a_lost_database_loses_neither_the_list_nor_the_progress(bot, github, repo):
    repo.open_issue(TITLE, "Platforms: linux")
    for _ in range(2):
        nightly(github, repo)
        bot.sync()
    github.advance(20 * DAY)  # those runs are now out of reach
    bot.lose_database()
    assert bot.disabled() == {"test_slice": ("skip", ["linux"])}
    nightly(github, repo)
    bot.sync()
    assert bot.disabled() == {"test_slice": ("mute", ["linux"])}


def test_a_lost_database_does_not_undo_a_close(bot, github, repo):
    flake(github, repo)
    bot.sync()
    repo.issues[1].close()
    bot.lose_database()
    bot.sync()
    assert [issue.state for issue in repo.issues.values()] == ["closed"]


def test_progress_is_written_at_most_daily(bot, github, repo):
    flake(github, repo)
    bot.sync()
    github.requests.clear()
    for _ in range(3):
        push(github, repo, job(LINUX, test_slice=PASS))
        bot.sync()
    assert not github.writes
    github.advance(DAY)
    bot.sync()
    assert [write.method for write in github.writes] == ["PATCH"]
    assert "3 of 30 passes in a row" in repo.issues[1].body
