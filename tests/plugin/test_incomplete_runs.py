import pytest

RECORD = "--flakewarden-job-id=1"
TESTS = """
    import os, time
    import pytest

    def test_first(): pass
    def test_fails(): assert False
    def test_exits(): pytest.exit("enough", returncode=0)
    def test_crashes(): os._exit(1)

    @pytest.mark.timeout(0.05, method="thread")
    def test_hangs(): time.sleep(60)

    def test_last(): pass
"""


@pytest.fixture(autouse=True)
def tests(project):
    project.write("test_it.py", TESTS)


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["-x", "-k", "first or fails"], None),
        (["-k", "first or exits or last"], "2 of 3 collected tests did not run"),
        (
            ["-k", "first", "--continue-on-collection-errors", "test_it.py", "broken.py"],
            "some tests could not be collected",
        ),
    ],
)
def test_the_report_says_whether_tests_were_left_unrun(project, flags, reason):
    project.write("broken.py", "import missing_module")
    assert project.run(RECORD, *flags).properties.get("incomplete") == reason


def test_a_test_that_crashes_its_worker_is_named(project):
    run = project.run(RECORD, "-n1", "-k", "crashes or fails", plugins=["xdist"])
    assert run.properties["incomplete"] == "an xdist worker crashed"
    assert [name for name in run.failed if "crashed" in run.record(name)] == ["test_crashes"]


def test_a_timeout_that_ends_the_process_still_leaves_a_report(project):
    run = project.run(RECORD, "-k", "first or hangs or last", plugins=["timeout"])
    assert (run.status, run.names, run.failed) == (1, {"test_first", "test_hangs"}, {"test_hangs"})
    assert run.properties["incomplete"] == "a test's timeout ended the run"
    assert run.record("test_hangs")["crashed"] == "true"
