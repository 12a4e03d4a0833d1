"""What the service does about each of GitHub's events, and when things go wrong."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import timedelta

import pytest
from apscheduler.triggers.interval import IntervalTrigger

from flakewarden.sandbox import faults, webhooks
from flakewarden.service import reading
from flakewarden.service.daemon import Service
from flakewarden.sync import sync
from tests.ci import FAIL, PASS, TITLE, WINDOWS, flake, job, push, rerun
from tests.collect.bugs import trip_a_bug_on
from tests.collect.logs import flake_in_logs, passing
from tests.service.running import READER, eventually, in_threads


def test_artifacts_are_fetched_before_a_re_run_erases_them(bot, github, repo, installation):
    with in_threads(bot) as client:
        github.fail(faults.stale_page(timedelta(days=1)), path="/actions/runs$", times=None)
        run = push(github, repo, job(test_slice=FAIL))
        late = webhooks.workflow_run(installation, run)
        client.deliver(late)
        eventually(lambda: client.metric('results_total{repository="acme/widgets"}'))

        rerun(github, run, job(test_slice=PASS))
        client.deliver(webhooks.workflow_run(installation, run))
        client.deliver(late)
        client.settle()
    assert bot.why("test_slice")["flakes"] == 1


def test_a_forks_failing_run_gets_its_comment_and_is_no_evidence(bot, github, repo, installation):
    with in_threads(bot) as client:
        pull = repo.open_pull_request("Tidy the views", fork=True)
        run = push(github, repo, job(test_slice=FAIL), pull_request=pull)
        client.deliver(webhooks.workflow_run(installation, run))
        client.settle()
        assert ["test_slice" in comment.body for comment in pull.comments] == [True]
        assert client.deliver(webhooks.pull_request(installation, pull, "edited"))
    assert "No stored report" in bot("why", "test_slice", status=1).err


def test_a_burst_of_events_is_answered_at_once_and_merges(bot, github, repo, installation):
    with in_threads(bot) as client:
        issues = [repo.open_issue(f"DISABLED test_{number} (suite)") for number in range(10)]
        entered, release = threading.Event(), threading.Event()
        github.fail(faults.before(lambda: (entered.set(), release.wait(60))), path="/issues$")
        client.deliver(webhooks.issues(installation, issues[0]))
        assert entered.wait(60)
        for issue in issues:
            client.deliver(webhooks.issues(installation, issue))
        release.set()
        client.settle()
        assert client.metric('tasks_total{kind="reconcile",outcome="done"}') == 2
        assert len(client.disabled()) == 10


def test_a_sync_beside_the_service_downloads_nothing_again(bot, github, repo, installation):
    with in_threads(bot) as client, bot.warden() as warden, ThreadPoolExecutor() as beside:
        release = threading.Event()
        downloads = github.fail(faults.before(lambda: release.wait(60)), path="^/blobs/", times=None)
        client.deliver(webhooks.workflow_run(installation, push(github, repo, job(test_slice=FAIL))))
        eventually(lambda: downloads.hits)
        synced = beside.submit(sync, warden, repo.full_name)
        wait([synced], timeout=1)
        release.set()
        assert (synced.result().errors, downloads.hits) == ([], 1)


def test_a_change_to_an_issue_does_not_wait_for_downloads(bot, github, repo, installation):
    with in_threads(bot) as client:
        release = threading.Event()
        stuck = github.fail(faults.before(lambda: release.wait(60)), path="^/blobs/", times=None)
        for run in flake(github, repo, times=6, test="test_other"):
            client.deliver(webhooks.workflow_run(installation, run))
        eventually(lambda: stuck.hits >= 3)

        client.deliver(webhooks.issues(installation, repo.open_issue(TITLE)))
        eventually(lambda: client.disabled() == ["test_slice"])
        assert not any(download.status for download in github.downloads)
        release.set()


def test_events_that_are_none_of_ours_schedule_nothing(bot, github, repo, installation):
    bot.set(GITHUB_REPOSITORY="acme/widgets")
    other = github.add_repository("acme/gears")
    installation.app.install(other)
    with in_threads(bot) as client:
        bug = repo.open_issue("A bug")
        events = [
            webhooks.ping(installation.app),
            webhooks.issues(installation, bug),
            webhooks.issues(installation, other.open_issue(TITLE)),
            webhooks.workflow_run(installation, push(github, repo, job(), event="issue_comment")),
        ]
        assert not any(map(client.deliver, events))
        assert client.deliver(
            webhooks.issues(installation, bug, "edited", changes={"title": {"from": TITLE}})
        )


def test_a_list_comes_with_an_install_and_goes_with_a_removal(bot, github, repo, installation):
    repo.open_issue(TITLE)
    other = github.add_repository("zeta/tools")
    other.open_issue(TITLE)
    with in_threads(bot) as client:
        added = installation.app.install(other)
        installation.remove(repo)
        client.deliver(webhooks.installation(added))
        client.deliver(webhooks.installation_repositories(installation, removed=[repo]))
        client.settle()
        assert (client.disabled("zeta/tools"), client.disabled()) == (["test_slice"], None)

        installation.app.install(repo)
        client.deliver(webhooks.installation_repositories(installation, added=[repo]))
        eventually(lambda: client.disabled() == ["test_slice"])


def test_a_wrong_policy_file_is_reported_and_stops_no_other_repository(
    bot, github, repo, installation, caplog
):
    repo.put_file(".github/flakewarden.toml", "disable.min_flake = 1")
    other = github.add_repository("acme/gears")
    other.put_file(".github/flakewarden.toml", "disable.min_flakes = 1")
    installation.app.install(other)
    flake(github, other, times=1)
    with in_threads(bot) as client:
        assert client.disabled("acme/gears") == ["test_slice"]
    assert "in acme/widgets: unknown key disable.min_flake" in caplog.text


def test_a_repository_that_is_named_by_its_old_name_is_synced_with_a_warning(bot, github, repo, caplog):
    flake(github, repo)
    repo.rename("acme/gadgets")
    with in_threads(bot) as client:
        assert len(repo.issues) == 1
        assert client.get("/repos/acme/gadgets").is_success
    assert caplog.text.count("It is no longer called acme/widgets") == 1


def test_events_follow_a_rename_and_not_a_new_holder_of_the_old_name(bot, github, repo, installation):
    bot.sync()
    repo.rename("acme/gadgets")
    bot.set(GITHUB_REPOSITORY="acme/widgets")
    with in_threads(bot) as client:
        assert client.deliver(webhooks.issues(installation, repo.open_issue(TITLE)))

    bot.set(GITHUB_REPOSITORY="acme/gadgets")
    newcomer = github.add_repository("acme/widgets")
    with in_threads(bot) as client:
        assert not client.deliver(webhooks.workflow_run(installation, push(github, newcomer, job())))


def test_the_schedule_catches_up_after_an_outage(bot, github, repo, installation, monkeypatch):
    monkeypatch.setattr("flakewarden.service.daemon.Crontab", lambda _: IntervalTrigger(seconds=0.3))
    flake(github, repo)
    github.fail(faults.server_error(), times=None)
    with in_threads(bot, settled=False) as client:
        eventually(lambda: client.metric('tasks_total{kind="sync_all",outcome="failed"}'))
        github.faults.clear()
        eventually(lambda: client.disabled() == ["test_slice"])


def test_peoples_issues_are_published_while_runs_cannot_be_listed(bot, github, repo):
    bot.policy('schedule = "0 0 29 2 *"\npublish.branch = "data"')
    repo.open_issue(TITLE)
    github.fail(faults.server_error(), path="/actions/runs$", times=None)
    with in_threads(bot) as client:
        assert client.metric('last_sync_timestamp_seconds{repository="acme/widgets"}') is None
    assert b"test_slice" in repo.file("disabled.json", "data")


def test_a_backlog_is_read_whole_before_anything_is_decided(bot, github, repo, monkeypatch):
    monkeypatch.setattr(reading, "_SLICE_SECONDS", 0)
    flake(github, repo, times=9)
    flake(github, repo, WINDOWS, times=1)
    with in_threads(bot):
        assert repo.issues[1].body.startswith("Platforms: windows, linux")
    assert [write.path.rpartition("/")[2] for write in github.writes if "/issues" in write.path] == ["issues"]


def test_reading_leaves_requests_for_the_issues(bot, github, repo, caplog):
    flake(github, repo, times=20)
    github.rate_limit = github.quota.window().limit = 140
    with in_threads(bot):
        assert repo.issues[1].title == TITLE
    assert len(github.downloads) < 20
    assert "rate limit is nearly used up" in caplog.text


def test_a_run_that_trips_a_bug_blocks_no_other(bot, github, repo, monkeypatch, caplog):
    trip_a_bug_on(flake(github, repo, times=10)[-1], monkeypatch)
    with in_threads(bot):
        assert (len(github.downloads), len(repo.issues)) == (9, 1)
    assert "ZeroDivisionError" in caplog.text


def test_a_dry_run_writes_nothing_even_beside_a_real_worker(bot, github, repo, postgres_url, caplog):
    caplog.set_level("INFO", "flakewarden")
    bot.set(FLAKEWARDEN_DATABASE_URL=postgres_url)
    flake(github, repo)
    with bot.warden() as warden, Service(warden).working(), in_threads(bot, dry_run=True):
        assert "Would open an issue" in caplog.text
    assert not github.writes


def test_the_green_logs_that_a_recovery_waits_on_are_read(bot, github, repo, installation):
    bot.policy('recover.min_streak = 4\nrecover.quiet = "1m"')
    flake_in_logs(github, repo)
    with in_threads(bot) as client:
        client.settle()
        assert repo.issues[1].state == "open"
        github.advance(timedelta(minutes=5))
        for _ in range(4):
            client.deliver(webhooks.workflow_run(installation, push(github, repo, passing())))
        client.settle()
    assert repo.issues[1].state == "closed"


@pytest.mark.parametrize(
    ("method", "path", "cause"),
    [("GET", "/actions/runs$", "could not be listed"), ("POST", "/issues$", "An action failed")],
)
def test_a_failure_is_shown_until_a_whole_sync_goes_well(
    bot, github, repo, installation, method, path, cause
):
    bot.sync()
    flake(github, repo)
    github.fail(faults.server_error(), method=method, path=path, times=None)
    with in_threads(bot) as client:
        client.deliver(webhooks.issues(installation, repo.open_issue("DISABLED test_other (suite)")))
        client.settle()
        assert cause in client.get("/", headers=READER).text
        github.faults.clear()
        bot.sync()
        assert "sync failed" not in client.get("/", headers=READER).text
