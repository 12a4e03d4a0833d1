"""Finding runs, attempts, jobs and artifacts."""

from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.sandbox import SandboxArtifact, SandboxJob, faults
from tests.ci import FAIL, LINUX, PASS, RETRIED, WINDOWS, flake, job, junit, push, rerun
from tests.collect.bugs import trip_a_bug_on

DAY = timedelta(days=1)


def history(github, repo, runs, *, span=10 * DAY):
    """Runs that start no job, and so cost nothing to read."""
    for number in range(runs):
        repo.add_run([SandboxJob("docs", "skipped")], at=github.now() - span + span * number / runs)


@pytest.mark.both_databases
def test_a_second_attempt_is_read_days_later(bot, github, repo):
    run = push(github, repo, job(test_slice=FAIL))
    bot.sync()
    github.advance(5 * DAY)
    bot.sync()
    rerun(github, run, job(test_slice=PASS))
    assert bot.sync()["suspects"][0]["evidence"][0]["proof"] == "re-run"


def test_a_rerun_deep_in_a_long_list_is_found_by_its_artifact(bot, github, repo):
    run = push(github, repo, job(test_slice=FAIL))
    github.advance(11 * DAY)
    history(github, repo, 800)
    bot.sync()
    rerun(github, run, job(test_slice=PASS))
    assert bot.sync()["read"]["reports"] == 1


def test_a_rerun_with_no_artifact_is_found_by_the_sweep(bot, github, repo):
    run = push(github, repo, SandboxJob("lint", "failure"))
    github.advance(11 * DAY)
    history(github, repo, 600)
    bot.sync()
    rerun(github, run, SandboxJob("lint"))
    assert [bot.sync()["read"]["runs"] for _ in range(3)] == [0, 0, 1]


def test_a_run_that_trips_a_bug_blocks_no_other_and_is_read_once_that_is_mended(
    bot, github, repo, monkeypatch
):
    with monkeypatch.context() as patch:
        trip_a_bug_on(flake(github, repo, times=4)[-1], patch)
        synced = bot.sync()
    assert (synced["read"]["runs"], synced["unread_runs"], len(repo.issues)) == (3, 1, 1)
    assert "That is a bug in flakewarden" in synced["warnings"][1]
    assert bot.sync()["read"]["runs"] == 1


@pytest.mark.both_databases
def test_a_conclusion_that_github_adds_later_is_read_like_any_other(bot, github, repo, monkeypatch):
    for _ in range(3):
        run = push(github, repo, replace(job(test_slice=RETRIED), conclusion="evicted"))
        monkeypatch.setattr(run, "conclusion_of", lambda _: "evicted")
    assert bot.sync()["read"]["runs"] == 3
    assert len(repo.issues) == 1


@pytest.mark.parametrize("event", ["pull_request_target", "issue_comment", "workflow_run", "added_later"])
def test_an_event_that_may_run_a_strangers_code_gives_no_evidence(bot, github, repo, event):
    flake(github, repo, event=event)
    assert (bot.sync()["suspects"], len(repo.issues)) == ([], 0)


def test_runs_past_githubs_cap_of_1000_are_read(bot, github, repo):
    flake(github, repo)
    github.advance(11 * DAY)
    history(github, repo, 1100)
    assert bot.sync()["read"]["runs"] == 1103
    assert len(repo.issues) == 1


def test_more_than_a_page_of_runs_in_one_second_are_all_read(bot, github, repo):
    history(github, repo, 230, span=timedelta(0))
    assert bot.sync()["read"]["runs"] == 230


@pytest.mark.parametrize("runs", [200, 900])
def test_a_sync_with_nothing_new_makes_at_most_ten_requests(bot, github, repo, runs):
    flake(github, repo)
    for author in ("ana", "bo", "cy"):
        repo.collaborators[author] = "write"
        repo.open_issue(f"DISABLED test_{author} (suite)", author=author)
    github.advance(11 * DAY)
    history(github, repo, runs)
    bot.sync()
    github.requests.clear()
    bot.sync()
    assert len(github.requests) <= 10
    assert not github.writes


@pytest.mark.both_databases
def test_a_rerun_shard_gives_four_reports_each_counted_once(bot, github, repo):
    def shard(number, outcome, artifact_id):
        report = SandboxArtifact(
            f"junit-shard-{number}", {"junit.xml": junit({f"test_{number}": outcome})}, id=artifact_id
        )
        return SandboxJob(f"test (linux, shard {number})", artifacts=[report])

    run = push(github, repo, shard(1, PASS, 901), shard(2, PASS, 902), shard(3, FAIL, 903))
    rerun(github, run, shard(3, PASS, 900))
    assert bot.sync()["read"] == {"runs": 1, "reports": 4, "results": 4}
    assert bot.why("test_1")["rates"] == [{"platform": "linux", "failed": 0, "jobs": 1}]
    assert [flake["proof"] for flake in bot.why("test_3")["evidence"]] == ["re-run"]


def test_rerunning_all_jobs_keeps_what_was_read_and_reports_the_rest_as_a_gap(bot, github, repo):
    read = push(github, repo, job(test_slice=FAIL))
    bot.sync()
    unread = push(github, repo, job(test_slice=FAIL))
    for run in (read, unread):
        rerun(github, run, job(test_slice=PASS), all_jobs=True)
    (warning,) = bot.sync()["warnings"]
    assert f'Job "{LINUX}" has no report, so it is a gap' in warning
    assert str(unread.id) in warning
    assert bot.why("test_slice")["rates"] == [{"platform": "linux", "failed": 1, "jobs": 3}]


def test_a_finished_attempt_is_read_while_the_next_one_runs(bot, github, repo):
    run = push(github, repo, job(test_slice=FAIL))
    rerun(github, run, job(test_slice=PASS), status="in_progress")
    assert bot.sync()["read"]["reports"] == 1
    run.finish()
    assert bot.sync()["suspects"][0]["flakes"] == 1


def test_one_failure_among_nineteen_passes_on_a_commit_is_one_flake(bot, github, repo):
    for number in range(20):
        push(github, repo, job(test_slice=FAIL if number == 7 else PASS), sha="a" * 40, event="schedule")
    assert bot.sync()["suspects"][0]["flakes"] == 1


@pytest.mark.parametrize(
    "origin",
    [{"fork": True}, {"event": "workflow_run"}, {"event": "issue_comment"}, {"event": "pull_request_target"}],
)
def test_reports_that_a_stranger_may_have_written_are_no_evidence(bot, github, repo, origin):
    flake(github, repo, branch="main", **origin)
    assert bot.sync()["suspects"] == []
    assert not repo.issues


def test_trunk_is_the_default_branch(bot, github):
    other = github.add_repository("acme/other", default_branch="develop")
    flake(github, other, branch="main")
    flake(github, other, times=1, branch="topic")
    bot.sync("--repo", "acme/other")
    assert not other.issues
    flake(github, other, times=1, branch="develop")
    bot.sync("--repo", "acme/other")
    assert len(other.issues) == 1


def test_an_artifact_is_tied_to_the_job_that_shares_its_words(bot, github, repo):
    for _ in range(3):
        push(
            github,
            repo,
            job("test (ubuntu-latest, 3.12)", artifact="junit-ubuntu-latest-3.12", test_slice=PASS),
            job("test (windows-latest, 3.12)", artifact="junit-win-3.12", test_slice=RETRIED),
        )
    assert bot.sync()["warnings"] == []
    assert bot.disabled() == {"test_slice": ("mute", ["windows"])}


def test_an_artifact_that_fits_several_like_jobs_proves_only_retries(bot, github, repo):
    for outcome in (PASS, FAIL, PASS, RETRIED):
        push(
            github,
            repo,
            job("unit (linux)", artifact="junit", test_slice=outcome),
            SandboxJob("docs (linux)"),
        )
    summary = bot.sync()
    assert [flake["proof"] for flake in summary["suspects"][0]["evidence"]] == ["retry"]
    assert "proves only retries" in summary["warnings"][0]


def test_an_artifact_that_fits_unlike_jobs_is_no_evidence_and_the_warning_says_how_to_name_it(
    bot, github, repo
):
    for _ in range(3):
        push(github, repo, job(LINUX, artifact="junit", test_slice=RETRIED), SandboxJob(WINDOWS))
    (warning,) = bot.sync()["warnings"]
    assert "nothing shows which job wrote it. Put ${{ job.check_run_id }}" in warning
    assert not repo.issues


def test_what_a_report_says_of_its_job_outranks_the_artifacts_name(bot, github, repo):
    job_id = github.next_id()
    properties = f'<properties><property name="flakewarden.job_id" value="{job_id}"/></properties>'
    report = junit({"test_slice": RETRIED}).replace("<testcase", f"{properties}<testcase", 1)
    push(
        github,
        repo,
        SandboxJob(LINUX),
        SandboxJob(WINDOWS, id=job_id, artifacts=[SandboxArtifact("junit-ubuntu", {"r.xml": report})]),
    )
    assert bot.sync()["suspects"][0]["platforms"] == ["windows"]


def test_a_failure_in_one_artifact_and_a_pass_in_another_is_no_retry(bot, github, repo):
    artifacts = [
        SandboxArtifact(f"junit-{it}-{{job_id}}", {"r.xml": junit({"test_slice": it})}) for it in (FAIL, PASS)
    ]
    push(github, repo, SandboxJob(LINUX, artifacts=artifacts))
    assert bot.sync()["suspects"] == []


def test_a_damaged_or_expired_artifact_is_reported_once_and_stops_nothing(bot, github, repo):
    push(github, repo, SandboxJob(LINUX, artifacts=[SandboxArtifact("junit-cut", b"PK\x03\x04 and no more")]))
    push(
        github,
        repo,
        SandboxJob(LINUX, artifacts=[SandboxArtifact("junit-old", {"r.xml": "<testsuite/>"}, expired=True)]),
    )
    flake(github, repo)
    old, cut = bot.sync()["warnings"]
    assert "junit-cut is a cut or damaged zip" in cut
    assert '"junit-old" is a gap. It has expired' in old
    assert len(repo.issues) == 1
    assert bot.sync()["warnings"] == []


def test_a_failed_download_is_tried_again_and_holds_back_blips_until_then(bot, github, repo):
    for outcome in (PASS, FAIL):
        push(github, repo, job(test_slice=outcome))
    bot.sync()
    push(github, repo, job(test_slice=FAIL))
    push(github, repo, job(test_slice=PASS))
    github.fail(faults.server_error(), path="^/blobs/", skip=1, times=None)
    summary = bot.sync()
    assert (summary["unread_runs"], summary["suspects"]) == (1, [])
    github.faults.clear()
    assert bot.sync()["read"]["reports"] == 1


def test_a_run_that_stays_unreadable_for_a_day_holds_nothing_back_and_is_still_tried(bot, github, repo):
    (run,) = flake(github, repo, times=1, test="test_other")
    github.fail(faults.server_error(), path=f"^/blobs/{run.artifacts[0].id}$", times=None)
    for outcome in (PASS, FAIL, PASS):
        push(github, repo, job(test_slice=outcome))
    assert bot.sync()["suspects"] == []
    github.advance(DAY)
    assert [test["name"] for test in bot.sync()["suspects"]] == ["test_slice"]
    github.faults.clear()
    assert bot.sync()["read"]["reports"] == 1


def test_an_outage_of_the_artifact_store_ends_the_reading_early_and_loses_nothing(bot, github, repo):
    for _ in range(5):
        push(github, repo, *(job(f"test {number}") for number in range(5)))
    github.fail(faults.server_error(), path="^/blobs/", times=None)
    assert bot.sync()["unread_runs"] == 5
    assert len({download.path for download in github.downloads}) == 9
    github.faults.clear()
    assert bot.sync()["read"]["reports"] == 25


def test_jobs_that_github_cannot_list_by_the_hundred_are_listed_in_smaller_pages(bot, github, repo):
    flake(github, repo, times=1)
    large = faults.server_error()
    github.pick_fault = lambda it: (
        large if it.path.endswith("/jobs") and it.query["per_page"] == "100" else None
    )
    assert bot.sync()["read"]["reports"] == 1


def test_artifacts_wait_for_a_listing_that_has_their_jobs(bot, github, repo):
    flake(github, repo, times=1)
    github.fail(lambda request, proceed: proceed(replace(request, distort=lambda jobs: [])), path="/jobs$")
    assert [bot.sync()["read"]["reports"] for _ in range(2)] == [0, 1]


def test_a_sync_stops_short_of_the_rate_limit_and_the_next_resumes(bot, github, repo):
    flake(github, repo, times=30)
    github.rate_limit = 140
    first = bot.sync()
    assert 0 < first["unread_runs"] < 30
    assert len(repo.issues) == 1
    github.rate_limit = 5000
    assert bot.sync()["read"]["runs"] == first["unread_runs"]


def test_later_syncs_of_the_hour_leave_the_reserve_to_the_issues(bot, github, repo):
    flake(github, repo, times=10)
    github.rate_limit = 130
    left = [bot.sync()["unread_runs"] for _ in range(3)]
    assert 0 < left[0] == left[2] < 10


def test_a_limit_that_is_lower_than_the_reserve_still_lets_runs_be_read(bot, github, repo):
    flake(github, repo)
    github.rate_limit = github.quota.window().limit = 60
    assert bot.sync()["read"]["runs"] == 3


def test_a_first_sync_that_finds_no_report_says_what_to_do(bot, github, repo):
    push(
        github,
        repo,
        SandboxJob(LINUX, artifacts=[SandboxArtifact("output", {"junit.xml": junit({"test_slice": PASS})})]),
    )
    assert "name them in jobs.artifacts: output" in bot("sync").out
    assert not github.downloads
    bot.policy('jobs.artifacts = ["output"]')
    assert [bot.sync()["read"]["reports"] for _ in range(2)] == [1, 0]
