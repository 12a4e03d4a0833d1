"""Reports that are handed over land in the right repository, on the right branch."""

import re
from datetime import timedelta

import pytest

from tests.ci import FAIL, LINUX, PASS, RETRIED, TITLE, flake, junit


def ingest(bot, sha, *options, status=0):
    (bot.folder / "junit.xml").write_text(junit({"test_slice": RETRIED}))
    return bot("ingest", "junit.xml", "--job", LINUX, "--sha", sha, "--json", *options, status=status)


@pytest.mark.both_databases
def test_an_old_name_leads_to_the_repository_until_another_takes_it(bot, github, repo):
    flake(github, repo, times=2)
    bot.sync()
    repo.rename("acme/gadgets")
    bot.sync("--repo", "acme/gadgets")
    assert ingest(bot, "a").json["repository"] == "acme/gadgets"
    bot.sync("--repo", "acme/gadgets")
    assert len(repo.issues) == 1

    github.add_repository("acme/widgets")
    assert bot.sync()["suspects"] == []
    assert ingest(bot, "b").json["repository"] == "acme/widgets"


def test_a_repository_may_go_back_to_its_old_name(bot, repo):
    for name in ("acme/gears", "acme/gadgets", "acme/gears"):
        repo.rename(name)
        bot.sync()
        assert ingest(bot, "a").json["repository"] == name


@pytest.mark.both_databases
def test_with_no_branch_reports_from_before_the_first_sync_are_the_default_branchs(bot, github):
    other = github.add_repository("acme/other", default_branch="develop")
    bot.set(GITHUB_REPOSITORY="acme/other")
    ingest(bot, "a")
    ingest(bot, "b")
    for sha in "cd":
        ingest(bot, sha, "--branch", "main", "--job", "windows")
    bot.sync()
    assert other.issues[1].body.startswith("Platforms: linux\n")
    assert not ingest(bot, "a").json["stored"]


def test_an_upload_counts_once_though_a_sync_has_since_named_its_branch_the_default(bot, github):
    github.add_repository("acme/other", default_branch="develop")
    bot.set(GITHUB_REPOSITORY="acme/other")
    ingest(bot, "a", "--branch", "develop")
    bot.sync()
    assert not ingest(bot, "a", "--branch", "develop").json["stored"]


def test_a_trunk_of_patterns_alone_gives_no_default_branch(bot):
    bot.policy('jobs.trunk = ["release/*"]')
    assert "no default for the branch" in ingest(bot, "a", status=2).err
    bot.policy('jobs.trunk = ["ma*"]')
    assert ingest(bot, "a").json["stored"]


@pytest.mark.parametrize("by_option", [False, True])
def test_commits_are_in_the_order_in_which_their_runs_began(bot, github, by_option):
    """The second commit breaks the test for good, but the first one's pipeline ends after it."""
    for sha, outcome, began, ended in (("a", PASS, 9, 8), ("b", PASS, 7, 2), ("c", FAIL, 6, 5)):
        began, ended = ((github.now() - timedelta(hours=ago)).isoformat() for ago in (began, ended))
        report = junit({"test_slice": outcome})
        dated = report if by_option else re.sub("<testsuite(?!s)", f'<testsuite timestamp="{began}"', report)
        (bot.folder / "junit.xml").write_text(dated)
        options = ["--at", ended, *["--started-at", began] * by_option]
        bot("ingest", "junit.xml", "--job", LINUX, "--sha", sha, *options)
    assert "Not known to be flaky" in bot("why", "test_slice").out


def test_a_run_cannot_begin_after_its_job_ended(bot):
    assert "after the job's end" in ingest(bot, "a", "--started-at", "2999-01-01", status=2).err


@pytest.mark.parametrize("days_off", [4, -4])
def test_an_upload_from_a_wrong_clock_takes_its_true_place_among_the_results(bot, github, repo, days_off):
    bot.policy('recover = { min_streak = 1, quiet = "1m" }')
    issue = repo.open_issue(TITLE, labels=["muted"])
    bot.sync()
    # A fast clock would put the pass last, and a slow one the flake first.
    for outcome, error in ((PASS, max(days_off, 0)), (RETRIED, min(days_off, 0))):
        github.advance(timedelta(hours=1))
        bot.sync("--dry-run")
        bot.clock = lambda error=error: github.now() + timedelta(days=error)
        (bot.folder / "junit.xml").write_text(junit({"test_slice": outcome}))
        bot("ingest", "junit.xml", "--job", LINUX, "--sha", outcome)
    github.advance(timedelta(days=5))
    bot.sync()
    assert issue.state == "open"
    assert "0 of " in bot.why("test_slice")["reason"]
