"""A known flake does not turn the check green while steps or jobs around it may hide a bug."""

from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.sandbox import SandboxJob, SandboxStep
from tests.ci import PASS, TITLE, job, push, rerun
from tests.pull_requests.build import check, reporting
from tests.pull_requests.test_check import RED, REPORT, verdicts

OK, FAILED, SKIPPED = "success", "failure", "skipped"
MINUTE = timedelta(minutes=1)
AFTER_THE_TESTS = SandboxJob("e2e", SKIPPED, labels=(), runner=None, after=MINUTE, duration=timedelta())


def with_steps(steps, base=RED):
    return replace(base, steps=[SandboxStep(*step) for step in steps.items()])


def test_a_flake_explains_only_the_step_that_ran_the_tests(gating, github, repo):
    repo.open_issue(TITLE)
    red = {
        "`Lint` failed": {"Run pytest": FAILED, "Lint": FAILED},
        "`Build docs` failed": {"Run tests": OK, "Build docs": FAILED},
        "`Check types` failed": {"Check types": FAILED, "Run tests": FAILED},
        "`Integration tests` failed": {"Unit tests": FAILED, "Integration tests": FAILED},
        "`Upload test results` failed": {"Run make": OK, "Upload test results": FAILED},
        "`Run mypy` was skipped": {"Run tests": FAILED, "Run mypy": SKIPPED},
        "`Post deploy checks` was skipped": {"Run tests": FAILED, "Post deploy checks": SKIPPED},
    }
    green = {
        "tidying": {"Set up Go": OK, "Test": FAILED, "Upload coverage": SKIPPED, "Post Set up Go": SKIPPED},
        "skipped before": {"Install for Windows": SKIPPED, "Run tests": FAILED, "Lint": OK},
        "any name": {"Use the latest image": OK, "Run make ci": FAILED},
    }
    found = verdicts(gating, github, repo, {name: [with_steps(it)] for name, it in (red | green).items()})
    assert [words for words in red if words not in found[words][1]] == []
    assert [name for name, (conclusion, _) in found.items() if conclusion == OK] == list(green)


@pytest.mark.both_databases
def test_the_reports_date_shows_which_step_ran_the_tests(gating, github, repo):
    repo.open_issue(TITLE)
    for seconds, expected in ((10, FAILED), (40, OK)):
        at = github.now() + MINUTE + timedelta(seconds=seconds)
        dated = reporting(REPORT.replace(">", f' timestamp="{at.isoformat()}">', 1))
        steps = with_steps({"Run make one": OK, "Run make two": FAILED}, dated)
        assert verdicts(gating, github, repo, {"Change": [steps]})["Change"][0] == expected


def test_a_job_that_a_failure_kept_from_running_keeps_the_check_red(gating, github, repo):
    repo.open_issue(TITLE)
    repo.open_issue("UNSTABLE CI / deploy")
    cases = {
        "needs the tests": [RED, AFTER_THE_TESTS],
        "skipped before them": [RED, replace(AFTER_THE_TESTS, after=timedelta())],
        "nothing failed": [job(), AFTER_THE_TESTS],
        "has an issue": [RED, replace(AFTER_THE_TESTS, name="deploy")],
    }
    found = verdicts(gating, github, repo, cases)
    assert [name for name, (conclusion, _) in found.items() if conclusion != OK] == ["needs the tests"]
    assert "It was skipped after a job failed" in found["needs the tests"][1]


def test_a_rerun_that_passes_clears_the_jobs_that_were_skipped(gating, github, repo, pull):
    run = push(github, repo, RED, AFTER_THE_TESTS, pull_request=pull)
    rerun(github, run, job(test_slice=PASS), SandboxJob("e2e (chromium)"))
    gating.sync()
    assert check(repo, pull.sha).conclusion == OK


def test_a_later_run_that_skips_a_job_does_not_hide_its_failure(gating, github, repo, pull):
    push(github, repo, RED, pull_request=pull)
    push(github, repo, SandboxJob(RED.name, SKIPPED), pull_request=pull)
    gating.sync()
    assert check(repo, pull.sha).conclusion == FAILED


def test_a_job_that_fail_fast_cancelled_before_it_began_keeps_the_check_red(gating, github, repo):
    repo.open_issue(TITLE)
    queued = SandboxJob("test (macos-latest)", "cancelled", labels=(), runner=None)
    assert verdicts(gating, github, repo, {"Change": [RED, queued]})["Change"][0] == FAILED


def test_our_own_red_check_among_the_jobs_does_not_outlast_its_cause(gating, github, repo, pull):
    run = push(github, repo, RED, pull_request=pull)
    gating.sync()
    assert check(repo, pull.sha).conclusion == FAILED
    rerun(github, run, job(test_slice="P"))
    with gating.warden() as warden, warden.connected(repo.full_name) as ours:
        assert '"flakewarden"' in ours.remote.api.get(f"/repos/acme/widgets/actions/runs/{run.id}/jobs").text
    gating.sync()
    assert check(repo, pull.sha).conclusion == OK


def test_a_check_run_among_the_jobs_is_no_job(gating, github, repo):
    repo.open_issue(TITLE)
    listed = [
        SandboxJob(name, conclusion, labels=(), runner=None)
        for name, conclusion in (("Test Results", FAILED), ("flakewarden", None))
    ]
    assert verdicts(gating, github, repo, {"Change": [RED, *listed]})["Change"][0] == OK
