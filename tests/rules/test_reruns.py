from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Conclusion, Job, Reading, Run, RunStatus, Step, Trigger
from flakewarden.model.policy import RerunsPolicy
from flakewarden.model.pull_requests import Excerpt
from flakewarden.model.reruns import Rerun
from flakewarden.model.results import Doubt, Result
from flakewarden.rules.knowledge import Knowledge
from flakewarden.rules.reruns import decide_rerun
from flakewarden_shared.fixes import Fixes
from tests.rules.builders import FAIL, LINUX, PASS, RETRY, START, TEST, WINDOWS, Repo

MINUTE = timedelta(minutes=1)
RED, CANCELLED = Conclusion.FAILURE, Conclusion.CANCELLED
TRUNK = Run(900, "CI", Trigger.PUSH, "main", "tip", START)
BRANCH = replace(TRUNK, trigger=Trigger.PULL_REQUEST, branch="tidy")
FORK = replace(BRANCH, from_fork=True)
OTHER = TestId("tests.test_other", "test_other")
KNOWN = {TEST: FAIL}


def red(failures=KNOWN, name=LINUX, *, start=0, end=5, **fields):
    """A job of the run in question. With no failures it has no report. Times are in minutes."""
    fields = {"conclusion": RED, "reading": Reading(1000, len(failures)) if failures else None} | fields
    return Excerpt(Job(TRUNK, 1, name, START + start * MINUTE, START + end * MINUTE, **fields), failures)


def steps(*done, stopped_in, how=RED):
    """As GitHub lists them, up to the one in which the job stopped."""
    listed = [*((name, Conclusion.SUCCESS) for name in ("Set up job", "Check out", *done)), (stopped_in, how)]
    return tuple(Step(number, *step) for number, step in enumerate(listed, start=1))


def ruling(repo, run, *jobs, per_day=50, status=None, **others):
    policy = repo.policy.model_copy(update={"reruns": RerunsPolicy(per_day=per_day)})
    knowledge = Knowledge(repo.evidence(), repo.decide().verdicts, repo.issues.values(), policy, repo.now)
    excerpts = [replace(excerpt, job=replace(excerpt.job, run=run)) for excerpt in jobs or [red()]]
    ended = replace(RunStatus(run, 1, 1, START, START, conclusion=RED), **status or {})
    return decide_rerun(ended, excerpts, knowledge, repo.now, **others)


def refusal(*arguments, **options):
    rerun, reason = ruling(*arguments, **options)
    assert not rerun, reason
    return reason


@pytest.fixture
def flaky():
    repo = Repo()
    repo.run(RETRY, PASS)
    return repo


def test_an_unknown_failure_is_rerun_only_on_trunk():
    assert "will show whether it is flaky" in ruling(Repo(), TRUNK).reason
    assert "not known to be flaky" in refusal(Repo(), BRANCH)


def test_one_proved_flake_is_enough_unless_it_is_the_branchs_own_or_a_blip(flaky):
    assert ruling(flaky, FORK) == (True, f"In {LINUX}, test_slice has flaked before.")
    own, blipped = Repo(), Repo()
    own.run(RETRY, branch=BRANCH.branch)
    blipped.run(PASS, FAIL, PASS)
    assert refusal(own, BRANCH)
    assert refusal(blipped, BRANCH)


def test_a_branch_is_rerun_only_for_a_way_in_which_the_test_has_flaked(flaky):
    repo = Repo()
    repo.run(replace(RETRY, shape="old"), PASS)
    old, new = (red({TEST: replace(FAIL, shape=shape)}) for shape in ("old", "new"))
    assert "never flaked" in refusal(repo, BRANCH, new)
    assert ruling(repo, BRANCH, old).rerun
    assert ruling(repo, TRUNK, new).rerun
    # Where either has no shape, nothing tells them apart.
    assert ruling(repo, BRANCH).rerun
    assert ruling(flaky, BRANCH, new).rerun


def test_a_disabled_test_is_rerun_only_where_it_is_disabled():
    repo = Repo()
    repo.open("linux")
    assert ruling(repo, BRANCH).rerun
    assert refusal(repo, BRANCH, red(name=WINDOWS))
    assert "fixes #1" in refusal(repo, BRANCH, fixes=Fixes(frozenset([1])))


def test_one_unexplained_test_or_job_is_enough_to_say_no(flaky):
    assert "test_other" in refusal(flaky, BRANCH, red({TEST: FAIL, OTHER: FAIL}))
    assert "lint" in refusal(flaky, BRANCH, red(), red({}, "lint"))
    assert ruling(flaky, BRANCH, red({TEST: FAIL, OTHER: RETRY})).rerun


def test_what_is_broken_is_not_rerun(flaky):
    flaky.run(FAIL, FAIL, FAIL)
    assert "broken on trunk" in refusal(flaky, TRUNK)
    assert "broken on trunk" in refusal(flaky, BRANCH)


def test_only_a_few_unknown_tests_are_rerun():
    failures = [(TestId("suite", f"test_{number}"), FAIL) for number in range(6)]
    assert ruling(Repo(), TRUNK, red(dict(failures[:5]))).rerun
    assert "6 tests failed" in refusal(Repo(), TRUNK, red(dict(failures)))


@pytest.mark.parametrize(
    "job",
    [
        red({TEST: replace(FAIL, doubt=Doubt.PSEUDO_TEST)}),
        red(conclusion=Conclusion.TIMED_OUT),
        red(steps=(Step(1, "Test", RED), Step(2, "Deploy", RED))),
        red(name="rerun-disabled"),
        red({}, "deploy"),
    ],
)
def test_a_job_that_its_tests_do_not_explain_is_not_rerun(flaky, job):
    assert refusal(flaky, TRUNK, job)


def test_a_run_that_stopped_at_a_known_flake_is_rerun(flaky):
    cut = Reading(1000, 1, incomplete=True)
    assert ruling(flaky, BRANCH, red(reading=cut)).rerun
    assert "not known to be flaky" in refusal(flaky, BRANCH, red({OTHER: FAIL}, reading=cut))
    assert ruling(flaky, TRUNK, red(reading=cut)).rerun
    assert ruling(flaky, BRANCH, red({TEST: replace(FAIL, crashed=True)}, reading=cut)).rerun


def test_a_failure_that_the_guard_caught_is_rerun_only_where_that_can_mend_the_guard():
    repo = Repo()
    repo.run(*[replace(RETRY, shape="old"), *[PASS] * 30] * 3)
    repo.sync()
    old, new = (red({TEST: Result(failures=5, shape=shape)}) for shape in ("old", "new"))
    assert "never flaked" in refusal(repo, BRANCH, new)
    assert "every try" in refusal(repo, FORK, old)
    assert ruling(repo, BRANCH, old).rerun
    assert ruling(repo, TRUNK, new).rerun
    assert ruling(repo, FORK, red({TEST: Result(failures=1, shape="old")})).rerun


def test_a_job_that_fail_fast_cancelled_is_no_obstacle_but_one_that_hung_is(flaky):
    assert ruling(flaky, BRANCH, red(), red({}, WINDOWS, conclusion=CANCELLED, end=6)).rerun
    assert refusal(flaky, BRANCH, red(), red({}, WINDOWS, conclusion=CANCELLED, end=360))
    assert refusal(flaky, BRANCH, red(), red({OTHER: FAIL}, WINDOWS, conclusion=CANCELLED, end=6))
    assert refusal(flaky, BRANCH, red(), red({}, "deploy", conclusion=CANCELLED, end=6))


def test_an_all_green_job_is_no_obstacle_until_it_has_failed_by_itself(flaky):
    jobs = red(), red({}, "All tests passed", start=5, end=6)
    assert ruling(flaky, BRANCH, *jobs).rerun
    assert refusal(flaky, BRANCH, red(), red({}, "deploy", start=5, end=6))
    assert refusal(flaky, BRANCH, red(), red({}, "e2e", start=5, end=6, steps=(Step(1, "Run tests", RED),)))
    assert refusal(flaky, BRANCH, red(end=0), red({}, "lint", end=0))
    flaky.run(None, on="All tests passed", conclusion=RED)
    assert refusal(flaky, BRANCH, *jobs)


@pytest.mark.parametrize(
    ("name", "done", "stopped_in", "expected"),
    [
        (WINDOWS, [], "Install", True),
        (WINDOWS, ["Install"], "Run ci/run.sh windows", True),
        ("Oldest compiler", ["Install"], "Run ci/run.sh linux", True),
        (WINDOWS, ["Install", "Run ci/run.sh windows"], "Upload the logs", True),
        (WINDOWS, ["Install", "Run ci/run.sh windows"], "Post Check out", True),
        (WINDOWS, ["Install", "Run ci/run.sh windows"], "Ship it", False),
        ("infrastructure", [], "Roll out", False),
    ],
)
def test_a_cancelled_job_is_repeated_only_if_it_got_no_further_than_tests(
    flaky, name, done, stopped_in, expected
):
    failed = red(steps=steps("Install", stopped_in="Run ci/run.sh linux"))
    its_steps = steps(*done, stopped_in=stopped_in, how=CANCELLED)
    cancelled = red({}, name, conclusion=CANCELLED, end=6, steps=its_steps)
    assert ruling(flaky, BRANCH, failed, cancelled).rerun is expected


def test_a_job_that_does_work_passes_for_an_all_green_one_only_if_it_has_followed_a_failure_before(flaky):
    idle = red({}, "last", start=5, end=6, steps=steps(stopped_in="Decide"))
    busy = red({}, "last", start=5, end=6, steps=steps("Log in", stopped_in="Roll out"))
    assert ruling(flaky, BRANCH, red(), idle).rerun
    assert refusal(flaky, BRANCH, red(), busy)

    earlier = flaky.run(FAIL, conclusion=RED)
    flaky.jobs.append((Job(earlier, 1, "last", flaky.now, flaky.now + MINUTE, conclusion=RED), {}))
    assert ruling(flaky, BRANCH, red(), busy).rerun


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        *(
            (name, False)
            for name in ("Release", "Run terraform apply", "Run docker push x", "Build and push")
        ),
        *((name, False) for name in ("Publish latest image", "Publish to TestPyPI", "Redeploy staging")),
        *((name, True) for name in ("Publish tests", "Publish the test summary")),
        *((name, True) for name in ("Release build", "Build (Release)", "Run docker/build-push-action@v6")),
    ],
)
def test_a_step_before_the_tests_is_known_for_a_deploy_by_its_name(flaky, step, expected):
    assert ruling(flaky, TRUNK, red(steps=steps(step, stopped_in="Smoke tests"))).rerun is expected


@pytest.mark.parametrize(
    ("name", "conclusion", "expected"),
    [
        ("Deploy a preview", Conclusion.SUCCESS, False),
        ("Deploy a preview", Conclusion.SKIPPED, True),
        ("Deploy the report to Pages", Conclusion.SUCCESS, True),
        ("Stop the servers", Conclusion.SUCCESS, True),
    ],
)
def test_a_step_that_runs_despite_the_failure_may_deploy_too(flaky, name, conclusion, expected):
    listed = (*steps(stopped_in="Run tests"), Step(4, name, conclusion))
    assert ruling(flaky, TRUNK, red(steps=listed)).rerun is expected


@pytest.mark.parametrize(
    ("run", "status", "reason"),
    [
        (TRUNK, {"attempt": 2, "finished": 2}, "re-run already"),
        (TRUNK, {"finished": 0}, "not ended"),
        (TRUNK, {"conclusion": CANCELLED}, "not end in failure"),
        (replace(TRUNK, created_at=START - timedelta(days=1)), {}, "a day old"),
        (replace(TRUNK, trigger=Trigger.MANUAL), {}, "not started by"),
        (replace(TRUNK, trigger=Trigger.MERGE_QUEUE), {}, "not started by"),
        (replace(TRUNK, trigger=Trigger.PULL_REQUEST_TARGET), {}, "not started by"),
    ],
)
def test_some_runs_are_left_alone_whatever_they_failed_on(flaky, run, status, reason):
    assert reason in refusal(flaky, run, status=status)


def test_only_a_newer_run_of_its_own_workflow_and_branch_stands_in_the_way(flaky):
    newer = replace(TRUNK, id=901, trigger=Trigger.MANUAL)
    assert "newer run" in refusal(flaky, TRUNK, others=[newer])
    unrelated = [replace(newer, **{field: "another"}) for field in ("workflow", "branch", "owner")]
    assert ruling(flaky, TRUNK, others=[TRUNK, *unrelated]).rerun


def test_forks_get_at_most_half_of_a_days_reruns(flaky):
    by_fork, yesterday = Rerun(1, START, from_fork=True), Rerun(2, START - timedelta(days=1))
    assert "Forks" in refusal(flaky, FORK, per_day=3, asked=[by_fork])
    assert ruling(flaky, BRANCH, per_day=2, asked=[by_fork, yesterday]).rerun
    assert "per_day (1)" in refusal(flaky, BRANCH, per_day=1, asked=[by_fork])
