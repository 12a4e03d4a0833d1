"""`db prune` and `db copy`."""

from datetime import timedelta

import pytest

from flakewarden.sandbox import faults
from tests.ci import PASS, TITLE, flake, job, push, rerun
from tests.service.running import dump, in_threads


def pruned(bot, *arguments):
    return bot("db", "prune", "--json", *arguments).json["repositories"][0]["runs"]


@pytest.mark.both_databases
def test_pruning_drops_old_runs_whole_and_the_names_that_only_they_had(bot, github, repo, database_url):
    flake(github, repo, times=2)
    bot.sync()
    github.advance(timedelta(days=91))
    recent = push(github, repo, job())
    bot.sync()
    before = dump(database_url)

    assert (pruned(bot, "--dry-run"), dump(database_url)) == (2, before)
    assert "acme/widgets: deleted 2 runs from before" in bot("db", "prune").out

    after = dump(database_url)
    assert {row.run_id for row in after["jobs"] + after["sources"]} == {recent.id}
    assert after["results"] == []
    assert after["tests"] == [row for row in before["tests"] if row.name == "test_sound"]


def test_pruning_spares_what_a_sync_would_read_again_and_a_late_re_run(bot, github, repo):
    bot.policy('storage.keep = "1d"')
    run = push(github, repo, job())
    push(github, repo, job())
    bot.sync()
    github.advance(timedelta(days=13))
    assert pruned(bot) == 0

    rerun(github, run, job())
    bot.sync()
    github.advance(timedelta(days=2))
    assert pruned(bot) == 1


@pytest.mark.parametrize("is_reachable", [True, False])
def test_a_fast_clock_prunes_nothing_that_is_needed(bot, github, repo, is_reachable):
    flake(github, repo, times=2)
    bot.sync()
    bot.clock = lambda: github.now() + timedelta(days=365)
    if not is_reachable:
        github.fail(faults.primary_rate_limit(), times=None)
    assert pruned(bot) == 0


def test_pruning_keeps_what_an_open_issue_counts_on(bot, github, repo):
    issue = repo.open_issue(TITLE, labels=["muted"])
    bot.sync()
    push(github, repo, job(test_slice=PASS))
    bot.sync("--dry-run")  # so the pass is stored, and not yet counted in the issue
    github.advance(timedelta(days=100))
    assert pruned(bot) == 0

    issue.close()
    bot.sync()
    assert pruned(bot) == 1


def test_the_service_prunes_by_itself(bot, github, repo, database_url):
    push(github, repo, job())
    bot.sync()
    github.advance(timedelta(days=91))
    with in_threads(bot):
        assert dump(database_url)["runs"] == []


def test_a_copy_is_whole_and_work_goes_on_in_it(bot, github, repo, database_url, postgres_url):
    flake(github, repo)
    repo.open_issue("DISABLED test_other (suite)")
    bot.sync()

    assert bot("db", "copy", postgres_url, "--json").json["rows"]["results"] == 3
    assert dump(postgres_url) == dump(database_url)
    assert "already in use" in bot("db", "copy", postgres_url, status=2).err

    bot.set(FLAKEWARDEN_DATABASE_URL=postgres_url)
    flake(github, repo, times=1)
    assert bot.sync()["read"]["runs"] == 1
    github.add_repository("acme/gears")
    bot.sync("--repo", "acme/gears")

    bot("db", "copy", "sqlite:///backup.db")
    assert dump("sqlite:///backup.db") == dump(postgres_url)


def test_a_copy_that_cannot_be_right_is_refused(bot, database_url):
    assert "is empty" in bot("db", "copy", "sqlite:///other.db", status=2).err
    bot.sync()
    assert "TARGET is not a URL" in bot("db", "copy", "other.db", status=2).err
    assert "already in use" in bot("db", "copy", database_url, status=2).err
