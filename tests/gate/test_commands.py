"""`gate` and `inspect`, as a user runs them."""

import json
import subprocess
import sys

import pytest

from tests.gate.build import list_of, runner
from tests.reports.build import FAILURE, SKIPPED, case, suite

REPORT = suite(case("sound"), case("off", SKIPPED), case("retried", "<flakyFailure/>"), case("slow", FAILURE))
GATE = ["gate", "--reports", "junit.xml", "--list", "disabled.json"]


@pytest.fixture
def flakewarden(tmp_path):
    def run(*arguments):
        program = [sys.executable, "-c", "from flakewarden.cli import main; main()"]
        return subprocess.run([*program, *arguments], cwd=tmp_path, capture_output=True, text=True)

    return run


def test_inspect_prints_only_json_with_one_entry_for_each_test(bot, tmp_path):
    (tmp_path / "cut.xml").write_text(REPORT[:-3])
    shown = bot("inspect", "cut.xml", "--json").json
    assert [(test["name"], test["outcome"], test["passes"], test["failures"]) for test in shown["tests"]] == [
        ("off", "skipped", 0, 0),
        ("retried", "flaky", 1, 1),
        ("slow", "failed", 0, 1),
        ("sound", "passed", 1, 0),
    ]
    assert shown["warnings"][0].startswith("cut.xml is cut short")


def test_inspect_lists_what_failed_and_counts_the_rest(bot, tmp_path):
    (tmp_path / "junit.xml").write_text(REPORT)
    output = bot("inspect", ".").out
    assert "retried (s)" in output
    assert "sound" not in output
    assert "1 passed, 1 failed, 1 flaky, 1 skipped in 1 report." in output


def test_inspecting_a_path_that_does_not_exist_is_a_wrong_call(bot):
    assert "junti.xml does not exist" in bot("inspect", "junti.xml", status=2).err


def test_gate_exits_0_and_links_what_it_forgave(flakewarden, tmp_path):
    (tmp_path / "disabled.json").write_text(list_of({"name": "slow", "platforms": ["rocm"]}))
    done = flakewarden(*GATE, "--platform", "gpu,rocm", "--", *runner(REPORT))
    assert done.returncode == 0
    assert "Forgiven: slow (s) https://git.test/12" in done.stdout


def test_gate_exits_1_and_keeps_the_commands_output_out_of_its_json(flakewarden, tmp_path):
    (tmp_path / "disabled.json").write_text(list_of())
    done = flakewarden(*GATE, "--json", "--", sys.executable, "-c", "print('noise')")
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (1, False)
    assert "noise" in done.stderr
    assert "wrote no report" in done.stderr


@pytest.mark.parametrize("module", [["flakewarden", "gate"], ["flakewarden.gate"]])
def test_both_ways_to_start_gate_pass_on_all_that_follows_the_first_dashes(module, tmp_path):
    command = ["echo", "--", "--json", "--help"]
    done = subprocess.run(
        [sys.executable, "-m", *module, "--reports=junit.xml", "--json", "--", *command],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert "-- --json --help\n" in done.stderr
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (1, False)
