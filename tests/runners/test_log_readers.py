"""What each runner's log is read as. Real runners printed the files, but for nextest and gotestsum."""

import json
from pathlib import Path

import pytest

from flakewarden.reports import Source, read_reports
from flakewarden.runners.cargo.panics import failure_from
from flakewarden_shared.failures import shape_id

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


def failures_in(tmp_path, text):
    (tmp_path / "job.log").write_text(text, encoding="utf-8")
    results = read_reports([Source(tmp_path / "job.log", "job.log")]).results
    return {test.name: result for test, result in results.items() if result.failures}


def test_a_result_line_that_a_go_test_logged_is_no_failure(tmp_path):
    log = """\
--- FAIL: TestTool (0.00s)
    tool_test.go:9: it printed --- FAIL: TestGhost (0.00s)
FAIL
FAIL\texample.com/shop\t0.002s
"""
    assert list(failures_in(tmp_path, log)) == ["TestTool"]


def test_each_line_of_a_plain_go_log_goes_to_the_test_that_logged_it(tmp_path):
    log = """\
--- FAIL: TestCart (0.00s)
    --- FAIL: TestCart/empty (0.00s)
        cart_test.go:9: of the subtest
    cart_test.go:11: of the parent
printed by the next test
--- FAIL: TestSilent (0.00s)
FAIL
FAIL\texample.com/shop\t0.002s
"""
    assert {name: result.message for name, result in failures_in(tmp_path, log).items()} == {
        "TestCart": "cart_test.go:11: of the parent",
        "TestCart/empty": "cart_test.go:9: of the subtest",
        "TestSilent": "",
    }


def test_a_go_event_says_which_of_two_parallel_tests_logged_a_line(tmp_path):
    printed = [
        ("TestA", "=== RUN   TestA"),
        ("TestB", "=== RUN   TestB"),
        ("TestA", "    a_test.go:3: late"),
        ("TestA", "--- FAIL: TestA (0.00s)"),
        ("TestB", "--- PASS: TestB (0.00s)"),
        ("", "FAIL"),
        ("", "FAIL\tshop\t0.01s"),
    ]
    events = ({"Time": "", "Action": "output", "Package": "shop", "Test": t, "Output": o} for t, o in printed)
    log = "".join(f"2026-01-05T10:00:00.1Z {json.dumps(event, separators=(',', ':'))}\n" for event in events)
    assert failures_in(tmp_path, log)["TestA"].message == "a_test.go:3: late"


def test_a_line_that_pytest_cut_has_no_shape(tmp_path):
    log = """\
=== short test summary info ===
FAILED test_a.py::test_whole - KeyError: 'row'
FAILED test_a.py::test_cut - KeyError: 'r...
=== 2 failed in 0.10s ===
"""
    shapes = {name: result.shape for name, result in failures_in(tmp_path, log).items()}
    assert shapes == {"test_whole": shape_id("KeyError: 'row'"), "test_cut": ""}


def test_nextests_aborts_and_timeouts_have_the_shapes_of_its_report(tmp_path):
    log = """\
    Starting 2 tests across 1 binary
     SIGABRT [   0.004s] shop aborts
  stdout ───
    running 1 test
    (test aborted with signal 6: SIGABRT)
     TIMEOUT [   1.002s] shop hangs
  stdout ───
    running 1 test
    (test timed out)
     Summary [   1.003s] 2 tests run: 0 passed, 1 failed, 1 timed out, 0 skipped
"""
    shapes = {name: result.shape for name, result in failures_in(tmp_path, log).items()}
    assert shapes == {"aborts": shape_id("process aborted with signal 6 (SIGABRT)"), "hangs": ""}


@pytest.mark.parametrize(
    ("printed", "reported"),
    [
        ("connecting", 'Error: "refused"'),
        ("---- adds stdout ----", "note: test did not panic as expected at src/lib.rs:6:28"),
        ("thread '<unnamed>' panicked at a.rs:5:41:\ninner", "thread 'adds' panicked at a.rs:5:65:\nouter"),
    ],
    ids=["a returned error", "no panic", "another thread"],
)
def test_what_a_rust_test_prints_before_its_failure_is_left_out_as_in_nextests_report(printed, reported):
    assert failure_from(f"running 1 test\n{printed}\n{reported}\n").shape == shape_id(reported)
