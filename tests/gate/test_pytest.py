"""`gate` around the real pytest."""

import json
import sys
from pathlib import Path

import pytest

from tests.gate.build import GUARD, guard_against_cold, told_to_bot

CART = """
import os, pytest

@pytest.mark.parametrize("size", [1, 2])
def test_crash(size): os._exit(3)
def test_sound(): pass
def test_cold(): os.path.exists("warm") or (os.mkdir("warm"), pytest.fail("timed out"))
def test_wears_out(): os.mkdir("worn")
"""
PYTEST = [sys.executable, "-m", "pytest"]
QUICK = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
CRASH = {"suite": "test_cart", "name": "test_crash", "action": "skip"}
STALE = {"suite": "test_gone", "name": "test_sound", "action": "skip"}
COLD = {"suite": "test_cart", "name": "test_cold", "guard": GUARD}


@pytest.fixture
def pytest_gate(gate, tmp_path):
    (tmp_path / "test_cart.py").write_text(CART)
    (tmp_path / "test_mail.py").write_text("def test_crash(): pass")
    return lambda *arguments, **options: gate(*arguments, reports=[], output=Path("out.xml"), **options)


def test_tests_are_skipped_and_retried_and_the_projects_own_report_is_kept(pytest_gate):
    pytest_gate([*PYTEST, "-k", "cold"], environ=QUICK)
    cold = COLD | {"guard": guard_against_cold()}
    verdict = pytest_gate([*PYTEST, "--junitxml=own.xml", "-k", "not wears"], CRASH, STALE, cold)
    assert (verdict.passed, verdict.warnings) == (True, [])
    assert told_to_bot("out.xml") == {
        "test_cold (test_cart)": (1, 1),
        "test_crash (test_mail)": (1, 0),
        "test_sound (test_cart)": (1, 0),
    }
    assert told_to_bot("own.xml")["test_cold (test_cart)"] == (0, 1)


def test_a_fix_that_passes_only_once_fails(pytest_gate):
    Path("event.json").write_text(json.dumps({"pull_request": {"title": "Fixes #12", "body": ""}}))
    fixed = {"suite": "test_cart", "name": "test_wears_out", "action": "skip"}
    verdict = pytest_gate(
        [*PYTEST, "-k", "wears"], fixed, environ=QUICK | {"GITHUB_EVENT_PATH": "event.json"}
    )
    assert [test.name for test in verdict.failed] == ["test_wears_out"]


@pytest.mark.parametrize(("listed", "told"), [(COLD, {"test_cold (test_cart)": (1, 1)}), (STALE, {})])
def test_only_disabled_tests_are_repeated(pytest_gate, listed, told):
    verdict = pytest_gate(PYTEST, listed, rerun_disabled=True, repeat=2, environ=QUICK)
    assert verdict.passed
    assert told_to_bot("out.xml") == told
