"""How far back a sync reads, and what it makes of the time that it never saw."""

from datetime import timedelta

import pytest

from tests.ci import FAIL, PASS, RETRIED, SUITE, flake, job, push

DAY = timedelta(days=1)


@pytest.mark.parametrize(("policy", "issues"), [("", 1), ('disable.window = "14d"', 0)])
def test_a_quiet_repository_is_read_further_back_unless_the_policy_sets_a_window(
    bot, github, repo, policy, issues
):
    bot.policy(policy)
    for _ in range(3):
        push(github, repo, job(test_slice=RETRIED))
        github.advance(25 * DAY)
    bot.sync()
    assert len(repo.issues) == issues


def test_flakes_that_github_has_forgotten_count_for_as_long_as_they_are_kept(bot, github, repo):
    bot.policy('storage.keep = "180d"')
    for _ in range(3):
        push(github, repo, job(test_slice=RETRIED))
        bot.sync()
        github.advance(60 * DAY)
        bot("db", "prune")
    assert len(repo.issues) == 1


def test_a_busy_repository_is_read_no_further_than_its_window(bot, github, repo):
    flake(github, repo)
    github.advance(15 * DAY)
    for _ in range(50):
        push(github, repo)
    assert (bot.sync()["suspects"], repo.issues) == ([], {})


@pytest.mark.parametrize(("days_off", "state"), [(30, "open"), (5, "closed")])
def test_a_streak_does_not_carry_across_runs_that_were_never_listed(bot, github, repo, days_off, state):
    bot.policy('disable.window = "14d"\nrecover.min_streak = 4')
    flake(github, repo)
    bot.sync()
    for days in (days_off, 0):
        for _ in range(2):
            push(github, repo, job(test_slice=PASS))
        bot.sync()
        github.advance(days * DAY)
    assert repo.issues[1].state == state


def test_why_sees_an_outage_and_a_failed_hook_as_a_sync_does(bot, github, repo):
    crowd = {f"test_{number}": RETRIED for number in range(10)}
    others = {f"test_sound_{number}": PASS for number in range(40)}
    for _ in range(2):
        push(github, repo, job(tests=crowd | others, message="ConnectionError: refused"))
        push(github, repo, job(tests={(SUITE, "initializationError"): FAIL, "test_slice": RETRIED}))
    bot.sync()
    assert "1 of 3 flakes" in bot("why", "test_0").out
    assert "only along with an error of its whole suite" in bot("why", "test_slice").out
