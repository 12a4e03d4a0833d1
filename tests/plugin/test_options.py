import pytest

from tests.plugin.project import Project, entry

SOURCE = "def test_listed(): assert False\ndef test_healthy(): pass"
VARIABLES = {
    "FLAKEWARDEN_LIST": "disabled.json",
    "FLAKEWARDEN_PLATFORM": "gpu, py3.9",
    "FLAKEWARDEN_RERUN_DISABLED": "true",
    "FLAKEWARDEN_REPEAT": "2",
    "FLAKEWARDEN_JOB_ID": "77",
}
INI = "[pytest]\n" + "\n".join(f"{name.lower()} = {value}" for name, value in VARIABLES.items())


@pytest.fixture
def project(project):
    project.write("unit/test_it.py", SOURCE)
    project.disable(entry("test_listed", suite="unit.test_it", platforms=["py3.9"]))
    return project


def assert_every_option_took_effect(run):
    assert run.attempts("test_listed") == "failed,failed"
    assert run.properties["platforms"].startswith("gpu,py3.9,")
    assert (run.properties["mode"], run.properties["job_id"]) == ("rerun-disabled", "77")


def test_every_option_is_a_variable(project):
    assert_every_option_took_effect(project.run(env=VARIABLES))


def test_a_pytest_that_a_test_starts_does_not_inherit_the_variables(project):
    project.write("inner.py", "def test_fails(): assert False")
    project.write(
        "unit/test_it.py",
        'import pytest\ndef test_listed(): assert pytest.main(["-ppytest_flakewarden", "inner.py"]) == 1',
    )
    assert project.run(env=VARIABLES).attempts("test_listed") == "passed,passed"


def test_every_option_is_an_ini_key_and_the_list_is_found_from_the_ini_file(project):
    project.write("pytest.ini", INI)
    assert_every_option_took_effect(project.run(cwd="unit", env=dict.fromkeys(VARIABLES, "")))


def test_a_flag_beats_a_variable_which_beats_an_ini_key(project):
    project.write("pytest.ini", INI)
    flags = ["--flakewarden-platform=cpu", "--flakewarden-platform=ARM"]
    run = project.run(*flags, env=VARIABLES | {"FLAKEWARDEN_RERUN_DISABLED": "false"})
    assert run.properties["platforms"].startswith("cpu,arm,")
    assert run.properties["mode"] == "regular"


def test_with_no_option_set_the_plugin_loads_and_writes_nothing(project):
    project.write(
        "conftest.py",
        """
        import sys

        def pytest_unconfigure():
            print("loaded:", *sorted(name for name in sys.modules if "flakewarden" in name), ".")
        """,
    )
    run = project.run(env=dict.fromkeys(VARIABLES, ""))
    assert run.failed == {"test_listed"}
    assert run.suite.find(".//properties") is None
    assert "loaded: pytest_flakewarden pytest_flakewarden.options ." in run.output


def test_the_list_is_applied_with_no_junit_report(project):
    run = project.run("--junitxml=", "--flakewarden-list=disabled.json", "--flakewarden-platform=py3.9")
    assert (run.status, run.suite) == (0, None)


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["--flakewarden-repeat=0"], {}, "--flakewarden-repeat is '0'. Use a whole number"),
        ([], {"FLAKEWARDEN_JOB_ID": "tests"}, "FLAKEWARDEN_JOB_ID is 'tests'. Use a whole number"),
        ([], {"FLAKEWARDEN_RERUN_DISABLED": "maybe"}, "is 'maybe'. Use true or false"),
        (["-oflakewarden_rerun_disabled=maybe"], {}, "flakewarden_rerun_disabled has a wrong value"),
        (["--flakewarden-rerun-disabled"], {}, "needs the disabled list. Add --flakewarden-list"),
    ],
)
def test_a_wrong_option_is_named_with_its_cure(project, arguments, env, message):
    run = project.run(*arguments, env=env)
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert message in run.output


def test_a_list_that_pytest_takes_for_a_test_path_gets_a_warning(tmp_path):
    project = Project(tmp_path / "checkout")
    project.write("test_it.py", SOURCE)
    elsewhere = Project(tmp_path / "downloads")
    elsewhere.disable()
    run = project.run("--flakewarden-list", str(elsewhere.root / "disabled.json"))
    assert run.suite.find("testcase").get("classname") == "checkout.test_it"
    assert "Write --flakewarden-list=FILE" in run.output
