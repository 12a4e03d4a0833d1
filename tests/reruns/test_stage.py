from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.sandbox import SandboxJob, SandboxStep, faults
from flakewarden.sandbox.state.apps import AMPLE_PERMISSIONS
from flakewarden.sync import sync
from tests.ci import FAIL, PASS, TITLE, WINDOWS, flake, job, push, rerun
from tests.collect import logs
from tests.reruns.build import requests_to_rerun, was_rerun, why_not

RED = job(test_slice=FAIL)
ASKING = {"method": "POST", "path": "/rerun-failed-jobs$"}


@pytest.mark.both_databases
def test_a_failure_on_trunk_is_rerun_once_and_its_pass_proves_a_flake(bot, github, repo):
    run = push(github, repo, RED, job(WINDOWS))
    (asked,) = bot.sync()["reruns"]
    assert (asked["run_id"], asked["fate"]) == (run.id, "started")
    assert bot.sync()["reruns"] == []

    rerun(github, run, job(test_slice=PASS))
    assert [flake["proof"] for flake in bot.sync()["suspects"][0]["evidence"]] == ["re-run"]
    assert len(requests_to_rerun(github)) == 1


def test_a_rerun_that_fails_is_the_last(bot, github, repo):
    run = push(github, repo, RED)
    bot.sync()
    rerun(github, run, RED)
    bot.sync()
    bot.lose_database()
    bot.sync()
    assert len(requests_to_rerun(github)) == 1


def test_nothing_is_rerun_unless_the_policy_asks(bot, github, repo):
    bot.policy("")
    push(github, repo, RED)
    assert bot.sync()["reruns"] == []
    assert not requests_to_rerun(github)


def test_a_dry_run_says_what_it_would_rerun_within_the_budget(bot, github, repo):
    bot.policy("reruns = { enabled = true, per_day = 1 }")
    push(github, repo, RED, workflow="Nightly")
    run = push(github, repo, RED)
    out = bot("sync", "--dry-run").out
    assert f"Would re-run CI on main ({run.html_url})" in out
    assert "used up reruns.per_day (1)" in out
    assert not github.writes
    assert len(bot.sync()["reruns"]) == 1


def test_logs_alone_prove_a_flake_on_trunk_and_then_get_a_pull_request_rerun(bot, github, repo):
    run = push(github, repo, logs.failing())
    bot.sync()
    rerun(github, run, logs.passing())
    proposed = push(github, repo, logs.failing(), pull_request=repo.open_pull_request("Tidy"))
    bot.sync()
    assert was_rerun(run)
    assert was_rerun(proposed)


@pytest.mark.parametrize("fork", [False, True])
def test_a_pull_request_is_rerun_unless_it_says_that_it_fixes_the_test(bot, github, repo, fork):
    bot.policy("reruns.enabled = true\npull_requests.comment = false")
    issue = repo.open_issue(TITLE)
    plain, fixing = (
        push(github, repo, RED, pull_request=repo.open_pull_request("Tidy", body, fork=fork))
        for body in ("", f"Fixes #{issue.number}")
    )
    assert f"says that it fixes #{issue.number}" in why_not(bot.sync(), fixing)
    assert was_rerun(plain)


def test_a_run_waits_until_all_its_reports_are_read(bot, github, repo):
    run = push(github, repo, RED, job(WINDOWS))
    github.pick_fault = lambda request: (
        faults.server_error() if f"/artifacts/{run.artifacts[1].id}/" in request.path else None
    )
    bot.sync()
    assert not was_rerun(run)
    github.pick_fault = lambda request: None
    bot.sync()
    assert was_rerun(run)


def test_a_tag_is_never_rerun_and_a_branch_is(bot, github, repo):
    flake(github, repo, times=1)
    repo.put_file("a", "", branch="feature/x")
    tag, branch = (push(github, repo, RED, branch=name) for name in ("v1.0", "feature/x"))
    assert "on a tag" in why_not(bot.sync(), tag)
    assert was_rerun(branch)


@pytest.mark.parametrize("change", ["push", "rerun", "deletion"])
def test_what_changed_since_the_listing_is_seen_before_asking(bot, github, repo, change):
    run = push(github, repo, RED)
    changes = {
        "push": lambda: repo.add_run([job()], status="in_progress"),
        "rerun": lambda: run.rerun([RED]),
        "deletion": lambda: repo.runs.pop(run.id),
    }
    github.fail(faults.before(changes[change]), path="^/blobs/")
    assert why_not(bot.sync(), run)
    assert not requests_to_rerun(github)


@pytest.mark.parametrize("landed", [False, True])
def test_a_request_whose_answer_is_lost_is_not_sent_again(bot, github, repo, landed):
    other = push(github, repo, RED, workflow="Nightly")
    push(github, repo, RED)
    github.fail(faults.dropped_connection(landed=landed), **ASKING)
    assert [asked["fate"] for asked in bot.sync()["reruns"]] == ["unconfirmed"]
    assert [asked["run_id"] for asked in bot.sync()["reruns"]] == [other.id]
    assert len(requests_to_rerun(github)) == 2


@pytest.mark.both_databases
def test_two_syncs_at_once_ask_once(bot, github, repo):
    push(github, repo, RED)
    with bot.warden() as one, bot.warden() as other, ThreadPoolExecutor() as pool:
        synced = list(pool.map(sync, (one, other), ["acme/widgets"] * 2))
    assert [it.exit_status for it in synced] == [0, 0]
    assert len(requests_to_rerun(github)) == 1


def test_a_lost_database_renews_no_budget(bot, github, repo):
    bot.set(GITHUB_TOKEN=github.actions_token(repo))
    bot.policy("reruns = { enabled = true, per_day = 1 }")
    push(github, repo, RED)
    bot.sync()
    bot.lose_database()
    run = push(github, repo, RED, workflow="Nightly")
    assert "per_day" in why_not(bot.sync(), run)
    github.advance(timedelta(hours=23, minutes=57, seconds=30))
    bot.sync()
    assert was_rerun(run)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("This workflow is already running", "running again already"),
        ("Unable to retry this workflow run because it was created over a month ago", "too old"),
        ("This workflow run cannot be retried", "cannot be re-run"),
        ("Something new", "403 (Something new)."),
    ],
)
def test_a_refusal_of_one_run_is_final_and_stops_no_other(bot, github, repo, message, reason):
    bot.policy("reruns = { enabled = true, per_day = 1 }")
    other, refused = push(github, repo, RED, workflow="Nightly"), push(github, repo, RED)
    github.fail(faults.refusal(403, message), **ASKING)
    assert reason in why_not(bot.sync(), refused)
    bot.sync()
    assert was_rerun(other)
    assert len(requests_to_rerun(github)) == 2


def test_a_missing_permission_is_named_and_the_run_waits_for_it(bot, github, repo):
    bot.set(GITHUB_TOKEN=github.actions_token(repo, permissions={**AMPLE_PERMISSIONS, "actions": "read"}))
    flake(github, repo)
    run = push(github, repo, RED)
    synced = bot.sync(status=1)
    assert "actions: write" in synced["errors"][0]
    assert synced["actions"]
    bot.set(GITHUB_TOKEN=github.actions_token(repo))
    bot.sync()
    assert was_rerun(run)


def test_a_rate_limit_leaves_the_run_to_the_next_sync(bot, github, repo):
    run = push(github, repo, RED)
    github.fail(faults.secondary_rate_limit(), **ASKING)
    assert "re-runs wait for the next sync" in bot.sync()["warnings"][0]
    bot.sync()
    assert was_rerun(run)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ({"Install": "failure", "Test": "skipped"}, True),
        ({"Test": "success", "Install": "failure"}, False),
        ({"Install": "failure", "Ship": "skipped"}, False),
        ({"Deploy": "failure", "Test": "skipped"}, False),
    ],
)
def test_a_job_flake_is_rerun_once_proved_twice_and_never_past_its_tests(bot, github, repo, steps, expected):
    failed = replace(logs.not_installing(), steps=[SandboxStep(*step) for step in steps.items()])
    rerun(github, push(github, repo, failed), logs.passing())
    second = push(github, repo, failed)
    assert why_not(bot.sync(), second)
    rerun(github, second, logs.passing())
    third = push(github, repo, failed, pull_request=repo.open_pull_request("Tidy", fork=True))
    bot.sync()
    assert was_rerun(third) is expected


def test_the_test_at_which_fail_fast_cancelled_a_job_has_not_failed(bot, github, repo):
    flake(github, repo, times=1)
    output = "=== test session starts ===\ncollected 2 items\n\ntests/test_views.py::test_total "
    log = logs.step("pytest -v", f"{output}\n##[error]The operation was canceled.")
    cancelled = SandboxJob(WINDOWS, "cancelled", log=log)
    run = push(github, repo, logs.failing(), cancelled, pull_request=repo.open_pull_request("Tidy"))
    assert bot.sync()["not_rerun"] == []
    assert was_rerun(run)
