"""Searches in real processes. They are dear, so test_searching.py has the other kinds of flake."""

import json
import os
import subprocess

import pytest

from tests.plugin.project import muted

SOURCE = """
    import pytest

    left = set()

    @pytest.fixture(scope="session")
    def untidy():
        yield
        raise OSError

    def test_victim(): assert left != {1, "it's"}
    def test_bystander(untidy): pass
    @pytest.mark.parametrize("litter", [1, "it's"])
    def test_polluter(litter): left.add(litter)
    def test_cleaner(): left.clear()
"""
# What it leaves in the job's own process must not reach the trials.
UNTIDY_VICTIM = """
    import os

    def test_victim():
        assert os.environ.setdefault("OWNER", str(os.getpid())) == str(os.getpid())
        assert not {"LITTER", "FLAKEWARDEN_JOB_ID"} & set(os.environ)
"""
VICTIM = "test_it.py::test_victim"
POLLUTERS = ["test_it.py::test_polluter[it's]", "test_it.py::test_polluter[1]"]


@pytest.fixture(autouse=True)
def _few_new_processes(project):
    """Nothing here is left to luck, which is what the checks are many for."""
    project.write("conftest.py", "from pytest_flakewarden.repro import search\nsearch.CHECKS_AFTER_FORKS = 1")


def test_a_failed_job_is_replayed_down_to_its_polluters_and_a_command_that_fails(project):
    project.write("test_it.py", SOURCE)
    listed = project.disable(*muted("test_victim"))
    order = ["test_it.py::test_bystander", *POLLUTERS, VICTIM]
    job = project.run(listed, "-n1", *order, plugins=["xdist"], env={"PYTHONHASHSEED": "77"})
    report = (project.root / "junit.xml").rename(project.root / "job.xml")
    assert job.properties["hash_seed"] == "77"

    flags = [f"--flakewarden-replay={report}", "--flakewarden-repro-json=found.json"]
    run = project.run(listed, f"--flakewarden-repro={VICTIM}", "--flakewarden-repro-budget=900", *flags)

    found = json.loads((project.root / "found.json").read_text())
    assert (found["cause"], found["polluters"]) == ("order", POLLUTERS)
    assert found["command"] in run.output
    assert found["command"].startswith("PYTHONHASHSEED=77 ")
    variables = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "FLAKEWARDEN_LIST": "disabled.json"}
    pasted = subprocess.run(
        found["command"], shell=True, cwd=project.root, env=variables, capture_output=True
    )
    assert f"FAILED {VICTIM}" in pasted.stdout.decode()


def test_a_rerun_disabled_job_reports_the_cause_of_a_test_that_passes_alone(project):
    project.write("test_it.py", UNTIDY_VICTIM)
    project.write("test_b.py", "import os\ndef test_polluter(): os.environ['LITTER'] = '1'")
    flags = ["--flakewarden-rerun-disabled", "--flakewarden-repeat=2", "--flakewarden-repro-budget=900"]
    variables = {"PYTHONHASHSEED": "0", "FLAKEWARDEN_JOB_ID": "7"}

    run = project.run(project.disable(*muted("test_victim")), *flags, env=variables)

    assert (run.status, run.attempts("test_victim")) == (0, "passed,passed")
    assert run.record("test_victim")["cause"].splitlines() == [
        "It passes alone, and fails after test_b.py::test_polluter has run.",
        f"PYTHONHASHSEED=0 python -m pytest --flakewarden-as-given test_b.py::test_polluter {VICTIM}",
    ]
