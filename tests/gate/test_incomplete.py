"""What the command line and the output reveal, where the report looks whole."""

import sys
from pathlib import Path

import pytest

from flakewarden.gate.scripts import stops_in
from flakewarden.reports import Source, read_reports
from flakewarden.runners.registry import ALARMS
from tests.gate.build import runner
from tests.reports.build import FAILURE, case, element, go_suite, suite

FLAKY_FAILS = suite(case("flaky", FAILURE), case("sound"))


def printing(text, command):
    *program, script = command
    return [*program, f"import os; os.write(2, bytes.fromhex('{text.encode().hex()}'))\n{script}"]


def as_the_bot_reads_it():
    return read_reports([Source(Path("junit.xml"), "junit.xml")])


@pytest.mark.parametrize(
    ("line", "sounds"),
    [
        ("Test Suites: 1 failed, 1 of 3 total", True),
        ("Test Suites: 1 failed, 2 skipped, 1 of 3 total", False),
        ("Test Suites: 1 failed, 2 passed, 3 total", False),
        ("  ● Test suite failed to run", True),
        ('Jest: Coverage for functions (50%) does not meet "global" threshold (100%)', True),
        (" Test Files  1 failed | 1 passed (3)", True),
        (" Test Files  1 failed | 2 skipped (3)", False),
        ("Vitest caught 1 unhandled error during the test run.", True),
        ("ERROR: Coverage for lines (50%) does not meet global threshold (90%)", True),
        ("FAIL Required test coverage of 90% not reached. Total coverage: 50.00%", True),
        ("Required test coverage of 90% reached. Total coverage: 95.00%", False),
        ("  7 did not run", True),
        ("  1 error was not a part of any test, see above for details", True),
        ("warning: 3/4 tests were not run due to test failure", True),
        ("[INFO] shop-web ........................................... SKIPPED", True),
        ("[ERROR] Failed to execute goal org.jacoco:jacoco-maven-plugin:0.8.12:check", True),
        ("[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.5.2:test", False),
        ("Execution failed for task ':web:compileTestJava'.", True),
        ("Execution failed for task ':web:integrationTest'.", False),
        ("Cart.cs(3,1): error CS1002: ; expected", True),
    ],
)
def test_a_runners_own_words_sound_an_alarm(line, sounds):
    assert any(alarm.sounds_in(f"before\n{line}\nafter") for alarm in ALARMS) is sounds


@pytest.mark.parametrize(
    ("script", "stops"),
    [
        ("go test -failfast ./...", True),
        ("go test -failfast=false ./...", False),
        ("npx jest --bail", True),
        ("npx jest --bail 2>log", True),
        ("npx jest --bail=0", False),
        ("npx mocha -b", True),
        ("pytest --maxfail=2", True),
        ("pytest --maxfail 3", False),
        ("pytest -xq", True),
        ("pytest -rx", False),
        ("cargo nextest run --no-fail-fast", False),
        ("./gradlew test", True),
        ("./gradlew test --continue", False),
    ],
)
def test_a_command_line_shows_that_two_failures_cut_it_short(script, stops):
    assert any(stops_in(script, failures=2)) is stops


def test_a_real_pytest_that_its_settings_stop_early_fails_the_gate_and_the_bot_is_told(gate, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-x")
    Path("test_a.py").write_text("def test_flaky(): assert 0\ndef test_bug(): assert 0\n")
    verdict = gate(
        [sys.executable, "-m", "pytest", "--junitxml=junit.xml"],
        {"suite": "test_a", "name": "test_flaky"},
    )
    assert verdict.forgiven
    assert "Turn off fail-fast" in verdict.problems[0]
    assert as_the_bot_reads_it().incomplete


def test_missed_coverage_beside_a_forgiven_failure_fails_the_gate_but_the_run_was_whole(gate, capfd):
    line = "\x1b[31mERROR\x1b[0m: Coverage for lines (5%) does not meet global threshold (90%)"
    verdict = gate(printing(line, runner(FLAKY_FAILS)), "flaky")
    assert verdict.problems == ["The command shows that coverage is below its threshold."]
    assert capfd.readouterr().err == line
    assert not as_the_bot_reads_it().incomplete


def test_a_script_that_npm_echoes_counts_as_the_command_line(gate):
    assert "--bail" in gate(printing("> mocha --bail\n", runner(FLAKY_FAILS)), "flaky").problems[0]


def test_so_do_gos_flags_in_the_environment(gate):
    assert not gate(runner(FLAKY_FAILS), "flaky", environ={"GOFLAGS": "-failfast"}).passed


def test_fail_fast_is_harmless_in_a_run_with_no_failure(gate):
    assert gate([*runner(suite(case("sound")), 0), "--bail"]).passed


@pytest.mark.parametrize("status", [0, 1])
def test_a_format_that_is_not_read_may_explain_a_failed_command(gate, status):
    command = runner(FLAKY_FAILS, status, beside={"output.xml": "<robot/>"})
    assert gate(command, "flaky", reports=["*.xml"]).passed is (status == 0)


def test_gos_count_is_not_taken_for_a_retry(gate):
    report = go_suite(case("TestA", FAILURE), case("TestListed", FAILURE), case("TestA"))
    assert list(gate([*runner(report), "-count=2"], "TestListed").failed) == [("s", "TestA")]


@pytest.mark.parametrize("listed", [["TestA/b"], []])
def test_a_parent_with_an_error_of_its_own_is_not_forgiven_with_its_subtest(gate, listed):
    own = element("failure", "=== RUN   TestA\n    a_test.go:6: wrong total\n--- FAIL: TestA (0.00s)\n")
    assert ("s", "TestA") in gate(
        runner(go_suite(case("TestA/b", FAILURE), case("TestA", own))), *listed
    ).failed


@pytest.mark.parametrize(("listed", "passed"), [("flaky", True), ("other", False)])
def test_a_flake_that_the_runner_is_set_to_fail_on_needs_its_listing(gate, listed, passed):
    flake = case("flaky", element("failure", type="flaky failure"), "<flakyFailure/>")
    assert gate(runner(element("testsuites", suite(flake), name="nextest-run"), 100), listed).passed is passed
