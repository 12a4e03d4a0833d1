"""When requests run short: what comes first, who gets a turn, and what a gap means."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from benchmarks.speed.following import SMALL, follow
from flakewarden.sandbox import SandboxJob, faults, webhooks
from flakewarden.sync import sync, sync_in_turns
from tests.ci import FAIL, LINUX, PASS, RETRIED, TITLE, flake, job, junit, push, rerun
from tests.service.running import REPORTS, UPLOADER, in_threads

HOUR = timedelta(hours=1)
PUBLISHING = 'publish.branch = "data"\n'


def leave(github, remaining, *, of=1000):
    github.rate_limit, github.quota.window().limit = remaining, of


def matrix(size, **special):
    """Green jobs, and those in `special` by their names."""
    return [
        *(job(f"test (v{number})") for number in range(size)),
        *(job(name, it) for name, it in special.items()),
    ]


def published(repo):
    return [test["name"] for test in json.loads(repo.file("disabled.json", "data"))["tests"]]


def read_jobs(github, repo):
    ids = {int(request.path.split("/")[-2]) for request in github.requests if request.path.endswith("/zip")}
    return [artifact.job for run in repo.runs.values() for artifact in run.artifacts if artifact.id in ids]


def test_a_repository_with_more_jobs_than_requests_is_followed(database_url):
    found = follow(database_url, SMALL)
    assert found.red > 20 > found.red_unread == 0
    assert 0 < found.green_read < found.green / 4
    assert found.opened_after < found.closed_after
    assert (found.late_lists, found.failed_syncs) == (0, 0)


@pytest.mark.parametrize("status", [403, 502])
def test_if_runs_cannot_be_listed_the_list_is_still_published(bot, github, repo, status):
    bot.policy(PUBLISHING)
    bot.sync()
    repo.open_issue(TITLE)
    github.fail(faults.server_error(status), path="/actions/runs$", times=None)
    assert "Nothing was decided" in bot.sync(status=1)["errors"][0]
    assert published(repo) == ["test_slice"]


def test_the_last_requests_go_to_the_list_and_the_sync_says_that_it_decided_nothing(bot, github, repo):
    bot.policy(PUBLISHING)
    bot.sync()
    flake(github, repo, test="test_other")
    repo.open_issue(TITLE)
    leave(github, 12)
    assert "kept for urgent work" in bot.sync(status=1)["errors"][0]
    assert (published(repo), github.downloads) == (["test_slice"], [])


def test_a_run_that_costs_more_than_is_left_stops_midway_and_resumes(bot, github, repo):
    push(github, repo, *(job(f"test (v{number})", test_slice=FAIL) for number in range(30)))
    leave(github, 140)
    assert bot.sync()["unread_runs"] == 1
    assert 0 < len(github.downloads) < 30
    github.advance(2 * HOUR)
    assert bot.sync()["unread_runs"] == 0
    assert len(github.downloads) == 30


@pytest.mark.both_databases
def test_red_jobs_and_their_reruns_come_before_newer_green_ones_which_are_read_later(bot, github, repo):
    run = push(github, repo, *matrix(20, flaky={"test_slice": FAIL}))
    rerun(github, run, job("flaky", test_slice=PASS))
    push(github, repo, *matrix(20))
    repo.open_issue("DISABLED test_unknown (suite)")
    leave(github, 130)
    first = bot.sync()
    assert first["suspects"][0]["evidence"][0]["proof"] == "re-run"
    assert (first["unread_runs"], len(github.downloads) < 10) == (2, True)
    assert "2 runs" in " ".join(bot.why("test_slice")["notices"])

    github.advance(2 * HOUR)
    assert bot.sync()["unread_runs"] == 0
    assert (len(github.downloads), bot.why("test_slice")["notices"]) == (42, [])


def test_the_sample_holds_the_job_that_a_recovery_waits_on_and_so_its_muted_failure(bot, github, repo):
    flake(github, repo)
    bot.sync()
    for outcome in (PASS, PASS, RETRIED, PASS):
        push(github, repo, *matrix(20, **{LINUX: {"test_slice": outcome}}))
    github.requests.clear()
    leave(github, 670)
    bot.sync()
    assert [it.name == LINUX for it in read_jobs(github, repo)].count(True) == 4
    assert len(read_jobs(github, repo)) == 8
    assert "1 of 30 passes in a row" in bot.why("test_slice")["reason"]


def test_an_unread_green_run_ends_no_streak_but_is_no_quiet_time(bot, github, repo):
    bot.policy('recover.min_streak = 2\nrecover.quiet = "1d"')
    flake(github, repo)
    bot.sync()

    def passes(*, is_read):
        push(github, repo, job(test_slice=PASS))
        leave(github, 200 if is_read else 90, of=200 if is_read else 1000)
        bot.sync()

    for is_read in (True, False, True, False):
        passes(is_read=is_read)
    github.advance(timedelta(days=2))
    leave(github, 90)
    bot.sync()
    assert repo.issues[1].state == "open"  # what it did after its last pass, no one has seen
    assert "passes in a row (2 needed)" in bot.why("test_slice")["reason"]
    passes(is_read=True)
    assert repo.issues[1].state == "closed"


def test_an_unread_red_run_holds_a_recovery_back(bot, github, repo):
    bot.policy('recover.min_streak = 2\nrecover.quiet = "1h"\ndisable.window = "14d"')
    flake(github, repo)
    bot.sync()
    for _ in range(2):
        push(github, repo, job(test_slice=PASS))
    bot.sync()
    push(github, repo, job(test_slice=FAIL))
    github.advance(2 * HOUR)
    leave(github, 90)
    assert bot.sync()["unread_runs"] == 1
    assert repo.issues[1].state == "open"

    github.advance(timedelta(days=15))  # it is now too old to be read
    bot.sync()
    assert "0 of 2 passes in a row" in bot.why("test_slice")["reason"]


@pytest.mark.parametrize("age", [0, 9])
def test_adopting_or_answering_many_issues_waits_for_the_list_and_for_new_issues(bot, github, repo, age):
    bot.policy(PUBLISHING + "disable.max_share = 1")
    for number in range(40):
        repo.open_issue(f"DISABLED test_{number} (suite)", at=github.now() - timedelta(days=age))
    others = {f"test_{number}": PASS for number in range(50)}
    for _ in range(3):
        push(github, repo, job(tests=others, test_slice=RETRIED))
    leave(github, 100, of=100)
    first = bot.sync()
    assert len(published(repo)) == 41
    assert any("a later sync brings" in warning for warning in first["warnings"])


def test_every_repository_gets_its_turn_and_the_first_what_the_others_leave(bot, github, repo):
    others = [github.add_repository(f"acme/other-{number}") for number in range(3)]
    flake(github, repo, times=40)
    for other in others:
        flake(github, other)
    leave(github, 300, of=300)
    ran = bot("sync", "--json", *(f"--repo={it.full_name}" for it in (repo, *others)))
    first, *rest = ran.json["repositories"]
    assert [len(it.issues) for it in (repo, *others)] == [1] * 4
    assert [it["unread_runs"] for it in rest] == [0] * 3
    assert (first["read"]["runs"] + first["unread_runs"], len(first["actions"])) == (40, 1)
    assert 0 < first["unread_runs"] < 30


def test_repositories_whose_idle_syncs_take_most_requests_do_not_starve(bot, github, repo):
    repos = [repo, *(github.add_repository(f"acme/other-{number}") for number in range(2))]
    github.quota.limit = 90
    with bot.warden() as warden:
        for step in range(13):
            if step == 3:
                runs = [each.add_run([job(test_slice=RETRIED)]) for each in repos]
            sync_in_turns(warden, [each.full_name for each in repos])
            github.advance(HOUR / 6)
    assert {download.path for download in github.downloads} == {
        f"/blobs/{run.artifacts[0].id}" for run in runs
    }


def test_once_the_limit_is_used_up_the_other_repositories_do_not_ask(bot, github, repo):
    github.add_repository("acme/other")
    leave(github, 0)
    ran = bot("sync", "--json", "--repo=acme/widgets", "--repo=acme/other", status=1)
    assert ["rate limit is used up" in each["errors"][0] for each in ran.json["repositories"]] == [True, True]
    assert len(github.requests) == 1


def test_a_workflows_token_leaves_a_share_to_the_other_workflows(bot, github, repo):
    bot.set(GITHUB_TOKEN=github.actions_token(repo))
    push(github, repo, *(job(f"test (v{number})", test_slice=FAIL) for number in range(30)))
    leave(github, 320)
    bot.sync()
    assert github.downloads
    assert github.rate_limit > 290


def test_the_runs_in_which_we_sync_cost_no_request(bot, github, repo):
    for conclusion in ("success", "cancelled", "failure"):
        push(github, repo, SandboxJob("sync", conclusion), workflow="flakewarden", event="workflow_dispatch")
    bot.sync()
    assert [it.path.rpartition("/")[2] for it in github.requests if "/actions/" in it.path] == ["runs"]


def test_a_workflow_that_never_has_tests_is_the_first_to_go_unread_and_leaves_no_gap(bot, github, repo):
    for _ in range(5):
        push(github, repo, SandboxJob("lint"), workflow="Lint")
    bot.sync()
    flake(github, repo, times=1)
    lint = push(github, repo, SandboxJob("lint"), workflow="Lint")
    leave(github, 700)
    assert bot.sync()["read"]["reports"] == 1
    assert not [request for request in github.requests if str(lint.id) in request.path]
    assert bot.why("test_slice")["notices"] == []


def test_two_syncs_at_once_download_each_artifact_once(bot, github, repo):
    flake(github, repo, times=6)

    def one_sync(warden):
        return sync(warden, repo.full_name).errors

    with bot.warden() as first, bot.warden() as second, ThreadPoolExecutor() as threads:
        assert list(threads.map(one_sync, (first, second))) == [[], []]
    assert len(github.downloads) == 6


def test_webhooks_of_runs_leave_the_last_requests_to_the_list(bot, github, repo, installation):
    with in_threads(bot) as client:
        leave(github, 100)
        for _ in range(20):
            client.deliver(webhooks.workflow_run(installation, repo.add_run([job(test_slice=FAIL)])))
        client.settle()
        assert github.rate_limit > 80
        client.deliver(webhooks.issues(installation, repo.open_issue(TITLE)))
        client.settle()
        assert client.disabled() == ["test_slice"]


def test_an_upload_that_changes_no_issue_costs_no_request(bot, github, repo, installation):
    with in_threads(bot) as client:
        github.requests.clear()
        options = {"job": LINUX, "sha": "a1"}
        answer = client.post(
            REPORTS, params=options, content=junit({"test_slice": RETRIED}), headers=UPLOADER
        )
        assert answer.json()["stored"]
        client.settle()
    assert github.requests == []
