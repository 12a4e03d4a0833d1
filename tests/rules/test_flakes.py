"""What is a flake, and how many flakes some failures are."""

from dataclasses import replace

import pytest

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Conclusion, Trigger
from flakewarden.model.results import Doubt, Result
from flakewarden.rules.flakes import Proof
from flakewarden.rules.verdicts import Kind, Status
from tests.rules.builders import (
    FAIL,
    LINUX,
    LOST,
    MACOS,
    PASS,
    RERUN_LINUX,
    RETRY,
    SKIP,
    TEST,
    WINDOWS,
    Repo,
)

OTHER = TestId("tests.test_io", "test_read")
QUEUE = {"branch": "gh-readonly-queue/main/pr-7-abc", "trigger": Trigger.MERGE_QUEUE}
BLIP = (PASS, FAIL, PASS)


@pytest.fixture
def ci():
    return Repo()


def proofs(ci):
    return [flake.proof for flake in ci.verdict().flakes]


def test_a_failure_and_a_pass_within_one_job_is_a_retry(ci):
    ci.run(RETRY)
    assert proofs(ci) == [Proof.RETRY]


def test_a_failure_with_no_proof_is_no_flake_and_the_verdict_says_why(ci):
    ci.run(PASS, FAIL)
    assert ci.verdict().status is Status.FAILING
    assert "nothing shows that the same code can pass there" in ci.verdict().reason


@pytest.mark.parametrize("branch", ["main", "fix"])
def test_a_pass_in_a_later_attempt_is_a_rerun(ci, branch):
    ci.attempt(ci.run(FAIL, branch=branch), {LINUX: PASS})
    [flake] = ci.verdict().flakes
    assert (flake.proof, flake.job.attempt, flake.passed_in.attempt) == (Proof.RERUN, 1, 2)


def test_a_pass_in_an_earlier_attempt_or_run_proves_nothing(ci):
    ci.attempt(ci.run(PASS, sha="a"), {LINUX: FAIL})
    ci.run(FAIL, sha="a", trigger=Trigger.SCHEDULE)
    assert proofs(ci) == []


@pytest.mark.parametrize(("branch", "expected"), [("main", [Proof.RERUN]), ("fix", [])])
def test_a_later_run_on_the_same_commit_is_proof_only_on_trunk(ci, branch, expected):
    ci.run(FAIL, PASS, sha="a", branch=branch)
    assert proofs(ci) == expected


@pytest.mark.parametrize("again", [{WINDOWS: PASS}, {LINUX: SKIP}, {LINUX: LOST}, {RERUN_LINUX: PASS}])
def test_only_a_pass_in_that_job_makes_a_rerun(ci, again):
    ci.attempt(ci.run(FAIL), again)
    assert proofs(ci) == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("linux shard {}", [Proof.RERUN]),
        ("tests ({}/3)", [Proof.RERUN]),
        ("tests (3.12, {} of 3)", [Proof.RERUN]),
        ("e2e / chunk-{}", [Proof.RERUN]),
        ("test (shard={})", [Proof.RERUN]),
        ("test (shard: {}/4)", [Proof.RERUN]),
        ("tests (3.1{}/3.13)", []),
        ("tests ({})", []),
    ],
)
def test_a_test_may_move_between_the_shards_of_a_job(ci, name, expected):
    ci.attempt(ci.run(FAIL, on=name.format(1)), {name.format(2): PASS})
    assert proofs(ci) == expected


def test_a_failure_between_two_passing_trunk_commits_is_a_blip(ci):
    after = ci.run(*BLIP)
    [flake] = ci.verdict().flakes
    assert (flake.proof, flake.passed_in.run) == (Proof.BLIP, after)


@pytest.mark.parametrize(
    "results",
    [
        (FAIL, PASS),
        (PASS, FAIL),
        (PASS, FAIL, FAIL, PASS),
        (PASS, FAIL, SKIP, PASS),
        (PASS, LOST, FAIL, PASS),
    ],
    ids=["first", "last", "two in a row", "beside a skip", "beside a lost report"],
)
def test_a_blip_needs_a_pass_on_each_nearest_commit(ci, results):
    ci.run(*results)
    assert proofs(ci) == []


def test_a_cancelled_job_does_not_stand_between_commits(ci):
    ci.run(PASS, FAIL)
    ci.run(LOST, conclusion=Conclusion.CANCELLED)
    ci.run(PASS)
    assert proofs(ci) == [Proof.BLIP]


def test_commits_are_in_the_order_of_their_runs_however_late_a_job_ends(ci):
    first = ci.run(LOST)
    ci.run(FAIL, PASS)
    ci.wait(days=2)
    ci.attempt(first, {LINUX: PASS})
    assert proofs(ci) == [Proof.BLIP]


@pytest.mark.parametrize("where", [{"branch": "fix"}, QUEUE])
def test_there_are_no_blips_on_a_branch_or_in_the_merge_queue(ci, where):
    ci.run(PASS)
    ci.run(*BLIP, **where)
    ci.run(PASS)
    assert proofs(ci) == []


def test_another_trunk_branch_lends_no_neighbours():
    ci = Repo(jobs={"trunk": ["main", "release"]})
    ci.run(PASS)
    ci.run(FAIL, branch="release", trigger=Trigger.PUSH)
    ci.run(PASS)
    assert proofs(ci) == []


@pytest.mark.parametrize("names", [(LINUX, WINDOWS), ("linux 3.11", "linux 3.12")])
@pytest.mark.parametrize(("third", "expected"), [(FAIL, []), (SKIP, []), (PASS, [Proof.BLIP])])
def test_a_commit_that_several_jobs_ran_and_all_failed_is_no_blip(ci, names, third, expected):
    ci.matrix(dict.fromkeys(names, PASS))
    ci.matrix(dict.fromkeys(names, FAIL) | {MACOS: third})
    ci.matrix(dict.fromkeys(names, PASS))
    assert proofs(ci) == expected


def test_a_test_that_four_jobs_break_and_mend_again_and_again_is_left_on(ci):
    for result in (PASS, *(FAIL, PASS) * 12):
        ci.matrix({f"linux 3.{minor}": result for minor in range(10, 14)})
    assert (proofs(ci), ci.sync()) == ([], [])


@pytest.mark.parametrize("by_schedule", [False, True])
def test_a_failure_that_its_rerun_repeats_is_no_flake(ci, by_schedule):
    for _ in range(8):
        ci.run(PASS)
        run = ci.matrix({LINUX: FAIL, WINDOWS: PASS})
        if by_schedule:
            ci.run(FAIL, sha=run.sha, trigger=Trigger.SCHEDULE)
        else:
            ci.attempt(run, {LINUX: FAIL})
    ci.run(PASS)
    assert (proofs(ci), ci.verdict().status) == ([], Status.HEALTHY)


def test_blips_with_errors_of_their_own_are_breakages(ci):
    for shape in "abab", "cdef":
        for letter in shape:
            ci.matrix({LINUX: PASS, WINDOWS: PASS})
            ci.matrix({LINUX: replace(FAIL, shape=letter), WINDOWS: PASS})
    ci.run(PASS)
    assert (ci.verdict().score, ci.sync()) == (2, [])


def test_a_blip_waits_for_older_runs_that_are_still_unread(ci):
    ci.run(PASS, FAIL)
    ci.unread_since = ci.now
    ci.run(PASS)
    assert proofs(ci) == []


def test_flakes_in_one_run_count_once(ci):
    ci.attempt(ci.matrix({LINUX: RETRY, WINDOWS: RETRY, MACOS: FAIL}), {MACOS: RETRY})
    assert ci.verdict().score == 1


def test_failures_with_no_pass_between_them_count_once(ci):
    for run in [ci.run(FAIL) for _ in range(4)]:
        ci.attempt(run, {LINUX: PASS})
    assert ci.verdict().score == 1


def test_passes_elsewhere_do_not_part_the_failures_of_one_job(ci):
    for run in [ci.matrix({LINUX: FAIL, WINDOWS: PASS}) for _ in range(4)]:
        ci.attempt(run, {LINUX: PASS})
    assert ci.verdict().score == 1


def test_a_retrys_pass_parts_two_failures(ci):
    ci.run(RETRY, RETRY)
    assert ci.verdict().score == 2


def test_three_trunk_failures_in_a_job_are_a_breakage_until_it_passes(ci):
    ci.run(RETRY, RETRY, RETRY, FAIL, FAIL)
    assert ci.verdict().status is Status.DUE
    ci.run(SKIP, FAIL)
    assert (ci.verdict().status, ci.sync()) == (Status.BROKEN, [])
    ci.run(PASS)
    assert ci.verdict().status is Status.DUE


def test_failures_on_a_branch_or_in_three_different_jobs_are_no_breakage(ci):
    ci.run(FAIL, FAIL, FAIL, branch="fix")
    ci.matrix({LINUX: FAIL, WINDOWS: FAIL, MACOS: FAIL})
    assert ci.verdict().status is Status.FAILING


def test_a_late_pass_on_an_old_commit_does_not_end_a_breakage(ci):
    old = ci.run(PASS)
    ci.run(FAIL, FAIL, FAIL)
    ci.attempt(old, {LINUX: PASS})
    assert ci.verdict().status is Status.BROKEN


@pytest.mark.parametrize("other_job", [WINDOWS, LINUX], ids=["another name", "the same name"])
def test_always_failing_in_one_job_and_passing_in_another_is_no_flake(ci, other_job):
    for _ in range(20):
        ci.attempt(ci.run(FAIL), {LINUX: FAIL})
    ci.jobs += [(replace(job, name=other_job, key="twin"), {TEST: PASS}) for job, _ in ci.jobs]
    assert proofs(ci) == []


@pytest.mark.parametrize(
    ("doubt", "why"),
    [(Doubt.SHARED_TITLE, "share its title"), (Doubt.PSEUDO_TEST, "outside any"), (Doubt.PARENT, "subtest")],
)
def test_namesakes_pseudo_tests_and_parents_never_flake(ci, doubt, why):
    ci.run(PASS, *(replace(FAIL, doubt=doubt), PASS, replace(RETRY, doubt=doubt)) * 8)
    assert proofs(ci) == []
    assert why in ci.verdict().reason


@pytest.mark.parametrize(("failed", "ran", "flakes"), [(10, 33, 0), (10, 34, 1), (9, 9, 1)])
def test_nothing_flakes_in_a_job_where_ten_tests_and_30_percent_failed(ci, failed, ran, flakes):
    tests = {TEST: RETRY} | {TestId("suite", f"test_{n}"): FAIL for n in range(failed - 1)}
    ci.matrix({LINUX: tests}, others=ran - failed)
    assert len(proofs(ci)) == flakes


def test_an_outage_is_no_breakage(ci):
    tests = {TEST: FAIL} | {TestId("suite", f"test_{n}"): FAIL for n in range(10)}
    ci.run(tests, tests, tests, others=0)
    assert ci.verdict().status is Status.UNTESTED


@pytest.mark.parametrize("how", [{"on": RERUN_LINUX}, {"on": "Linux, RERUN_DISABLED_tests"}])
def test_nothing_flakes_in_a_rerun_disabled_job(ci, how):
    ci.run(*[Result(passes=40, failures=10)] * 3, **how)
    assert proofs(ci) == []


def test_a_report_may_say_that_its_job_is_rerun_disabled_but_repeats_do_not(ci):
    ci.run(Result(passes=40, failures=10))
    assert proofs(ci) == [Proof.RETRY]
    [(job, tests)] = ci.jobs
    ci.jobs = [(replace(job, reading=replace(job.reading, rerun_disabled=True)), tests)]
    assert proofs(ci) == []


@pytest.mark.parametrize(
    "origin",
    [
        {"from_fork": True},
        {"trigger": Trigger.OTHER},
        {"trigger": Trigger.PULL_REQUEST_TARGET},
    ],
)
def test_what_a_stranger_may_have_written_is_neither_a_flake_nor_a_proof(ci, origin):
    ci.run(RETRY, **origin)
    ci.run(FAIL, sha="a")
    ci.run(PASS, sha="a", **origin)
    assert proofs(ci) == []


def test_a_report_whose_job_is_unsure_proves_only_retries(ci):
    ci.attempt(ci.run(FAIL, attributed=False), {LINUX: PASS})
    ci.attempt(ci.run(FAIL), {LINUX: PASS}, attributed=False)
    ci.run(*BLIP, RETRY, attributed=False)
    assert proofs(ci) == [Proof.RETRY]


def test_one_commit_gives_one_blip_in_however_many_runs(ci):
    for sha, result in (("good", PASS), ("bad", FAIL), ("revert", PASS)):
        for name in ("unit", "coverage", "asan"):
            ci.matrix({f"{name} (linux)": result, WINDOWS: PASS}, sha=sha)
    assert (ci.verdict().score, ci.sync()) == (1, [])


@pytest.mark.parametrize(("ended", "expected"), [("cancelled", []), ("success", [Proof.BLIP])])
def test_a_failure_that_cancels_the_other_platforms_is_no_blip(ci, ended, expected):
    ci.matrix({LINUX: PASS, WINDOWS: PASS})
    ci.matrix({LINUX: FAIL, WINDOWS: LOST})
    ci.jobs[-1] = replace(ci.jobs[-1][0], conclusion=Conclusion(ended)), {}
    ci.matrix({LINUX: PASS, WINDOWS: PASS})
    assert proofs(ci) == expected


def steady_then(ci, failure, passes=100):
    sound = dict.fromkeys(failure, PASS)
    ci.run(*[sound] * passes)
    ci.run(*(failure, sound) * 5)


@pytest.mark.parametrize("result", [FAIL, RETRY], ids=["on every try", "until a retry"])
def test_steady_tests_that_fail_together_for_some_hours_may_be_in_an_outage(ci, result):
    steady_then(ci, {TEST: result, OTHER: result})
    assert (ci.verdict().score, ci.sync()) == (1, [])
    assert "12 hours count once" in ci.verdict().reason


def test_tests_that_go_on_failing_together_after_12_hours_are_flaky(ci):
    both = {TEST: RETRY, OTHER: RETRY}
    steady_then(ci, both)
    ci.wait(hours=12)
    ci.run(both, PASS, both, PASS)
    assert (ci.verdict().status, ci.verdict().score) == (Status.DUE, 3)


def test_a_second_outage_is_one_more_flake(ci):
    steady_then(ci, {TEST: FAIL, OTHER: FAIL})
    ci.wait(days=1)
    steady_then(ci, {TEST: FAIL, OTHER: FAIL})
    assert ci.verdict().score == 2


@pytest.mark.parametrize(
    ("failure", "passes"),
    [({TEST: FAIL}, 100), ({TEST: FAIL, OTHER: FAIL}, 99)],
    ids=["alone", "never steady"],
)
def test_no_outage_is_supposed_of_other_failures(ci, failure, passes):
    steady_then(ci, failure, passes)
    assert ci.verdict().score == 5


def test_seven_comebacks_in_one_job_are_blips_however_long_it_failed(ci):
    ci.run(PASS, *(FAIL, FAIL, PASS) * 6, FAIL, FAIL)
    assert (proofs(ci), ci.verdict().status) == ([], Status.SUSPECT)
    ci.run(FAIL, PASS)
    assert (ci.verdict().status, ci.verdict().score) == (Status.DUE, 7)


def test_lost_reports_make_no_comebacks(ci):
    ci.run(PASS, *(FAIL, LOST) * 10, PASS)
    assert (proofs(ci), ci.verdict().status) == ([], Status.HEALTHY)


def crowd(ci, size, message, hours):
    """Three runs that fail `size` tests, and whose re-runs pass."""
    tests = [TEST, *(TestId(f"suite_{n}", f"test_{n}") for n in range(size - 1))]
    for _ in range(3):
        failed = {it: replace(FAIL, message=message.format(it.name), shape=it.name) for it in tests}
        ci.attempt(ci.run(failed), {LINUX: dict.fromkeys(tests, PASS)})
        ci.wait(hours=hours)


@pytest.mark.parametrize(
    ("size", "message", "hours", "flakes"),
    [
        (25, "ConnectionError: pypi refused", 2, 1),
        (10, "ConnectionError", 2, 1),
        (10, "ConnectionError in {}", 2, 1),
        (9, "ConnectionError", 2, 3),
        (25, "assert False", 2, 3),
        (25, "ConnectionError", 13, 3),
    ],
)
def test_ten_tests_that_fail_for_one_cause_within_hours_are_in_an_outage(ci, size, message, hours, flakes):
    crowd(ci, size, message, hours)
    assert ci.verdict().score == flakes


def test_a_test_is_not_broken_in_a_job_that_no_longer_runs_it(ci):
    ci.run(PASS, FAIL, FAIL, FAIL, on="linux 3.12")
    ci.run(RETRY, RETRY, on="linux 3.13")
    assert ci.verdict().status is Status.BROKEN
    ci.run(RETRY, RETRY, on="linux 3.13")
    assert ci.sync() == [Kind.OPEN]


def test_a_nightly_job_stays_broken_between_its_runs(ci):
    for _ in range(3):
        ci.run(FAIL, on=WINDOWS, trigger=Trigger.SCHEDULE)
        ci.run(*[PASS] * 10)
    assert ci.verdict().status is Status.BROKEN


@pytest.mark.parametrize(("suite", "expected"), [(TEST.suite, Status.HEALTHY), (OTHER.suite, Status.DUE)])
def test_a_test_that_fails_along_with_an_error_of_its_whole_class_is_not_at_fault(ci, suite, expected):
    hook = {TestId(suite, "classMethod"): replace(FAIL, doubt=Doubt.PSEUDO_TEST)}
    for _ in range(3):
        ci.attempt(ci.run({TEST: FAIL} | hook), {LINUX: PASS})
    assert ci.verdict().status is expected
