"""The whole loop, in a repository that uploads nothing."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest

from flakewarden.collect import read_logs
from flakewarden.collect.awaited import read_awaited_logs
from flakewarden.collect.pulled import Pulled
from flakewarden.sandbox import LostLog, SandboxArtifact, SandboxJob, faults
from tests.ci import FAIL, LINUX, TITLE, flake, job, push, rerun
from tests.collect.logs import EXIT, failing, flake_in_logs, not_installing, passing, step
from tests.pull_requests.build import FLAKY, NEW, TRUNK, said, sections

QUICK_RECOVERY = 'recover.min_streak = 4\nrecover.quiet = "1m"'


def asked(github, ending):
    return [request.path for request in github.requests if request.path.endswith(ending)]


def stored_jobs(bot):
    with bot.warden() as warden:
        repo = warden.stored("acme/widgets")
        now = repo.clock()
        return repo.store.evidence(repo.policy, (), since=now - repo.policy.reach, now=now).timeline.jobs


@pytest.mark.both_databases
def test_re_runs_prove_a_flake_and_green_logs_close_its_issue(bot, github, repo):
    bot.policy(QUICK_RECOVERY)
    flake_in_logs(github, repo)
    assert bot.sync()["warnings"] == []
    (issue,) = repo.issues.values()
    assert issue.title == TITLE

    for _ in range(4):
        push(github, repo, passing(marks="s.", summary="1 passed, 1 skipped"), SandboxJob("lint"))
    bot.sync()
    assert issue.state == "open"

    for _ in range(4):
        push(github, repo, passing(), SandboxJob("lint"))
    bot.sync()
    assert issue.state == "closed"

    push(github, repo, passing())
    bot.sync()
    assert len(asked(github, "/logs")) == 6 + 4 + 4


def test_the_commits_before_and_after_prove_a_flake(bot, github, repo):
    for _ in range(3):
        for each in (passing(), passing(), failing(), passing(), passing()):
            push(github, repo, each)
    bot.sync()
    bot.sync()
    assert bot.why("test_slice")["flakes"] == 3
    assert len(asked(github, "/logs")) == 9


def test_two_tasks_that_wait_on_one_log_download_it_once(bot, github, repo):
    flake_in_logs(github, repo)
    bot.sync()
    push(github, repo, passing())
    github.fail(faults.primary_rate_limit(), path="/jobs$")
    bot.sync("--dry-run", status=None)
    github.requests.clear()
    ready = Barrier(2)

    def read(warden):
        with warden.connected(repo.full_name) as ours:
            ready.wait()
            read_awaited_logs(ours, ours.remote.actions, Pulled())

    with bot.warden() as first, bot.warden() as second, ThreadPoolExecutor() as threads:
        list(threads.map(read, (first, second)))
    assert len(asked(github, "/logs")) == 1


def test_a_thousand_runs_take_few_requests(bot, github, repo):
    for number in range(1000):
        run = push(github, repo, passing() if number % 40 else failing(), SandboxJob("lint"))
        if not number % 40:
            rerun(github, run, passing())
    assert bot.sync()["read"]["runs"] == 1000
    assert [issue.title for issue in repo.issues.values()] == [TITLE]
    assert len(github.requests) <= 200


def test_a_green_run_is_not_opened_until_its_workflow_uploads(bot, github, repo):
    push(github, repo, replace(passing(), artifacts=[SandboxArtifact("wheel", {"a.whl": ""})]))
    bot.sync()
    assert not asked(github, "/jobs")

    flake(github, repo)
    push(github, repo, passing(), workflow="Docs")
    bot.sync()
    assert len(asked(github, "/jobs")) == 3
    assert list(bot.disabled()) == ["test_slice"]


def test_a_job_whose_report_explains_it_is_not_read_again(bot, github, repo):
    push(github, repo, replace(job(test_slice=FAIL), log=failing().log))
    assert bot.sync()["logs_read"] == 0
    assert not asked(github, "/logs")


def test_logs_can_be_turned_off(bot, github, repo):
    bot.policy("jobs.logs = false")
    flake_in_logs(github, repo)
    bot.sync()
    assert not asked(github, "/logs")


def test_a_log_that_cannot_be_read_is_a_gap_and_stops_nothing(bot, github, repo, monkeypatch):
    monkeypatch.setattr(read_logs, "MAX_LOG_BYTES", 10_000)
    logs = [*LostLog, "x" * 10_001, bytes(range(256)) * 9, "an unknown runner failed"]
    push(github, repo, *(SandboxJob(f"job {index}", "failure", log=log) for index, log in enumerate(logs)))
    flake_in_logs(github, repo)
    synced = bot.sync()
    assert sorted(warning[:32] for warning in synced["warnings"]) == [
        f'The log of job "job {index}" is a gap.' for index in range(5)
    ]
    assert (synced["unread_runs"], list(bot.disabled())) == (0, ["test_slice"])


@pytest.mark.parametrize("log", [LostLog.EXPIRED, "", passing(path="tests/test_other.py").log])
def test_a_green_re_run_alone_proves_nothing(bot, github, repo, log):
    for _ in range(3):
        rerun(github, push(github, repo, failing()), SandboxJob(LINUX, log=log))
    bot.sync()
    assert not repo.issues


def test_a_forks_log_is_told_to_its_pull_request_and_is_no_evidence(bot, github, repo):
    pull = repo.open_pull_request("Speed up slicing", fork=True)
    for _ in range(3):
        rerun(github, push(github, repo, failing(), pull_request=pull), passing())
    push(github, repo, failing(), pull_request=pull)
    bot.sync()
    assert "test_slice" in sections(said(pull))[NEW]
    assert not stored_jobs(bot)


def test_a_pull_request_is_told_of_a_known_flake(bot, github, repo):
    flake_in_logs(github, repo)
    pull = repo.open_pull_request("Speed up slicing")
    push(github, repo, failing(), pull_request=pull)
    bot.sync()
    assert list(sections(said(pull))) == [FLAKY]


@pytest.mark.parametrize(("last_on_trunk", "heading"), [(failing(), TRUNK), (passing(), NEW)])
def test_trunk_excuses_a_failure_only_until_it_is_mended(bot, github, repo, last_on_trunk, heading):
    push(github, repo, failing())
    push(github, repo, last_on_trunk)
    pull = repo.open_pull_request("Speed up slicing")
    push(github, repo, failing(), pull_request=pull)
    bot.sync()
    assert list(sections(said(pull))) == [heading]


@pytest.mark.both_databases
def test_a_step_that_failed_outside_the_tests_is_kept_with_its_error(bot, github, repo):
    token = "ghp_" + "a1B2" * 9
    with_report = replace(not_installing(error="ERROR: Read timed out after 20 s"), artifacts=job().artifacts)
    for each in (not_installing(), with_report, not_installing(error=f"fatal: {token} denied"), failing()):
        push(github, repo, each)
    bot.sync()
    first, again, other, in_tests = (each.step_error for each in stored_jobs(bot))
    assert (first.step, first.headline) == ("Install", "ERROR: Read timed out after 15 s")
    assert first.shape == again.shape != other.shape
    assert token not in other.headline
    assert in_tests is None


def test_doctor_names_the_jobs_that_are_read_by_log(bot, github, repo):
    push(github, repo, passing(), SandboxJob("lint"))
    assert f"Read by log: {LINUX}." in " ".join(bot("doctor").out.replace('"', "").split())


@pytest.mark.parametrize(
    ("end", "disabled"),
    [(EXIT, ["test_slice"]), ("##[error]The runner has received a shutdown signal.", [])],
)
def test_a_crash_is_pinned_on_the_test_that_was_running(bot, github, repo, end, disabled):
    start = "===== test session starts =====\ncollecting ... collected 2 items\n\n"
    log = step("pytest -v", f"{start}tests/test_views.py::TestViews::test_slice \n{end}")
    for _ in range(3):
        rerun(github, push(github, repo, SandboxJob(LINUX, "failure", log=log)), passing())
    bot.sync()
    assert list(bot.disabled()) == disabled


def test_green_runs_that_were_not_opened_make_old_flakes_stale(bot, github, repo):
    bot.policy("disable.within_runs = 10")
    for _ in range(3):
        flake_in_logs(github, repo, times=1)
        for _ in range(4):
            push(github, repo, passing())
    bot.sync()
    assert not repo.issues
    assert bot.why("test_slice")["flakes"] == 2


def test_green_runs_that_were_not_opened_count_in_the_gap_between_two_failures(bot, github, repo):
    for greens in (20, 3, 0):
        flake_in_logs(github, repo, times=1)
        for _ in range(greens):
            push(github, repo, passing())
    bot.sync()
    assert "0 of 84 passes in a row" in bot.why("test_slice")["reason"]
