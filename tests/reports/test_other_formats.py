import json

import pytest

from flakewarden.model.results import Doubt
from tests.reports.build import attempts, ctrf, element, go_log, only_result, read, trx, trx_result


def test_a_trx_test_belongs_to_its_class_without_the_assembly():
    error = "<Output><StdOut>noise</StdOut><ErrorInfo><Message>no</Message><StackTrace>at A</StackTrace>"
    failed = trx_result("C", "Timeout", error + "</ErrorInfo></Output>")
    report = read(trx(trx_result("A", "Passed"), trx_result("B", "NotExecuted"), failed))
    assert (report.passed, report.skipped) == ([("Shop.Cart", "A")], [("Shop.Cart", "B")])
    assert report.results["Shop.Cart", "C"].message == "no\nat A"


def test_the_rows_of_a_data_driven_test_stand_in_for_it():
    rows = element("InnerResults", trx_result("A (1)", "Passed"), trx_result("A (2)", "Failed"))
    assert attempts(read(trx(trx_result("A", "Failed", rows)))) == {"A (1)": (1, 0, 0), "A (2)": (0, 1, 0)}


def test_a_data_driven_test_that_fails_by_itself_is_kept():
    rows = element("InnerResults", trx_result("A (1)", "Passed"))
    assert attempts(read(trx(trx_result("A", "Failed", rows))))["A"] == (0, 1, 0)


@pytest.mark.parametrize(
    "summary",
    [
        '<ResultSummary outcome="Aborted"/>',
        element("ResultSummary", "<RunInfo><Text>The active test run was aborted.</Text></RunInfo>"),
    ],
)
def test_an_aborted_dotnet_run_is_incomplete(summary):
    assert read(trx(trx_result("A", "Passed"), summary=summary)).incomplete


@pytest.mark.parametrize(
    ("outcome", "text", "incomplete"),
    [
        ("Error", "An exception occurred while invoking executor 'executor://nunit3testexecutor/'", True),
        ("Error", "Exit code indicates failure: '7'.", True),
        ("Error", "Exit code indicates failure: '2'.", False),
        ("Error", "[xUnit.net 00:00:00.39]     Shop.Cart.A [FAIL]", False),
        ("Warning", "No test is available in Shop.dll.", False),
    ],
)
def test_an_error_of_a_dotnet_run_counts_unless_it_only_repeats_a_failure(outcome, text, incomplete):
    info = element("RunInfo", element("Text", text), outcome=outcome)
    report = read(trx(trx_result("A", "Failed"), summary=element("ResultSummary", info, outcome="Failed")))
    assert (report.incomplete, text in "".join(report.warnings)) == (incomplete, incomplete)


def test_a_trx_file_cut_before_its_definitions_keeps_its_results_without_a_class():
    whole = trx(trx_result("A.B.Adds", "Failed"))
    report = read(whole[: whole.index("<TestDefinitions")])
    assert report.incomplete
    assert list(report.results) == [("", "A.B.Adds")]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"status": "passed", "retries": 0, "flaky": False}, (1, 0, 0)),
        ({"status": "pending"}, (0, 0, 1)),
        ({"status": "other"}, (0, 0, 1)),
        ({"status": "passed", "flaky": True}, (1, 1, 0)),
        ({"status": "passed", "retries": 2}, (1, 2, 0)),
        ({"status": "passed", "retryAttempts": [{"status": "failed"}, {"status": "passed"}]}, (1, 1, 0)),
        ({"status": "failed", "retries": 2, "flaky": True}, (0, 3, 0)),
        ({"status": "failed", "retries": "2", "retryAttempts": 1}, (0, 1, 0)),
    ],
)
def test_ctrf_fields_give_a_tests_attempts(fields, expected):
    assert attempts(read(ctrf({"name": "t", **fields}))) == {"t": expected}


@pytest.mark.parametrize("decoy", [[], [{"name": "decoy", "status": "passed"}]])
def test_only_results_tests_holds_the_tests_of_a_ctrf_report(decoy):
    results = {"tool": {"extra": {"tests": decoy}}, "tests": [{"name": "bug", "status": "failed"}]}
    report = read(json.dumps({"extra": {"results": {"tests": decoy}}, "results": results}))
    assert (attempts(report), report.warnings) == ({"bug": (0, 1, 0)}, [])


def test_a_ctrf_number_may_straddle_two_reads():
    opening = '{"reportFormat": "CTRF", "at":'.ljust(64 * 1024 - 2)
    assert read(opening + "1.25," + ctrf({"name": "t", "status": "passed"})[1:]).passed == [("", "t")]


def test_a_ctrf_report_with_no_list_of_tests_is_incomplete():
    report = read('{"reportFormat": "CTRF", "results": {}, "tests": []}')
    assert (report.incomplete, "no list at results.tests" in report.warnings[0]) == (True, True)


def test_an_unknown_ctrf_status_is_not_guessed_at():
    report = read(ctrf({"name": "t", "status": "broken"}))
    assert (attempts(report), report.incomplete) == ({}, True)
    assert "'broken'" in report.warnings[0]


def test_a_ctrf_suite_is_a_text_or_a_list_or_else_the_file():
    places = [{"suite": "a > b"}, {"suite": ["c", "d"]}, {"filePath": "e.js"}]
    report = read(ctrf(*({"name": "t", "status": "passed", **place} for place in places)))
    assert [suite for suite, _ in report.passed] == ["a > b", "c > d", "e.js"]


def test_a_go_test_that_ends_twice_was_retried():
    first = [("run", "TestA"), ("output", "TestA", "a_test.go:5: no\n"), ("fail", "TestA"), ("fail",)]
    report = read("go: downloading x\n" + go_log(*first, ("run", "TestA"), ("pass", "TestA"), ("pass",)))
    assert attempts(report) == {"TestA": (1, 1, 0)}
    assert (only_result(report).message, report.warnings) == ("a_test.go:5: no", [])


def test_a_go_test_that_never_ends_has_failed():
    report = read(go_log(("run", "TestA"), ("fail",)))
    assert (attempts(report), report.incomplete) == ({"TestA": (0, 1, 0)}, True)


def test_a_benchmark_needs_no_end():
    report = read(go_log(("run", "BenchmarkA"), ("output", "BenchmarkA", "12 ns/op\n"), ("pass",)))
    assert (attempts(report), report.incomplete) == ({}, False)


def test_a_go_package_that_fails_with_no_failed_test_is_a_pseudo_test():
    report = read(go_log(("run", "TestA"), ("pass", "TestA"), ("fail",)))
    assert attempts(report)["TestMain"] == (0, 1, 0, Doubt.PSEUDO_TEST)


@pytest.mark.parametrize(
    "ending",
    [
        [("output", "TestA", "panic: nil map\n"), ("fail", "TestA"), ("fail",)],
        [("fail", "TestA"), ("output", "", "fatal error: concurrent map writes\n"), ("fail",)],
        [("pass", "TestA")],
    ],
    ids=["panic", "crash between tests", "killed"],
)
def test_a_go_package_that_stopped_early_is_incomplete(ending):
    assert read(go_log(("run", "TestA"), *ending)).incomplete
