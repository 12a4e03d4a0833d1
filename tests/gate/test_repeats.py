"""When `gate` starts the command again, and what it makes of each answer."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from flakewarden.errors import ConfigError
from flakewarden.gate import repeats, tries
from tests.gate.build import runner
from tests.reports.build import case, element, only_result, read, suite

TIMEOUT = element("failure", message="TimeoutError: no reply")
FAILS, PASSES, EMPTY = suite(case("flaky", TIMEOUT)), suite(case("flaky")), suite(case("other"))
BREAKS = suite(case("flaky", element("failure", message="TypeError: no total")))
DIED = element("properties", element("property", name="flakewarden.incomplete", value="true"))
GUARDED = {
    "name": "flaky",
    "guard": {"retries": 2, "shapes": [only_result(read(FAILS)).shape], "uncured": []},
}

_IN_TURN = """
import os, subprocess, sys
with open("runs", "a+") as runs:
    report = sys.argv[1 + runs.tell()]
    runs.write(".")
if report == "hang":
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open("child", "w") as file:
        file.write(str(child.pid))
    child.wait()
with open(os.environ["FLAKEWARDEN_ORDERS"] + "/reports/run.xml", "w") as file:
    file.write(report)
sys.exit("<failure" in report)
"""


@pytest.fixture
def answering(gate):
    """A stand-in for Jest gives these reports, one for each run. All of them must be asked for."""

    def run(reports, *entries, **options):
        command = [sys.executable, "-S", "-c", _IN_TURN, *reports]
        verdict = gate(command, *entries, runner="jest", reports=[], **options)
        assert len(Path("runs").read_text()) == len(reports)
        return verdict

    return run


@pytest.mark.parametrize(
    ("reports", "objection"),
    [
        ([PASSES], None),
        ([FAILS, FAILS, PASSES], None),
        ([BREAKS, PASSES], None),
        ([FAILS, FAILS, FAILS], "failed every try"),
        ([BREAKS, EMPTY], "never flaked"),
        ([BREAKS, suite(case("flaky", "<skipped/>"))], "never flaked"),
    ],
    ids=["no failure", "the last try", "a new shape", "every try", "it ran nothing", "it was skipped"],
)
def test_only_a_pass_ends_the_retries_well(answering, reports, objection):
    verdict = answering(reports, GUARDED)
    assert verdict.passed is (objection is None)
    assert all(objection in reason for reason in verdict.failed.values())


def test_a_retry_that_ran_nothing_is_said_and_the_known_shape_is_forgiven(answering):
    verdict = answering([FAILS, EMPTY], GUARDED, output=Path("out.xml"))
    assert (verdict.passed, verdict.warnings) == (
        True,
        ["Cannot run flaky (s) again: the runner left it out."],
    )
    assert only_result(read(Path("out.xml").read_text())).passes == 0


def test_a_retry_that_died_before_it_told_of_the_test_fails_the_gate(answering):
    assert "cut short" in answering([FAILS, suite(DIED)], GUARDED).problems[0]


def test_with_no_report_there_is_no_output_to_keep_the_bot_from_the_log(gate):
    Path("out.xml").write_text(PASSES)
    assert not gate(runner("", path="other"), output=Path("out.xml")).passed
    assert not Path("out.xml").exists()


def test_when_time_is_up_one_retry_is_made_and_counts_for_all(answering, monkeypatch):
    monkeypatch.setattr(tries, "MAX_SECONDS", -1)
    assert not answering([FAILS, FAILS], GUARDED).passed


@pytest.mark.parametrize("last", [PASSES, FAILS], ids=["mended", "not mended"])
def test_a_test_that_the_pull_request_fixes_is_not_skipped_and_must_pass_every_repeat(answering, last):
    Path("event.json").write_text(json.dumps({"pull_request": {"title": "Fixes #12", "body": ""}}))
    entry, environ = {"name": "flaky", "action": "skip"}, {"GITHUB_EVENT_PATH": "event.json"}
    verdict = answering([PASSES, PASSES, last], entry, repeat=3, environ=environ)
    assert (verdict.passed, verdict.skipped) == (last == PASSES, {})


def test_a_test_that_crashes_when_repeated_costs_the_others_no_turn(answering):
    crash, sound = suite(DIED, case("flaky", TIMEOUT)), suite(case("sound"))
    answering(
        [crash, crash, sound, sound], "flaky", "sound", rerun_disabled=True, repeat=2, output=Path("out.xml")
    )
    report = read(Path("out.xml").read_text())
    assert {test.name: (result.failures, result.passes) for test, result in report.results.items()} == {
        "flaky": (1, 0),
        "sound": (0, 2),
    }
    assert (report.rerun_disabled, report.incomplete) == (True, False)


def test_when_time_is_up_a_rerun_disabled_job_reports_what_it_has(answering, monkeypatch):
    monkeypatch.setattr(repeats, "MAX_MINUTES", 0)
    verdict = answering([PASSES], "flaky", rerun_disabled=True, output=Path("out.xml"))
    assert (verdict.passed, verdict.warnings) == (True, ["The repeats were ended after 0 minutes."])
    assert read(Path("out.xml").read_text()).passed == [("s", "flaky")]


def test_a_test_that_hangs_when_repeated_is_ended_and_costs_the_others_no_turn(answering):
    reports = ["hang", "hang", suite(case("sound"))]
    verdict = answering(reports, "flaky", "sound", rerun_disabled=True, repeat=1, repeat_timeout=1.5)
    assert [test.name for test in verdict.repeated] == ["sound"]
    assert verdict.problems == ["The command ran out of time, and did not report on flaky (s)."]
    state = subprocess.run(
        ["ps", "-o", "state=", Path("child").read_text()], capture_output=True, check=False
    )
    assert state.stdout.strip() in (b"", b"Z")


@pytest.mark.parametrize(
    ("then", "first"), [(" && ", FAILS), ("\n", suite(case("flaky", TIMEOUT), case("bug", TIMEOUT)))]
)
def test_no_retry_sets_off_a_later_step_that_the_failure_held_back(gate, then, first):
    script = f"{shlex.join([sys.executable, '-S', '-c', _IN_TURN, first, PASSES])} jest{then}touch published"
    assert not gate(["sh", "-ec", script], GUARDED, runner="jest", reports=[]).passed
    assert not Path("published").exists()


def test_a_runner_out_of_reach_is_said_and_its_failures_are_forgiven(gate):
    verdict = gate(runner(FAILS), GUARDED | {"action": "skip"}, runner="jest")
    assert (verdict.passed, verdict.skipped, verdict.repeated) == (True, {}, {})
    assert verdict.warnings[0].startswith("Cannot reach the runner")


def test_a_rerun_disabled_job_that_cannot_reach_the_runner_fails(gate):
    assert not gate(runner(PASSES, status=0), "flaky", runner="jest", rerun_disabled=True).passed


@pytest.mark.parametrize("options", [{"reports": []}, {"rerun_disabled": True}, {"runner": "jets"}])
def test_a_runner_that_is_needed_and_not_known_is_refused(gate, options):
    with pytest.raises(ConfigError, match="jest, "):
        gate(runner(PASSES), **options)
