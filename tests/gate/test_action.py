"""The last step of action.yml, run as GitHub would run it."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml

ACTION = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text(encoding="utf-8"))
STEP = ACTION["runs"]["steps"][-1]


@pytest.fixture
def action(tmp_path):
    """Gives the process. A stand-in for Python prints the words that `gate` would get."""
    python = tmp_path / "the python"
    python.write_text('#!/bin/sh\nshift 3; printf "%s\\0" "$@"; env >&2')
    python.chmod(0o755)

    def run(**inputs):
        values = {f"${{{{ inputs.{name.replace('_', '-')} }}}}": value for name, value in inputs.items()}
        values["${{ steps.install.outputs.python }}"] = str(python)
        environ = {name: values.get(expression, "") for name, expression in STEP["env"].items()}
        bash = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEP["run"]]
        return subprocess.run(
            bash, env=environ | {"PATH": os.defpath}, cwd=tmp_path, capture_output=True, text=True
        )

    return run


def words(process):
    return process.stdout.split("\0")[:-1]


def test_no_script_has_an_expression_in_it():
    assert [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


def test_inputs_stay_text(action):
    odd = """a b $(echo c) "d" 'e' *"""
    done = action(
        command="true", list=odd, reports=f"**/*.xml\n\n  {odd}\n", rerun_disabled="true", token="t0"
    )
    assert words(done) == [
        f"--list={odd}",
        "--reports=**/*.xml",
        f"--reports={odd}",
        "--rerun-disabled",
        "--",
        "true",
    ]
    assert "FLAKEWARDEN_LIST_TOKEN=t0" in done.stderr
    assert "GATE_" not in done.stderr


@pytest.mark.parametrize("command", ["env -run 'A|B' $(echo c d) # all", "env -run \\\n  'A|B' c d\n"])
def test_one_program_is_passed_word_by_word(action, command):
    assert words(action(command=command)) == ["--", "env", "-run", "A|B", "c", "d"]


@pytest.mark.parametrize(
    "script", ["env && env", "env > log", "env\nenv", "A=1 env", "env | cat", "env; env"]
)
def test_all_of_a_script_runs_under_the_gate(action, script):
    assert words(action(command=script))[-4:] == ["-eo", "pipefail", "-c", script]


def test_a_switch_that_is_neither_true_nor_false_is_refused(action):
    done = action(command="true", rerun_disabled="ture")
    assert (done.returncode, done.stderr) == (2, "error: rerun-disabled must be true or false.\n")
