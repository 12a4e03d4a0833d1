"""A real runner within a script, whose other steps must neither be hidden nor be set off by a try."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from flakewarden.gate.scripts import is_lone_runner
from tests.gate.build import runner, told_to_bot
from tests.reports.build import FAILURE, case, read, suite

PYTEST = shlex.join([sys.executable, "-m", "pytest", "--assert=plain"])
SCRIPT = f"{PYTEST} test_cart.py && {PYTEST} test_mail.py && echo >> published"
COLD = {"suite": "test_cart", "name": "test_cold"}
SEND = {"suite": "test_mail", "name": "test_send"}
STALE = {"suite": "test_gone", "name": "test_send"}


@pytest.fixture
def script_gate(gate, tmp_path):
    """By default the script is in a file, so that `gate` cannot read it."""
    (tmp_path / "test_cart.py").write_text("import os\ndef test_cold(): os.mkdir('cold')")
    (tmp_path / "test_mail.py").write_text("import os\ndef test_send(): assert 'BUG' not in os.environ")
    (tmp_path / "ci").write_text(SCRIPT)

    def run(*entries, command=("sh", "ci"), environ=(), **options):
        environ = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **dict(environ)}
        usual = {"runner": "pytest", "reports": [], "output": Path("out.xml")}
        return gate(command, *entries, environ=environ, **usual | options)

    return run


def times_published():
    return Path("published").read_text().count("\n") if Path("published").exists() else 0


@pytest.mark.parametrize("bug", [False, True])
def test_what_a_forgiven_failure_held_back_runs_once_and_counts(script_gate, bug):
    Path("cold").mkdir()
    verdict = script_gate(COLD, environ={"BUG": "1"} if bug else {})
    assert (verdict.passed, times_published()) == (not bug, int(not bug))
    assert told_to_bot("out.xml") == {
        "test_cold (test_cart)": (0, 1),
        "test_send (test_mail)": (0, 1) if bug else (1, 0),
    }


def test_a_tool_that_failed_beside_a_forgiven_test_and_wrote_nothing_fails_the_gate(script_gate):
    Path("ci").write_text(f"{PYTEST} test_mail.py; exit 1")
    verdict = script_gate(SEND, environ={"BUG": "1"})
    assert verdict.problems == ["The command exited with status 1, and no failed test explains it."]


def test_the_proof_of_a_fix_reaches_a_second_runner_and_no_later_step(script_gate):
    Path("test_cart.py").write_text("def test_cold(): pass")
    Path("event.json").write_text(json.dumps({"pull_request": {"title": "Fixes #12", "body": ""}}))
    verdict = script_gate(COLD, SEND, repeat=2, environ={"GITHUB_EVENT_PATH": "event.json"})
    assert [tried.passes for tried in verdict.repeated.values()] == [2, 2]
    assert (verdict.passed, verdict.warnings, times_published()) == (True, [], 1)


def test_repeats_reach_a_second_runner_and_no_later_step(script_gate):
    verdict = script_gate(COLD, SEND, rerun_disabled=True, repeat=1)
    assert (verdict.passed, times_published()) == (True, 0)
    assert told_to_bot("out.xml") == {"test_cold (test_cart)": (1, 0), "test_send (test_mail)": (1, 0)}


def test_the_search_for_a_listed_test_stops_short_of_a_later_step_that_shows(script_gate):
    verdict = script_gate(STALE, command=["sh", "-c", SCRIPT], rerun_disabled=True)
    assert (verdict.passed, times_published()) == (True, 0)
    assert "first runner does not have test_send (test_gone)" in verdict.warnings[0]


@pytest.mark.parametrize(
    ("script", "passed"),
    [
        ("mocha && eslint .", False),
        ("mocha; eslint .", False),
        ("mocha\neslint .", False),
        ("mocha && node --test", False),
        ("cd web && tsc && mocha", True),
        ("cp jest.config.js web && make check", True),
        ("if true; then\n  mocha \\\n    --exit\nfi\n# the end\n", True),
        ("dotnet test --logger 'trx;LogFileName=a.trx'", True),
    ],
)
def test_with_no_driver_a_failed_script_must_end_with_its_only_runner(gate, script, passed):
    verdict = gate([*runner(suite(case("flaky", FAILURE))), script], "flaky")
    assert verdict.passed is passed
    assert read(Path("junit.xml").read_text()).incomplete is not passed


def test_two_runners_that_each_wrote_to_their_own_place_are_both_accounted_for(gate):
    command = runner(suite(case("sound")), beside={"e2e.xml": suite(case("flaky", FAILURE))})
    assert gate([*command, "mocha && node --test"], "flaky", reports=["junit.xml", "e2e.xml"]).passed


@pytest.mark.parametrize(
    ("command", "is_lone"),
    [
        ("uv run pytest -k make", True),
        ("go test -run A|B ./... | tee log", True),
        ("cd api && go test ./...", True),
        ("make pytest", False),
        ("npm test", False),
        ("./test.sh pytest", False),
        ("go test ./a && go test ./b", False),
    ],
)
def test_only_a_command_that_is_seen_to_end_with_its_runner_is_no_script(command, is_lone):
    assert is_lone_runner(command.split()) is is_lone
