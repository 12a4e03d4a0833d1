import sys
from pathlib import Path

import pytest

from flakewarden.errors import ConfigError
from tests.gate.build import runner
from tests.reports.build import FAILURE, SKIPPED, case, element, go_log, go_suite, properties, suite

FLAKY_FAILS = suite(case("flaky", FAILURE), case("sound"))


def names(tests):
    return {test.name for test in tests}


def test_a_listed_failure_is_forgiven_with_its_issues_link(gate):
    verdict = gate(runner(FLAKY_FAILS), "flaky")
    assert verdict.passed
    assert verdict.forgiven == {("s", "flaky"): "https://git.test/12"}


@pytest.mark.parametrize("status", [0, 1])
def test_an_unlisted_failure_fails_the_gate_whatever_the_command_says(gate, status):
    verdict = gate(runner(suite(case("flaky", FAILURE), case("bug", FAILURE)), status), "flaky")
    assert (verdict.passed, names(verdict.failed)) == (False, {"bug"})


def test_a_name_covers_its_parameters_but_not_another_suite(gate):
    report = suite(case("flaky[gz]", FAILURE), case("flaky", FAILURE, classname="other"))
    assert list(gate(runner(report), "flaky").failed) == [("other", "flaky")]


@pytest.mark.parametrize(("given", "passed"), [([], False), (["cuda"], False), (["ROCm"], True)])
def test_a_listing_counts_only_on_its_platforms(gate, given, passed):
    assert (
        gate(runner(FLAKY_FAILS), {"name": "flaky", "platforms": ["rocm"]}, platforms=given).passed is passed
    )


def test_the_operating_system_is_a_platform(gate):
    listing = {"name": "flaky", "platforms": ["linux", "macos", "windows"]}
    assert gate(runner(FLAKY_FAILS), listing).passed


def test_a_parent_is_forgiven_with_its_listed_subtest(gate):
    report = go_suite(*(case(name, FAILURE) for name in ["TestA/b/c", "TestA/b", "TestA"]))
    assert gate(runner(report), "TestA/b/c").passed


def test_a_listed_parent_covers_its_subtests_and_no_test_that_starts_like_it(gate):
    report = go_suite(*(case(name, FAILURE) for name in ["TestA/b/c", "TestA/b", "TestA", "TestAB"]))
    assert names(gate(runner(report), "TestA").failed) == {"TestAB"}


def test_a_parent_that_fails_after_its_subtest_recovered_is_not_forgiven(gate):
    report = go_suite(case("TestA/b", FAILURE), case("TestA/b"), case("TestA", FAILURE))
    assert names(gate(runner(report), "TestA/b").failed) == {"TestA"}


def test_a_pseudo_test_is_not_forgiven_even_if_listed(gate):
    assert not gate(runner(suite(case("initializationError", FAILURE))), "initializationError").passed


def test_what_the_runner_or_our_plugin_let_off_needs_no_listing(gate):
    muted = properties({"flakewarden.attempts": "failed", "flakewarden.muted": "true"})
    assert gate(runner(suite(case("retried", "<flakyFailure/>"), case("muted", muted, SKIPPED)), 0)).passed


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        (runner(FLAKY_FAILS, 0, path="elsewhere.xml"), "wrote no report"),
        (runner("<coverage/>", 0), "wrote no report"),
        (runner(FLAKY_FAILS[:-20]), "do not cover the whole run"),
        (runner(go_suite(case("TestFlaky", element("failure", "panic: x")))), "do not cover the whole run"),
        (runner(suite(case("flaky"))), "no failed test explains it"),
        (runner(suite(case("flaky", "<flakyFailure/>"))), "no failed test explains it"),
        (runner(FLAKY_FAILS, 137), "killed"),
    ],
    ids=["none", "other XML", "cut", "panic", "all passed", "passed on retry", "killed"],
)
def test_a_run_that_its_reports_cannot_vouch_for_fails(gate, command, problem):
    verdict = gate(command, "flaky", "TestFlaky")
    assert not verdict.passed
    assert problem in verdict.problems[0]


@pytest.mark.parametrize(
    ("name", "content", "passed"),
    [
        ("nunit.xml", '<test-run result="Failed"/>', False),
        ("xunit.xml", "<assemblies><assembly>", False),
        ("ctrf.json", "", False),
        ("go.jsonl", "\n", False),
        ("coverage.xml", "<coverage/>", True),
        ("testng-results.xml", "<testng-results/>", True),
        ("output.txt", "", True),
    ],
)
def test_a_report_that_cannot_be_read_is_not_passed_over_for_one_that_can(gate, name, content, passed):
    verdict = gate(runner(FLAKY_FAILS, beside={name: content}), "flaky", reports=["."])
    assert (verdict.passed, name in "".join(verdict.warnings)) == (passed, not passed)


@pytest.mark.parametrize(
    ("beside", "passed"), [({}, False), ({"e2e": "not ok 1"}, False), ({"e2e": suite(case("a"))}, True)]
)
def test_each_place_that_is_named_must_get_a_report(gate, beside, passed):
    verdict = gate(runner(FLAKY_FAILS, beside=beside), "flaky", reports=["junit.xml", "e2e"])
    assert (verdict.passed, "no report at e2e" in "".join(verdict.problems)) == (passed, not passed)


@pytest.mark.parametrize(
    ("producer", "status", "passed"), [("pytest", 1, True), ("pytest", 2, False), ("Mocha Tests", 2, True)]
)
def test_only_status_1_from_pytest_means_that_tests_failed(gate, producer, status, passed):
    assert gate(runner(suite(case("flaky", FAILURE), name=producer), status), "flaky").passed is passed


@pytest.mark.parametrize(
    "report",
    [
        go_log(("pass", "TestA"), ("fail", "TestA"), ("fail", "TestListed"), ("fail",), package="s"),
        go_suite(case("TestA", FAILURE), case("TestListed", FAILURE), case("TestA"), *[case("TestB")] * 2),
        suite(
            case("TestA"),
            case("TestA", FAILURE, properties({"repetition": "Retry 1"})),
            case("TestListed", FAILURE),
        ),
    ],
    ids=["go test -count=2", "gotestsum -count=2", "Swift Testing"],
)
def test_a_failure_beside_a_pass_that_was_no_retry_needs_its_listing(gate, report):
    assert names(gate(runner(report), "TestListed").failed) == {"TestA"}
    assert names(gate(runner(report), "TestListed", "TestA").forgiven) == {"TestListed", "TestA"}


def test_what_gotestsum_retried_needs_no_listing_though_a_parent_passes_for_each_subtest(gate):
    failed = [case(name, FAILURE) for name in ["TestA/b", "TestA/c", "TestA", "TestListed"]]
    report = go_suite(*failed, *map(case, ["TestA/b", "TestA", "TestA/c", "TestA"]))
    assert gate(runner(report), "TestListed").passed


def test_a_report_from_an_earlier_run_is_ignored(gate):
    Path("junit.xml").write_text(FLAKY_FAILS)
    assert "wrote no report" in gate([sys.executable, "-c", "exit(1)"], "flaky").problems[0]


def test_a_build_that_is_up_to_date_passes_and_records_nothing(gate):
    Path("junit.xml").write_text(suite(case("sound")))
    verdict = gate([sys.executable, "-c", "pass"], output=Path("out.xml"))
    assert verdict.passed
    assert "no test is known to have run" in verdict.warnings[0]
    assert not Path("out.xml").exists()


@pytest.mark.parametrize("reports", ["app/results", "**/results", "app/*/*.xml"])
def test_only_what_the_command_wrote_is_read_from_a_folder_or_a_glob(gate, reports):
    Path("app/results").mkdir(parents=True)
    Path("app/results/old.xml").write_text(suite(case("bug", FAILURE)))
    Path("app/results/new.xml").write_text("overwritten")
    assert gate(runner(FLAKY_FAILS, path="app/results/new.xml"), "flaky", reports=[reports]).passed


@pytest.mark.parametrize(("status", "failed"), [(0, set()), (1, {"bug"})])
def test_a_second_pytest_report_is_a_retry_only_if_the_command_succeeds(gate, status, failed):
    first = suite(case("bug", FAILURE), case("flaky", FAILURE), name="pytest")
    second = {"later.xml": suite(case("bug"), case("flaky", FAILURE), name="pytest")}
    assert names(gate(runner(first, status, beside=second), "flaky", reports=["*.xml"]).failed) == failed


def test_a_command_that_succeeds_need_not_fill_every_place(gate):
    assert gate(runner(suite(case("sound")), 0), reports=["junit.xml", "integration"]).passed


def test_a_command_that_does_not_exist_is_a_wrong_call(gate):
    with pytest.raises(ConfigError, match="Cannot run npm test"):
        gate(["npm test"])
