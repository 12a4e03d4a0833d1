"""The check run is green only if all jobs have ended and every failure is explained."""

from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.collect.read_loop import pull as read
from flakewarden.db import stored_timeline
from flakewarden.sandbox import SandboxArtifact, SandboxJob, faults
from flakewarden.sandbox.state.apps import AMPLE_PERMISSIONS
from flakewarden.sync import reconcile
from tests.ci import FAIL, LINUX, PASS, RETRIED, SKIP, SUITE, TITLE, WINDOWS, flake, job, junit, push, rerun
from tests.pull_requests.build import (
    FLAKY,
    MUTED,
    NEW,
    TRUNK,
    UNSTABLE,
    check,
    muted_failure,
    reporting,
    said,
    sections,
)
from tests.quarantine.test_people import installation_token

RED = job(test_slice=FAIL)
REPORT = junit({"test_slice": FAIL})


def verdicts(bot, github, repo, cases, **options):
    """Give each list of jobs a pull request, and sync once. Each gets (conclusion, text)."""
    pulls = {name: repo.open_pull_request(name, **options) for name in cases}
    for name, jobs in cases.items():
        push(github, repo, *jobs, pull_request=pulls[name])
    bot.sync()
    return {name: (check(repo, it.sha).conclusion, check(repo, it.sha).summary) for name, it in pulls.items()}


def verdict(bot, github, repo, *jobs, **options):
    conclusion, text = verdicts(bot, github, repo, {"Change": jobs}, **options)["Change"]
    return conclusion, sections(text)


def test_the_check_waits_for_every_workflow_and_follows_a_rerun(gating, github, repo, pull):
    def state():
        gating.sync()
        return check(repo, pull.sha).conclusion or check(repo, pull.sha).status

    push(github, repo, job(), pull_request=pull)
    slow = push(github, repo, RED, pull_request=pull, workflow="Slow", status="in_progress")
    assert state() == "in_progress"
    slow.finish()
    assert state() == "failure"
    assert said(pull).startswith(check(repo, pull.sha).summary)
    rerun(github, slow, job(test_slice=PASS), status="in_progress")
    assert state() == "in_progress"
    slow.finish()
    assert state() == "success"


def test_a_run_that_is_not_read_yet_keeps_the_check_waiting(gating, github, repo, pull):
    push(github, repo, job(), pull_request=pull)
    github.fail(faults.server_error(), path="^/blobs/", times=None)
    gating.sync()
    assert check(repo, pull.sha).status == "in_progress"


def test_a_run_that_awaits_approval_is_read_once_it_has_run(gating, github, repo, monkeypatch):
    pull = repo.open_pull_request("My first change", fork=True)
    run = push(github, repo, RED, pull_request=pull)
    with monkeypatch.context() as patch:
        patch.setattr(run, "conclusion_of", lambda _: "action_required")
        gating.sync()
    assert (check(repo, pull.sha).status, pull.comments) == ("in_progress", [])
    gating.sync()
    assert "test_slice" in said(pull)


def test_a_run_that_failed_with_no_job_is_not_explained(gating, github, repo, pull, monkeypatch):
    run = push(github, repo, pull_request=pull)
    monkeypatch.setattr(run, "conclusion_of", lambda _: "startup_failure")
    gating.sync()
    assert check(repo, pull.sha).conclusion == "failure"
    assert run.html_url in said(pull)


def test_an_explained_job_does_not_explain_a_cancelled_run_or_a_later_one(gating, github, repo, monkeypatch):
    repo.open_issue(TITLE)
    cancelled, later = repo.open_pull_request("Cancelled"), repo.open_pull_request("Run again")
    run = push(github, repo, RED, pull_request=cancelled)
    monkeypatch.setattr(run, "conclusion_of", lambda _: "cancelled")
    push(github, repo, RED, pull_request=later)
    monkeypatch.setattr(push(github, repo, pull_request=later), "conclusion_of", lambda _: "failure")
    gating.sync()
    assert [check(repo, it.sha).conclusion for it in (cancelled, later)] == ["failure", "failure"]


def test_a_red_run_counts_however_old_it_is(gating, github, repo):
    seen, unseen, green = pulls = [repo.open_pull_request("Change") for _ in range(3)]
    push(github, repo, RED, pull_request=seen)
    gating.sync()
    push(github, repo, RED, pull_request=unseen)
    push(github, repo, job(), pull_request=green)
    github.advance(timedelta(days=15))
    gating.set(GITHUB_TOKEN=github.actions_token(repo))
    for it in pulls:
        push(github, repo, SandboxJob("label"), pull_request=it, workflow="Labels")
    gating.sync()
    assert [check(repo, it.sha).conclusion for it in pulls] == ["failure", "failure", "success"]
    assert "test_slice" in said(seen)
    assert gating.sync()["pull_requests"] == []


def test_a_run_that_began_during_the_sync_keeps_the_check_waiting(gating, github, repo, pull):
    push(github, repo, job(), pull_request=pull)
    with gating.warden() as warden, warden.connected("acme/widgets") as ours:
        read(ours, ours.remote.actions)
        late = push(github, repo, job(), pull_request=pull, workflow="Late", status="in_progress")
        reconcile(ours)
    assert check(repo, pull.sha).status == "in_progress"
    late.finish()
    gating.sync()
    assert check(repo, pull.sha).conclusion == "success"


def test_a_later_run_replaces_a_cancelled_one_but_hides_no_job_that_it_left_out(gating, github, repo, pull):
    push(github, repo, SandboxJob("test (${{ matrix.os }})", "cancelled"), pull_request=pull)
    push(github, repo, RED, SandboxJob("lint", "failure"), pull_request=pull)
    push(github, repo, SandboxJob("lint"), pull_request=pull)
    gating.sync()
    assert check(repo, pull.sha).title == "1 new failure"
    assert "test_slice" in said(pull)


def test_a_disabled_test_explains_its_job_only_if_nothing_else_may_have_failed(gating, github, repo):
    repo.open_issue(TITLE, "Platforms: linux")
    repo.open_issue(f"DISABLED initializationError ({SUITE})")
    lost = replace(RED, artifacts=[*RED.artifacts, SandboxArtifact("junit-more-{job_id}", b"", expired=True)])
    cases = {
        "Known flaky": [RED],
        "has no test report": [RED, SandboxJob("lint", "failure")],
        "its report is cut": [reporting(REPORT.removesuffix("</testsuite>"))],
        "cut or lost in part": [lost],
        "no test in its report explains": [replace(job(), conclusion="failure")],
        "no test in its report": [replace(muted_failure(), conclusion="failure")],
        "timed out": [replace(RED, conclusion="timed_out")],
        "cancelled": [RED, SandboxJob(WINDOWS, "cancelled")],
        "outside any one test": [job(test_slice=FAIL, initializationError=FAIL)],
        "not on this platform": [job(WINDOWS, test_slice=FAIL)],
        "do not fully say why": [RED, SandboxJob(WINDOWS, None)],
        "test_other": [job(test_slice=FAIL, test_other=FAIL)],
        "no test report": [
            job("unit (linux)", artifact="junit", test_slice=FAIL),
            SandboxJob("docs (linux)"),
        ],
    }
    found = verdicts(gating, github, repo, cases)
    assert [words for words, (_, text) in found.items() if words not in text] == []
    assert [words for words, (conclusion, _) in found.items() if conclusion != "failure"] == ["Known flaky"]


def test_a_strangers_issue_and_a_closed_one_explain_nothing(gating, github, repo):
    repo.open_issue(TITLE, author="contributor")
    repo.open_issue("UNSTABLE CI / test", author="contributor")
    repo.open_issue(TITLE).close()
    assert verdict(gating, github, repo, RED)[0] == "failure"


def test_a_muted_failure_is_flagged_and_leaves_the_check_green(gating, github, repo):
    repo.open_issue(TITLE, labels=["muted"])
    cases = {"plugin": [muted_failure()], "gate": [replace(RED, conclusion="success")]}
    for conclusion, text in verdicts(gating, github, repo, cases).values():
        assert (conclusion, list(sections(text))) == ("success", [MUTED])


def test_a_subtest_speaks_for_its_parent(gating, github, repo):
    repo.open_issue(f"DISABLED TestA/sub ({SUITE})")
    conclusion, found = verdict(gating, github, repo, job(tests={"TestA": FAIL, "TestA/sub": FAIL}))
    assert (conclusion, list(found)) == ("success", [FLAKY])


def test_no_subtest_speaks_for_a_parent_that_printed_an_error_of_its_own(gating, github, repo):
    repo.open_issue(f"DISABLED TestA/sub ({SUITE})")
    both = job(tests={"TestA": FAIL, "TestA/sub": FAIL}, message="    a_test.go:3: the total is wrong")
    conclusion, found = verdict(gating, github, repo, both)
    assert (conclusion, list(found)) == ("failure", [NEW, FLAKY])


@pytest.mark.parametrize(
    ("flakes", "policy", "expected"),
    [
        (1, "", NEW),
        (3, "disable.max_issues_per_day = 0", FLAKY),
        (3, 'disable.never = ["test_slice"]', NEW),
    ],
)
def test_a_test_is_known_flaky_once_it_is_due_to_be_disabled(gating, github, repo, flakes, policy, expected):
    gating.policy(f"pull_requests.check = true\n{policy}")
    flake(github, repo, times=flakes)
    found = verdicts(gating, github, repo, {"linux": [RED], "windows": [job(WINDOWS, test_slice=FAIL)]})
    assert [list(sections(text)) for _, text in found.values()] == [[expected], [NEW]]


def test_what_the_pull_request_says_it_fixes_has_no_excuse(gating, github, repo):
    test, docs = repo.open_issue(TITLE), repo.open_issue("UNSTABLE CI / docs")
    repo.open_issue("UNSTABLE CI / test")
    push(github, repo, RED)
    cases = {"failed": [RED], "retried": [job(test_slice=RETRIED)], "job": [SandboxJob("docs", "failure")]}
    found = verdicts(gating, github, repo, cases, body=f"Fixes #{test.number}, closes #{docs.number}")
    assert [conclusion for conclusion, _ in found.values()] == ["failure"] * 3
    assert all("has to pass" in sections(found[name][1])[NEW] for name in ("failed", "retried"))


def test_trunk_explains_only_the_same_error_in_the_same_job_on_its_last_commit(gating, github, repo):
    push(github, repo, job(test_mended=FAIL, test_reverted=FAIL, test_skipped=FAIL))
    tests = {"test_slice": FAIL, "test_mended": PASS, "test_retried": RETRIED, "test_rerun": FAIL}
    tests["test_skipped"] = SKIP
    run = push(github, repo, job(tests=tests), job("test (ubuntu-latest, 3.9)", test_old=FAIL))
    rerun(github, run, job(tests=tests | {"test_rerun": PASS}))
    push(github, repo, job(test_elsewhere=FAIL), branch="topic")
    cases = {
        name: [job(tests={name: FAIL})] for name in (*tests, "test_old", "test_elsewhere", "test_reverted")
    }
    cases["other numbers"] = [job(test_slice=FAIL, message="AssertionError: 7 != 40")]
    cases["other error"] = [job(test_slice=FAIL, message="KeyError: 'stop'")]
    cases["no error text"] = [job(test_slice=FAIL, message="")]
    cases["other platform"] = [job(WINDOWS, test_slice=FAIL)]
    found = verdicts(gating, github, repo, cases)
    assert [name for name, (it, _) in found.items() if it == "success"] == ["test_slice", "other numbers"]
    assert "with another error" in found["other error"][1]


def test_trunks_error_is_known_after_many_branches_have_failed(gating, github, repo, monkeypatch):
    monkeypatch.setattr(stored_timeline, "TEXTS_PER_TEST", 3)
    push(github, repo, RED)
    for _ in range(2):
        push(github, repo, RED, branch="topic")
    found = verdicts(
        gating, github, repo, {"same": [RED], "other": [job(test_slice=FAIL, message="OSError")]}
    )
    assert [conclusion for conclusion, _ in found.values()] == ["success", "failure"]


def test_trunk_counts_as_it_was_when_the_run_began(gating, github, repo, pull):
    before = repo.open_pull_request("Before the breakage")
    push(github, repo, RED, pull_request=before)
    trunk = push(github, repo, RED, workflow="Trunk", status="in_progress")
    push(github, repo, RED, pull_request=pull)
    gating.sync()
    assert list(sections(said(pull))) == [NEW]
    trunk.finish()
    push(github, repo, job(test_slice=PASS), workflow="Trunk")
    gating.sync()
    assert [list(sections(said(it))) for it in (before, pull)] == [[NEW], [TRUNK]]


def test_an_unstable_issue_turns_an_old_red_check_green_with_no_rerun(gating, github, repo, pull):
    push(github, repo, RED, pull_request=pull)
    gating.sync()
    github.advance(timedelta(days=3))
    gating.set(GITHUB_TOKEN=github.actions_token(repo))
    gating.sync()
    repo.open_issue("UNSTABLE CI / test")
    gating.sync()
    assert [it.conclusion for it in repo.check_runs] == ["success"]
    assert list(sections(said(pull))) == [UNSTABLE]


def test_a_commit_in_the_merge_queue_gets_the_check(gating, github, repo):
    repo.open_issue(TITLE)
    runs = [
        push(github, repo, it, event="merge_group", branch=f"gh-readonly-queue/main/pr-{number}-abc")
        for number, it in enumerate([RED, job(LINUX, test_other=FAIL)])
    ]
    gating.sync()
    assert [check(repo, run.sha).conclusion for run in runs] == ["success", "failure"]


def test_an_unclear_answer_or_a_lost_database_leaves_one_check(gating, github, repo, pull):
    push(github, repo, RED, pull_request=pull)
    github.fail(faults.server_error(landed=True), method="POST", path="/check-runs$")
    assert "A check run was not written" in gating.sync(status=1)["errors"][0]
    assert said(pull)
    gating.sync()
    gating.lose_database()
    gating.sync()
    assert [write.method for write in github.writes] == ["POST", "POST"]


def test_an_apps_token_in_place_of_the_actions_one_keeps_one_check_and_comment(gating, github, repo, pull):
    gating.set(GITHUB_TOKEN=installation_token(github, github.add_app().install(repo)))
    run = push(github, repo, RED, pull_request=pull)
    gating.sync()
    rerun(github, run, job(test_slice=PASS))
    gating.sync()
    assert [it.conclusion for it in repo.check_runs] == ["success"]
    assert "Nothing failed" in said(pull)


@pytest.mark.parametrize(("refused", "written"), [("pull_requests", "check"), ("checks", "comment")])
def test_refused_comments_hold_back_no_check_nor_refused_checks_a_comment(
    gating, github, repo, refused, written
):
    gating.set(GITHUB_TOKEN=github.actions_token(repo, permissions={**AMPLE_PERMISSIONS, refused: "read"}))
    for _ in range(4):
        repo.add_run([SandboxJob("lint", "failure")], pull_request=repo.open_pull_request("Change"))
    assert [told[written] for told in gating.sync(status=1)["pull_requests"]] == [True] * 4
    assert gating.sync(status=1)["pull_requests"] == []


def test_every_sync_fails_while_a_personal_token_is_asked_for_checks(bot, github, repo, pull):
    bot.policy("pull_requests.check = true")
    push(github, repo, RED, pull_request=pull)
    for _ in range(2):
        (error,) = bot.sync(status=1)["errors"]
        assert "a personal token cannot write one. Use a GitHub App" in error
    assert said(pull)
    assert not [request for request in github.requests if "check-runs" in request.path]
