"""What keeps a due test on, and how a new disable starts."""

from datetime import timedelta

import pytest

from tests.ci import LINUX, PASS, RERUN_LINUX, RETRIED, WINDOWS, flake, job, push


def flaky_in_own_suites(github, repo, count, *, among=200):
    tests = {(f"suite_{number}", "test_it"): RETRIED if number < count else PASS for number in range(among)}
    for _ in range(3):
        push(github, repo, job(tests=tests))


def test_the_daily_cap_takes_the_worst_first_and_outlives_the_database(bot, github, repo):
    bot.policy("disable.max_issues_per_day = 2")
    flaky_in_own_suites(github, repo, 3)
    flake(github, repo, times=1, test=("suite_2", "test_it"))
    (withheld,) = bot.sync()["withheld"]
    assert [issue.title[-8:-1] for issue in repo.issues.values()] == ["suite_2", "suite_0"]
    assert "the limit is 2 issues a day" in withheld["reason"]

    bot.lose_database()
    bot.sync()
    assert len(repo.issues) == 2
    github.advance(timedelta(days=1))
    bot.sync()
    assert len(repo.issues) == 3


@pytest.mark.parametrize(("among", "allowed"), [(200, 20), (460, 23)])
def test_at_most_a_share_of_the_tests_are_disabled_but_twenty_always_may_be(
    bot, github, repo, among, allowed
):
    bot.policy("disable.max_issues_per_day = 100")
    flaky_in_own_suites(github, repo, 25, among=among)
    summary = bot.sync("--dry-run")
    assert (len(summary["actions"]), len(summary["withheld"])) == (allowed, 25 - allowed)


@pytest.mark.parametrize("pattern", ["*SLICE*", "tests.test_views.*", "test_slice[1]"])
def test_a_protected_test_is_reported_and_never_disabled(bot, github, repo, pattern):
    bot.policy(f'disable.never = ["{pattern}"]')
    flake(github, repo, test="test_slice[1]")
    assert "disable.never" in bot.sync()["withheld"][0]["reason"]
    assert not repo.issues


@pytest.mark.parametrize(
    ("policy", "flaky_in", "action"),
    [
        ("", LINUX, "mute"),
        ("", WINDOWS, "mute"),
        ('disable.action = "mute"', LINUX, "mute"),
        ('disable.action = "skip"', WINDOWS, "skip"),
        ("recover.probation = false", WINDOWS, "mute"),
    ],
)
def test_a_flaky_test_is_muted_unless_the_policy_says_to_skip(bot, github, repo, policy, flaky_in, action):
    bot.policy(policy)
    push(github, repo, job(RERUN_LINUX))
    flake(github, repo, flaky_in)
    bot.sync()
    assert bot.disabled()["test_slice"][0] == action


def test_a_group_is_muted_only_when_all_of_its_members_are_ready(bot, github, repo):
    bot.policy("recover = { min_passes = 2, min_jobs = 1 }")
    repo.open_issue(
        "DISABLED MULTIPLE x", "disable the following tests:\n```\na (s): linux\nb (s): linux\n```"
    )
    push(github, repo, job(RERUN_LINUX, {("s", "a"): "PP", ("s", "b"): "PF"}))
    bot.sync()
    assert {action for action, _ in bot.disabled().values()} == {"skip"}
    push(github, repo, job(RERUN_LINUX, {("s", "b"): "PP"}))
    bot.sync()
    assert {action for action, _ in bot.disabled().values()} == {"mute"}


def test_a_repositorys_own_policy_overrides_key_by_key(bot, github, repo):
    bot.policy('disable = { min_flakes = 9, action = "skip" }')
    repo.put_file(".github/flakewarden.toml", "disable.min_flakes = 1\ngithub.write_interval = 60")
    flake(github, repo, times=1)
    bot.sync()
    assert bot.disabled() == {"test_slice": ("skip", ["linux"])}


def test_while_its_own_policy_is_wrong_a_repository_keeps_its_list_and_changes_no_issue(bot, github, repo):
    repo.put_file(".github/flakewarden.toml", 'platforms = [{ name = "gpu" }]')
    repo.open_issue("DISABLED test_x (s)", "Platforms: gpu")
    bot.sync()
    repo.put_file(".github/flakewarden.toml", 'disable.nevr = ["*"]')
    flake(github, repo)
    assert "Did you mean never?" in bot.sync(status=2)["errors"][0]
    assert bot.disabled() == {"test_x": ("skip", ["gpu"])}
