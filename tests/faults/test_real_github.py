"""What GitHub does on an ordinary day, and the clock of the machine that talks to it."""

import json
from datetime import timedelta

import pytest

from flakewarden.sandbox import SandboxArtifact, SandboxJob, faults
from flakewarden.sandbox.messages import json_response
from tests.ci import FAIL, LINUX, PASS, RETRIED, TITLE, WINDOWS, flake, job, junit, push
from tests.pull_requests.build import check
from tests.service.running import UPLOADER, eventually, in_threads


def listings(github, path):
    return [request for request in github.requests if request.path.endswith(path)]


@pytest.mark.parametrize("most", [30, 10])
def test_every_listing_that_is_too_slow_is_read_whole_in_smaller_pages(bot, github, repo, most):
    for number in range(32):
        repo.open_issue(f"DISABLED test_{number} (suite)")
        push(github, repo, branch="docs")
    push(github, repo, *(job(f"{LINUX} {number}", {f"test_{number}": PASS}) for number in range(32)))
    github.fail(faults.slow_page(most), method="GET", times=None)
    read = bot.sync()["read"]
    assert (read["runs"], read["reports"], len(bot.disabled())) == (33, 32, 32)


def test_a_page_that_outlasts_our_timeout_is_asked_for_again_smaller(bot, github, repo):
    flake(github, repo, times=21)
    github.fail(faults.slow_page(20, then=faults.hang()), path="/actions/runs$")
    assert bot.sync()["read"]["runs"] == 21
    assert [request.query["per_page"] for request in listings(github, "/actions/runs")][:2] == ["100", "20"]


def test_a_size_that_keeps_failing_is_not_tried_for_every_run(bot, github, repo):
    for _ in range(4):
        push(github, repo, *(job(f"{LINUX} {number}", test_it=FAIL) for number in range(2)))
    github.pick_fault = lambda request: faults.server_error() if is_full_page_of_jobs(request) else None
    assert bot.sync()["read"]["reports"] == 8
    assert sum(map(is_full_page_of_jobs, github.requests)) == 2


def is_full_page_of_jobs(request):
    return request.path.endswith("/jobs") and request.query["per_page"] == "100"


@pytest.mark.parametrize("red_run", ["before the sync", "during the sync", "a re-run"])
def test_a_red_run_that_filtered_lists_lack_keeps_the_check_from_passing(bot, github, repo, red_run):
    bot.set(GITHUB_TOKEN=github.actions_token(repo))
    bot.policy("pull_requests.check = true")
    pull = repo.open_pull_request("Speed up slicing")
    first = push(github, repo, job(), pull_request=pull)
    push(github, repo, job(), pull_request=pull, workflow="Lint")
    github.advance(timedelta(hours=2))

    def fail():
        if red_run == "a re-run":
            first.rerun([job(test_new=FAIL)])
        else:
            repo.add_run([job(test_new=FAIL)], pull_request=pull, workflow="E2E")

    if red_run == "during the sync":
        github.fail(faults.before(fail), path="/pulls$")
    else:
        fail()
    github.pick_fault = lambda request: faults.stale_index()
    bot.sync()
    assert check(repo, pull.sha).conclusion != "success"
    bot.sync()
    assert check(repo, pull.sha).conclusion == "failure"


def test_runs_are_listed_with_no_filter_for_as_far_back_as_the_index_lags(bot, github, repo):
    for _ in range(130):
        push(github, repo)
    github.pick_fault = lambda request: faults.stale_index(timedelta(hours=6))
    assert bot.sync()["read"]["runs"] == 130


def test_a_flake_that_filtered_lists_lack_keeps_its_issue_open(bot, github, repo):
    bot.policy('recover = { min_streak = 1, quiet = "1h" }')
    issue = repo.open_issue(TITLE, labels=["muted"])
    push(github, repo, job(test_slice=PASS))
    github.advance(timedelta(hours=2))
    push(github, repo, job(test_slice=RETRIED))
    github.pick_fault = lambda request: faults.stale_index()
    bot.sync()
    assert issue.state == "open"


@pytest.mark.parametrize("error", [timedelta(minutes=30), timedelta(days=4), timedelta(days=-4)])
def test_a_wrong_clock_misses_no_edit_and_closes_nothing_early(bot, github, repo, installation, error):
    bot.policy('publish.branch = "data"\nrecover = { min_streak = 1, quiet = "20m" }')
    bot.clock = lambda: github.now() + error
    issue = repo.open_issue(TITLE, labels=["muted"])
    push(github, repo, job(test_slice=PASS))
    bot.sync()
    assert issue.state == "open"
    assert len(listings(github, "/access_tokens")) == 1

    issue.edit(body=f"Platforms: linux\n\n{issue.body}")
    bot.sync()
    assert json.loads(repo.file("disabled.json", "data"))["tests"][0]["platforms"] == ["linux"]

    github.advance(timedelta(minutes=20))
    bot.sync()
    assert issue.state == "closed"


@pytest.mark.parametrize("change", ["close", "open"])
@pytest.mark.parametrize("listing_lags", [False, True])
def test_an_ordinary_issue_that_changes_during_a_sync_costs_no_new_listing(
    bot, github, repo, change, listing_lags
):
    ordinary = repo.open_issue("A question")
    github.advance(timedelta(hours=1))
    bot.sync()
    github.requests.clear()
    action = ordinary.close if change == "close" else lambda: repo.open_issue("Another")
    if listing_lags:
        action()
        github.fail(faults.stale_page(), path="/issues$")
    else:
        github.fail(faults.before(action), path="/actions/runs$")
    bot.sync()
    bot.sync()
    assert {request.query["state"] for request in listings(github, "/issues")} == {"all"}


def test_an_issue_that_closes_during_a_listing_of_all_does_not_repeat_it(bot, github, repo):
    ordinary = repo.open_issue("A question")
    github.fail(faults.before(ordinary.close), path="/issues$")
    bot.sync()
    assert [request.query["state"] for request in listings(github, "/issues")].count("open") == 1


def test_a_permission_named_maintain_may_disable_a_test(bot, github, repo):
    repo.open_issue(TITLE)
    github.fail(lambda *_: json_response({"permission": "maintain"}), path="/permission$", times=None)
    assert list(bot.disabled()) == ["test_slice"]


@pytest.mark.both_databases
def test_reports_ingested_under_a_new_name_before_a_sync_knew_of_it_are_kept(bot, github, repo):
    def ingest(name, sha, tests):
        (bot.folder / "junit.xml").write_text(junit(tests))
        bot("ingest", "junit.xml", "--repo", name, "--job", LINUX, "--sha", sha, "--at", at)

    at = github.now().isoformat()
    bot.sync()
    ingest("acme/widgets", "a1", {"test_sound": PASS, "test_slice": RETRIED})
    repo.rename("acme/gadgets")
    ingest("acme/gadgets", "a1", {"test_sound": PASS, "test_slice": RETRIED})
    for sha in ("b2", "c3"):
        ingest("acme/gadgets", sha, {"test_other": "PP", "test_added": FAIL, "test_slice": RETRIED})
    bot.sync()
    bot.sync()
    assert list(bot.disabled()) == ["test_slice"]
    ran = {test: bot.why(test)["rates"][0]["jobs"] for test in ("test_sound", "test_slice", "test_other")}
    assert ran == {"test_sound": 1, "test_slice": 3, "test_other": 2}


def test_a_server_takes_uploads_under_a_new_name_that_no_sync_has_seen(bot, github, repo, installation):
    bot.set(GITHUB_REPOSITORY="acme/widgets")
    installation.repos.append(github.add_repository("acme/other"))
    with in_threads(bot) as client:

        def upload(name, sha):
            url, report = f"/api/repos/acme/{name}/reports", junit({"test_slice": RETRIED})
            return client.post(url, params={"job": LINUX, "sha": sha}, content=report, headers=UPLOADER)

        repo.rename("acme/gadgets")
        assert [upload(name, "a1").status_code for name in ("other", "missing")] == [404, 404]
        for sha in ("a1", "b2", "c3"):
            upload("gadgets", sha).raise_for_status()
        eventually(lambda: client.disabled("acme/gadgets") == ["test_slice"])


@pytest.mark.parametrize(
    ("names", "artifacts"),
    [
        ((LINUX, WINDOWS), [SandboxArtifact("junit-{job_id}", {}, expired=True)]),
        ((LINUX, WINDOWS), [SandboxArtifact("junit-{job_id}", {"junit.xml": "<testsuite><testcase na"})]),
        (("test-ubuntu-latest", "test-windows-latest"), []),
    ],
)
def test_an_issue_for_all_platforms_waits_for_one_whose_reports_are_lost(bot, github, repo, names, artifacts):
    bot.policy('recover = { min_streak = 1, quiet = "1m" }')
    issue, (linux, windows) = repo.open_issue(TITLE, labels=["muted"]), names
    without_tests = [SandboxJob("build (macos-latest)"), SandboxJob("test (macos-latest)", "cancelled")]
    push(github, repo, job(linux, test_slice=PASS), SandboxJob(windows, artifacts=artifacts), *without_tests)
    bot.sync()
    assert issue.state == "open"
    assert "no trunk pass on windows yet" in bot.why("test_slice")["reason"]

    # A report without the test shows that it does not run there.
    push(github, repo, job(linux, test_slice=PASS), job(windows), *without_tests)
    bot.sync()
    assert issue.state == "closed"
