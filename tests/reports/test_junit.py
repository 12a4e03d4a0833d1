import json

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


def test_clean_passes_and_skips_are_plain_tuples_in_the_order_of_the_file():
    report = read(suite(case("b"), case("c", SKIPPED), case("a", "<system-out>hi</system-out>")))
    assert (report.passed, report.skipped, report.results) == ([("s", "b"), ("s", "a")], [("s", "c")], {})
    assert {type(test) for test in report.passed + report.skipped} == {tuple}
    assert (report.files, report.incomplete, report.warnings) == (1, False, [])


def test_a_test_without_a_class_belongs_to_the_nearest_named_suite():
    inner = suite(suite(case("a", classname=""), name=""), name="inner")
    assert set(read(suite(inner, case("a", classname=" "), name="outer")).passed) == {
        ("inner", "a"),
        ("outer", "a"),
    }


def test_a_testcase_inside_another_is_a_test_of_its_own():
    sound = case("sound", case("bug", FAILURE), case("off", SKIPPED))
    report = read(suite(sound, case("before", FAILURE, case("a")), case("after", case("b"), FAILURE)))
    assert {test.name for test in report.results} == {"bug", "before", "after"}
    assert (report.passed, report.skipped) == ([("s", "sound"), ("s", "a"), ("s", "b")], [("s", "off")])


def test_a_namespace_prefix_is_ignored():
    cases = case("a", FAILURE), element("ns2:testcase", "<ns2:error/>", name="b")
    report = read(element("ns2:testsuite", *cases, **{"xmlns:ns2": "urn:junit"}))
    assert (attempts(report), report.warnings) == ({"a": (0, 1, 0), "b": (0, 1, 0)}, [])


@pytest.mark.parametrize(
    ("children", "expected"),
    [
        ("<failure/>", (0, 1, 0)),
        ("<error/>", (0, 1, 0)),
        ("<skipped/><failure/><failure/><error/>", (0, 1, 0)),
        ("<flakyFailure/><flakyError/>", (1, 2, 0)),
        ("<failure/><rerunFailure/><rerunError/>", (0, 3, 0)),
        ("<failure/><flakyFailure/>", (0, 2, 0)),
        ("<rerunFailure/>", (0, 1, 0)),
        ('<failure type="flaky failure"/><flakyFailure/>', (1, 1, 0)),
        ('<failure type="flaky failure"/>', (1, 1, 0)),
        ("<rerun/>", (1, 1, 0)),
        ("<rerun/><rerun/><failure/>", (0, 3, 0)),
        ("<rerun/><skipped/>", (0, 1, 1)),
        ('<skipped type="todo"/><failure/>', (0, 0, 1)),
        (properties({"invocations": 3}), (1, 2, 0)),
        (FAILURE + properties({"invocations": 3}), (0, 3, 0)),
        (properties({"invocations": "undefined"}), (1, 0, 0)),
    ],
)
def test_the_children_of_a_testcase_give_its_attempts(children, expected):
    assert attempts(read(suite(case("t", children)))) == {"t": expected}


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"status": "run"}, (1, 0, 0)),
        ({"status": "notrun"}, (0, 0, 1)),
        ({"status": "disabled"}, (0, 0, 1)),
        ({"status": "run", "result": "skipped"}, (0, 0, 1)),
        ({"status": "failed"}, (0, 1, 0)),
        ({"time": "1,234.5s"}, (1, 0, 0)),
    ],
)
def test_a_status_needs_no_child(attributes, expected):
    assert attempts(read(suite(case("t", **attributes)))) == {"t": expected}


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        (json.dumps({"flaky": True, "num_red": 3, "num_green": 47}), (47, 3, 0)),
        (json.dumps({"num_red": 0, "num_green": 50}), (50, 0, 0)),
        (json.dumps({"num_red": -1, "num_green": 50}), (0, 0, 1)),
        ("num_red is not supported {here}", (0, 0, 1)),
    ],
)
def test_pytorchs_older_reruns_are_counted_from_the_skip_reason(reason, expected):
    assert attempts(read(suite(case("t", element("skipped", message=reason))))) == {"t": expected}


def test_the_message_is_the_first_failure_without_its_output_or_colours():
    first = '<flakyFailure message="&#27;[31mred&#27;[0m"><stackTrace>at A</stackTrace>'
    first += "<system-out>noise</system-out></flakyFailure>"
    result = only_result(read(suite(case("t", first, '<flakyFailure message="second"/>', file="A.java"))))
    assert (result.message, result.file) == ("red\nat A", "A.java")


def test_a_long_trace_keeps_its_head_and_tail():
    message = only_result(read(suite(case("t", element("failure", "head", "x" * 10**6, "tail"))))).message
    assert len(message) <= 4000
    assert (message[:4], message[-4:]) == ("head", "tail")


@pytest.mark.parametrize(
    "testcase",
    [
        case("initializationError", FAILURE),
        case("", FAILURE),
        case("TestMain", FAILURE),
        case("setUpClass (tests.A)", FAILURE),
        case('cart "before each" hook for "adds"', FAILURE),
        case("/home/me/my app/cart.test.mjs", FAILURE),
        case("my app/cart.test.ts", FAILURE),
        case("Cart.test.js", FAILURE),
        case("Tests.js", FAILURE),
        case("[BeforeSuite]", FAILURE),
        case("com.shop.CartTest", FAILURE, classname="com.shop.CartTest"),
        case("cart", FAILURE, classname="Test suite failed to run"),
        case("tests.test_cart", '<error message="collection failure"/>', classname=""),
        case("initializationError", "<flakyFailure/>"),
        FAILURE,
    ],
)
def test_a_failure_outside_any_test_is_a_pseudo_test(testcase):
    assert only_result(read(suite(testcase))).doubt is Doubt.PSEUDO_TEST


@pytest.mark.parametrize(
    "name", ["TestMainMenu", "test_setUpClass", "loads config.js", "BeforeSuiteRuns", "Node.js", "D3.js"]
)
def test_a_real_test_with_a_similar_name_is_not_doubted(name):
    assert only_result(read(suite(case(name, FAILURE)))).doubt is None


def test_a_failed_vitest_hook_is_a_pseudo_test_though_it_is_named_as_its_group():
    cases = case("cart > adds", SKIPPED, classname="a.test.ts"), case("cart", FAILURE, classname="a.test.ts")
    assert only_result(read(suite(*cases))).doubt is Doubt.PSEUDO_TEST


def test_when_a_parent_and_its_subtest_flake_together_only_the_subtest_is_beyond_doubt():
    names = ["TestA/sub", "TestA", "TestAB"]
    report = read(go_suite(*(case(name, FAILURE) for name in names), *map(case, names)))
    assert attempts(report) == {"TestA/sub": (1, 1, 0), "TestA": (1, 1, 0, Doubt.PARENT), "TestAB": (1, 1, 0)}


def test_a_slash_makes_no_parent_outside_go():
    report = read(suite(case("GET /users", FAILURE), case("GET /users/1", FAILURE)))
    assert attempts(report) == {"GET /users": (0, 1, 0), "GET /users/1": (0, 1, 0)}


@pytest.mark.parametrize(
    "content",
    [
        go_suite(case("TestA", element("failure", "log\n" * 9000, "panic: nil map\n", "frame\n" * 9000))),
        suite(case("TestA", FAILURE), "<system-out>panic: nil map</system-out>"),
        suite(case("TestA", '<error message="No test result found"/>')),
        suite(case("test_a"), '<testcase time="0.1"/>', name="pytest"),
    ],
    ids=["gotestsum", "go-junit-report", "timeout", "interrupted pytest"],
)
def test_a_run_that_stopped_early_is_incomplete(content):
    report = read(content)
    assert report.incomplete
    assert "Other tests may not have run" in report.warnings[0]


def plugin_suite(*cases, mode="regular", **attributes):
    values = {"version": 1, "platforms": "linux,rocm", "mode": mode, "job_id": 77}
    return suite(recorded(**values), *cases, name="pytest", **attributes)


def recorded(**values):
    return properties({f"flakewarden.{name}": value for name, value in values.items()})


def test_our_plugin_tells_of_its_job():
    report = read(plugin_suite(case("t"), mode="rerun-disabled"))
    assert (report.platforms, report.rerun_disabled, report.job_ids) == ({"linux", "rocm"}, True, {77})


def test_a_muted_failure_is_a_failure_though_it_is_written_as_a_skip():
    history = recorded(attempts="failed", muted="true", failure="boom", nodeid="a.py::t", file="a.py")
    result = only_result(read(plugin_suite(case("t", history, SKIPPED))))
    assert (result.outcome, result.skips, result.muted) == (Outcome.FAILED, 0, True)
    assert (result.message, result.node_id, result.file) == ("boom", "a.py::t", "a.py")


def test_recorded_attempts_replace_the_other_entries_of_their_test():
    entries = [case("t"), case("t", recorded(attempts="failed,passed")), case("t", "<error/>")]
    assert attempts(read(plugin_suite(*entries, tests=1))) == {"t": (1, 1, 0)}


def test_nothing_is_guessed_about_bare_entries_when_our_plugin_ran():
    assert attempts(read(plugin_suite(case("t"), case("t"), tests=1))) == {"t": (2, 0, 0, Doubt.SHARED_TITLE)}


@pytest.mark.parametrize(
    ("mode", "expected"), [("rerun-disabled", (2, 1, 0)), ("regular", (2, 1, 0, Doubt.SHARED_TITLE))]
)
def test_several_records_of_one_name_add_up(mode, expected):
    entries = [case("t", recorded(attempts="passed,failed")), case("t", recorded(attempts="passed"))]
    assert attempts(read(plugin_suite(*entries, mode=mode))) == {"t": expected}


def test_a_muted_failure_does_not_mute_a_real_one_of_the_same_name():
    muted, real = recorded(attempts="failed", muted="true"), recorded(attempts="failed")
    assert not only_result(read(plugin_suite(case("t", muted), case("t", real)))).muted
