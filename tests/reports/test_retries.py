import pytest

from flakewarden.model.results import Doubt, Outcome
from tests.reports.build import (
    FAILURE,
    SKIPPED,
    attempts,
    case,
    element,
    go_suite,
    only_result,
    properties,
    read,
    suite,
)

SHARED = Doubt.SHARED_TITLE
TEARDOWN = '<error message="failed on teardown with &quot;untidy&quot;"/>'


def pytest_suite(*cases, tests=99, at="10:00"):
    return suite(*cases, name="pytest", tests=tests, timestamp=f"2026-01-05T{at}:00")


def gradle_suite(*cases):
    return suite("<properties/>", *cases, "<system-out/><system-err/>", name="s", hostname="ci")


def test_two_tests_with_one_title_are_a_failure_and_no_flake():
    result = only_result(read(suite(case("t", FAILURE), case("t"))))
    assert (result.outcome, result.doubt) == (Outcome.FAILED, SHARED)


@pytest.mark.parametrize(
    "series",
    [[""] * 50, [""] * 49 + [FAILURE], ["", "", FAILURE, *[""] * 46, SKIPPED]],
    ids=["green", "last fails", "mixed"],
)
def test_the_repeats_of_a_rerun_disabled_job_keep_their_true_counts(series):
    report = read(pytest_suite(*(case("t", child) for child in series), case("off", SKIPPED), tests=51))
    assert attempts(report)["t"] == (series.count(""), series.count(FAILURE), series.count(SKIPPED), SHARED)


def test_a_skip_in_another_shard_casts_no_doubt_on_a_flake():
    assert attempts(read(suite(case("t", SKIPPED)), suite(case("t", "<flakyFailure/>")))) == {"t": (1, 1, 1)}


def test_go_repeats_are_retries():
    assert attempts(read(go_suite(case("TestA", FAILURE), case("TestA")))) == {"TestA": (1, 1, 0)}


def test_gradle_repeats_are_retries_if_failures_lead_to_one_pass():
    cases = [case("retried()", FAILURE), case("retried()"), case("twins()"), case("twins()", FAILURE)]
    report = read(gradle_suite(*cases, case("[1] a", FAILURE), case("[1] a")))
    assert attempts(report) == {
        "retried()": (1, 1, 0),
        "twins()": (1, 1, 0, SHARED),
        "[1] a": (1, 1, 0, SHARED),
    }


@pytest.mark.parametrize(
    ("repetitions", "expected"),
    [
        (["First Run", "Retry 1"], (1, 1, 0)),
        (["First Run", "Retry 1", "Retry 2"], (1, 2, 0)),
        (["First Run", "Retry 1", "First Run"], (1, 2, 0, SHARED)),
        (["iPhone 16", "iPad Air"], (1, 1, 0, SHARED)),
    ],
)
def test_xcodes_repeats_are_retries_if_all_but_one_say_so(repetitions, expected):
    *failed, passed = (properties({"repetition": name}) for name in repetitions)
    report = read(suite(*(case("t()", FAILURE, mark) for mark in failed), case("t()", passed)))
    assert attempts(report) == {"t()": expected}


def test_a_suite_that_only_resembles_gradles_has_no_retries():
    report = read(element("testsuites", gradle_suite(case("t", FAILURE), case("t"))))
    assert attempts(report) == {"t": (1, 1, 0, SHARED)}


def test_pytests_bare_entries_are_failed_attempts_when_the_total_leaves_them_out():
    assert attempts(read(pytest_suite(case("t"), case("t"), tests=1))) == {"t": (1, 1, 0)}


@pytest.mark.parametrize("total", [1, 2])
def test_a_bare_entry_and_then_a_failing_one_from_pytest_are_two_failures(total):
    assert attempts(read(pytest_suite(case("t"), case("t", FAILURE), tests=total))) == {"t": (0, 2, 0)}


def test_a_test_that_used_up_its_tries_reveals_retries_that_subtests_hid():
    report = read(pytest_suite(case("a"), case("a"), case("a", FAILURE), case("b"), case("b")))
    assert attempts(report) == {"a": (0, 3, 0), "b": (1, 1, 0)}


def test_running_everything_three_times_makes_nothing_flaky():
    report = read(pytest_suite(*[case("a"), case("b")] * 2, case("a", FAILURE), case("b"), tests=6))
    assert attempts(report) == {"a": (2, 1, 0, SHARED), "b": (3, 0, 0, SHARED)}


def test_a_failure_and_its_teardown_error_are_one_attempt_and_no_sign_of_retries():
    report = read(pytest_suite(case("a", FAILURE), case("a", TEARDOWN), case("b"), case("b"), tests=3))
    assert attempts(report) == {"a": (0, 1, 0), "b": (2, 0, 0, SHARED)}
    assert len(report.results["s", "a"].shapes) == 2


def test_a_cut_before_the_last_try_of_a_broken_test_makes_no_flake():
    whole = pytest_suite(case("t"), case("t"), case("t", FAILURE), tests=1)
    assert only_result(read(whole[: whole.index("<failure")])).doubt is SHARED


def test_a_later_run_of_just_the_failures_is_a_retry_in_whatever_order_the_files_come():
    first, again = pytest_suite(case("a"), case("b", FAILURE)), pytest_suite(case("b"), at="10:05")
    assert attempts(read(first, again)) == attempts(read(again, first)) == {"a": (1, 0, 0), "b": (1, 1, 0)}


@pytest.mark.parametrize(
    "files",
    [
        [pytest_suite(case("t", FAILURE), case("a")), pytest_suite(case("t"), case("a"), at="10:05")],
        [pytest_suite(case("t", FAILURE)), pytest_suite(case("own"), case("t"), at="10:05")],
        [pytest_suite(case("t", FAILURE)), pytest_suite(case("t"), at="09:55")],
        [suite(case("t", FAILURE)), suite(case("t"))],
    ],
    ids=["second environment", "second project", "pass came first", "unknown runner"],
)
def test_any_other_pass_in_another_file_is_no_retry(files):
    assert attempts(read(*files))["t"] == (1, 1, 0, SHARED)


def test_two_gradle_methods_with_one_display_name_are_no_retry():
    report = read(gradle_suite(case("returns empty", FAILURE), case("returns empty")))
    assert attempts(report) == {"returns empty": (1, 1, 0, SHARED)}


def test_an_environment_that_stopped_at_its_first_failure_is_not_retried_by_the_next():
    report = read(pytest_suite(case("a", FAILURE)), pytest_suite(case("a"), case("b"), at="10:01"))
    assert attempts(report)["a"] == (1, 1, 0, SHARED)
