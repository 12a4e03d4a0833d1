"""One issue for a test whose parameters all flake. Only the database knows them all."""

from datetime import timedelta

from tests.ci import FAIL, PASS, RETRIED, job, push

FLAKY = {"test_zip[gz]": RETRIED, "test_zip[xz]": RETRIED}


def sync_after(bot, github, repo, tests, times=3):
    for _ in range(times):
        push(github, repo, job(tests=tests))
    bot.sync()
    return sorted(test["name"] for test in bot("export").json["tests"])


def test_a_test_that_flakes_under_every_parameter_has_one_issue_which_reopens(bot, github, repo):
    bot.policy('recover = {min_streak = 2, quiet = "1m"}')
    assert sync_after(bot, github, repo, FLAKY) == ["test_zip"]
    assert "Guarded" in bot("why", "test_zip[gz]").out
    github.advance(timedelta(minutes=5))
    assert sync_after(bot, github, repo, dict.fromkeys(FLAKY, PASS)) == []
    assert sync_after(bot, github, repo, FLAKY) == ["test_zip"]
    assert len(repo.issues) == 1


def test_parameters_that_are_sound_broken_or_protected_stay_on(bot, github, repo):
    bot.policy('disable = {never = ["test_kept[bz]"]}')
    third = {"test_broken": FAIL, "test_kept": RETRIED, "test_sound_once": PASS}
    flaky = [f"{name}[{kind}]" for name in third for kind in ("gz", "xz")]
    tests = dict.fromkeys(flaky, RETRIED) | {f"{name}[bz]": result for name, result in third.items()}
    assert sync_after(bot, github, repo, tests) == flaky
