"""Parameter ids that are new in every run, and the names that they leave behind."""

from datetime import timedelta

import pytest

from flakewarden.db import catalog, dead_names
from flakewarden.model.identity import TestId
from flakewarden.sync import sync
from tests.ci import PASS, RETRIED, SUITE, flake, job, push
from tests.service.running import dump

REPOSITORY = "acme/widgets"


def names(database_url):
    return {row.name: row.number for row in dump(database_url)["tests"]}


def evidence(warden, *listed):
    repo = warden.stored(REPOSITORY)
    since, tests = repo.clock() - repo.policy.reach, [TestId(SUITE, name) for name in listed]
    return repo.store.evidence(repo.policy, tests, since=since, now=repo.clock())


def new_ids(run, count=3, stem="test_order"):
    return {f"{stem}[{run}-{number}]": PASS for number in range(count)}


def leave_dead_names(github, repo, warden):
    """`warden` has stored them, and so remembers their numbers."""
    push(github, repo, job(test_gone=PASS, test_back=PASS))
    sync(warden, REPOSITORY)
    github.advance(timedelta(days=200))


@pytest.mark.both_databases
def test_a_pruned_number_is_never_used_again_even_by_a_process_that_knew_it(bot, github, repo, database_url):
    with bot.warden() as warden:
        leave_dead_names(github, repo, warden)
        used = names(database_url)
        assert "would delete 1 run from" in (told := bot("db", "prune", "--dry-run").out)
        assert "3 test names" in told
        assert bot("db", "prune", "--json").json["repositories"][0]["names"] == 3
        assert names(database_url) == {}

        push(github, repo, job(test_back=PASS))
        assert not sync(warden, REPOSITORY).errors
        assert min(names(database_url).values()) > max(used.values())
        assert len(evidence(warden, "test_back").histories[TestId(SUITE, "test_back")].passed) == 1


@pytest.mark.both_databases
def test_a_name_that_comes_back_while_pruning_looks_for_it_stays(
    bot, github, repo, database_url, monkeypatch
):
    count_all = dead_names._all

    def sync_meanwhile(connection, repository_id):
        found = count_all(connection, repository_id)
        push(github, repo, job(test_back=PASS))
        assert not sync(warden, REPOSITORY).errors
        return found

    with bot.warden() as warden:
        leave_dead_names(github, repo, warden)
        monkeypatch.setattr(dead_names, "_all", sync_meanwhile)
        bot("db", "prune")
    assert set(names(database_url)) == {"test_sound", "test_back"}


def test_dead_names_do_not_count_as_tests_and_an_idle_sync_does_not_load_them(bot, github, repo, monkeypatch):
    for run in range(6):
        push(github, repo, job(tests=new_ids(run, 100), test_slice=RETRIED))
    bot.sync()
    loaded, streamed = [], catalog._streamed

    def counting(connection, query):
        loaded.extend(rows := list(streamed(connection, query)))
        return rows

    monkeypatch.setattr(catalog, "_streamed", counting)
    bot.sync()
    assert 0 < len(loaded) < 20
    with bot.warden() as warden:
        assert evidence(warden).test_count == 102


def test_shards_add_up_to_the_count_of_tests(bot, github, repo):
    for _ in range(2):
        push(github, repo, *(job(f"test (shard {shard})", new_ids(shard, 10)) for shard in range(3)))
        bot.sync()
        with bot.warden() as warden:
            assert evidence(warden).test_count == 31


def test_a_test_that_flakes_under_ever_new_ids_is_muted_by_its_name_and_recovers(bot, github, repo):
    bot.policy('recover = {min_streak = 5, quiet = "1m"}')
    for run in range(3):
        push(github, repo, job(tests=new_ids(run) | {f"test_order[{run}-0]": RETRIED}))
    bot.sync()
    assert [test["name"] for test in bot("export").json["tests"]] == ["test_order"]
    assert "muted" in bot("why", "test_order").out.lower()

    for run in range(3, 12):
        push(github, repo, job(tests=new_ids(run)))
    bot.sync()
    assert bot("export").json["tests"] == []


def test_lasting_ids_stay_tests_of_their_own(bot, github, repo):
    for run in range(3):
        push(github, repo, job(tests=new_ids("same") | {f"test_order[same-{run}]": RETRIED}))
    flake(github, repo, test="test_zip[gz]")
    bot.sync()
    assert [test["name"] for test in bot("export").json["tests"]] == ["test_zip[gz]"]


def test_pruning_goes_on_past_a_repository_that_fails(bot, github, repo, database_url):
    push(github, github.add_repository("acme/zippers"), job())
    bot.sync()
    bot.sync("--repo", "acme/zippers")
    with bot.warden() as warden:
        warden.stored(REPOSITORY).store.update(own_policy=b"no longer valid")
    github.advance(timedelta(days=200))

    ran = bot("db", "prune", status=1)

    assert "acme/widgets was not pruned" in ran.err
    assert "acme/zippers: deleted 1 run" in ran.out
