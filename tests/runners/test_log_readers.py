"""What each runner's log is read as. Real runners printed the files, but for nextest and gotestsum."""

from pathlib import Path

import pytest

from flakewarden.reports import Source, read_reports

LOGS = Path(__file__).parents[1] / "reports" / "logs"


def outcomes(log):
    report = read_reports([Source(LOGS / log, log)])
    failed = {str(test): result.outcome for test, result in report.results.items() if result.failures}
    return failed, not report.incomplete


@pytest.mark.parametrize("log", ["pytest-nested.log", "pytest-verbose-reruns.log"])
def test_pytest_is_not_fooled_by_sessions_that_its_tests_run(log):
    names = ["bad", "p[a] - b]", "p[x y]", "p[[]", "strict", "inner[-q]", "inner[-v]"]
    failed = [*(f"test_{name} (tests.test_a)" for name in names), "test_u (tests.test_a.TestU)"]
    assert outcomes(log) == (dict.fromkeys(failed, "failed"), True)


@pytest.mark.parametrize("log", ["go-plain.log", "go-verbose.log"])
def test_go_names_the_test_that_hung_and_not_one_that_was_only_printed(log):
    cart = [f"{name} (example.com/shop/cart)" for name in ("TestBad", "TestBad/a_b", "TestOnce", "Example")]
    assert outcomes(log) == (dict.fromkeys([*cart, "TestHangs (example.com/shop/hang)"], "failed"), False)


def test_maven_tells_a_flake_from_failures_that_it_retried():
    failed, whole = outcomes("maven-retried.log")
    assert failed.pop("wobbles (com.shop.CartTest)") == "flaky"
    assert (
        failed["parses(String)[2] (com.shop.CartTest)"]
        == failed["isFree (com.shop.CartTest$Empty)"]
        == "failed"
    )
    assert (len(failed), whole) == (4, True)


def test_gradle_names_nested_classes_and_parameters():
    failed, whole = outcomes("gradle.log")
    assert {"[2] b.c (CartTest)", "isFree() (CartTest$Empty)", "totals() (CartTest)"} < failed.keys()
    assert (len(failed), whole) == (5, True)


def test_gotestsum_shows_a_flake_by_leaving_it_out_of_the_next_round():
    assert outcomes("gotestsum.log") == ({"TestBad (cart)": "failed", "TestOnce (cart)": "flaky"}, True)


def test_cargo_spells_suites_as_nextest_does():
    assert outcomes("cargo.log") == (
        {"tests::totals (shop-core)": "failed", "pays (shop-core::api)": "failed"},
        True,
    )


def test_nextest_shows_retries_and_its_tests_output_is_no_run():
    assert outcomes("nextest.log") == ({"pays (shop::api)": "failed", "wobbles (shop)": "flaky"}, True)


def test_unittest_joins_subtests():
    assert outcomes("unittest.log") == ({"test_rates (test_u.Cart)": "failed"}, True)
