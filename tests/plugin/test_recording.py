import pytest

from tests.plugin.project import muted

RECORD = "--flakewarden-platform=gpu"
RETRIED = """
    import pytest
    from counter import count

    @pytest.fixture
    def slow_start():
        assert count("start") > 1

    def test_clean(): pass
    def test_broken(): assert False
    def test_setup(slow_start): pass

    def test_third_time():
        n = count("third")
        assert n == 3, f"try {n}"
"""


@pytest.mark.parametrize(
    ("plugin", "arguments"),
    [
        ("rerunfailures", ["--reruns=2"]),
        ("rerunfailures", ["--reruns=2", "-n1"]),
        ("flaky", ["--force-flaky", "--max-runs=3"]),
        ("flaky", ["--force-flaky", "--max-runs=3", "-n1"]),
    ],
)
def test_every_attempt_of_a_retried_test_is_recorded_on_one_testcase(project, plugin, arguments):
    project.write("test_it.py", RETRIED)
    run = project.run(RECORD, *arguments, plugins=[plugin, "xdist"])

    assert run.attempts("test_third_time") == "failed,failed,passed"
    assert run.record("test_third_time")["failure"].startswith("AssertionError: try 1")
    assert run.attempts("test_broken") == "failed,failed,failed"
    assert run.attempts("test_setup") == "failed,passed"
    assert run.records("test_clean") == []
    assert (run.status, run.failed) == (1, {"test_broken"})


def test_a_pass_that_flaky_repeats_and_a_muted_first_try_are_recorded(project):
    project.write(
        "test_it.py",
        """
        from counter import count
        from flaky import flaky

        @flaky(max_runs=3, min_passes=2)
        def test_twice(): assert count("twice") != 2

        @flaky
        def test_muted(): assert count("muted") == 2
        """,
    )
    run = project.run(project.disable(*muted("test_muted")), plugins=["flaky"])
    assert run.attempts("test_twice") == "passed,failed,passed"
    assert (run.attempts("test_muted"), run.record("test_muted")["muted"]) == ("failed,passed", "true")


def test_a_crash_that_is_retried_in_another_worker_is_one_history(project):
    project.write(
        "test_it.py",
        """
        import os
        from counter import count

        def test_crashes():
            if count("crashes") < 3:
                os._exit(1)
        """,
    )
    run = project.run(RECORD, "--reruns=2", "-n1", plugins=["xdist", "rerunfailures"])
    assert (run.status, run.attempts("test_crashes")) == (0, "failed,failed,passed")
    assert "crashed" in run.record("test_crashes")["failure"]
    assert "incomplete" not in run.properties


def test_a_test_that_is_collected_twice_is_not_a_retry(project):
    project.write("test_it.py", "from counter import count\ndef test_twice(): assert count('twice') == 3")
    run = project.run(RECORD, "--keep-duplicates", "test_it.py", "test_it.py", "test_it.py")
    assert [record["attempts"] for record in run.records("test_twice")] == ["failed", "failed"]


@pytest.fixture(scope="module")
def run(shared_project):
    shared_project.write(".git", "")
    shared_project.write("api/pytest.ini", "[pytest]")
    shared_project.write(
        "api/unit/test_it.py",
        r"""
        import pytest

        @pytest.fixture
        def untidy():
            yield
            raise OSError("second")

        def test_fails_twice_over(untidy, record_property):
            record_property("owner", "storage")
            raise ValueError("first")

        def test_long(): raise ValueError("x" * 100_000)
        def test_odd_text(): raise ValueError("\x1b[31m <&\x00\N{SNOWMAN}")

        @pytest.mark.xfail
        def test_expected(): assert False
        """,
    )
    return shared_project.run(RECORD, "--flakewarden-job-id=4321", cwd="api")


def test_the_report_names_its_job(run):
    assert run.properties["platforms"] in {"gpu,linux", "gpu,macos", "gpu,windows"}
    assert run.properties.items() >= {"version": "1", "mode": "regular", "job_id": "4321"}.items()


def test_a_failure_names_its_node_and_its_file_from_the_repository_root(run):
    record = run.record("test_long")
    assert (record["nodeid"], record["file"]) == ("unit/test_it.py::test_long", "api/unit/test_it.py")


def test_a_failure_and_its_teardown_error_are_one_attempt(run):
    assert run.attempts("test_fails_twice_over") == "failed"
    assert run.record("test_fails_twice_over")["failure"].startswith("ValueError: first\n")


def test_a_tests_own_properties_are_kept(run):
    assert run.suite.find("testcase/properties/property[@name='owner']").get("value") == "storage"


def test_a_long_failure_keeps_its_message_and_where_it_was_raised(run):
    failure = run.record("test_long")["failure"]
    assert len(failure) == 4000
    assert failure.startswith("ValueError: xxx")
    assert failure.endswith("test_it.py:13: ValueError")


def test_control_characters_do_not_spoil_the_report(run):
    assert run.record("test_odd_text")["failure"].startswith("ValueError: #x1B[31m <&#x00\N{SNOWMAN}")


def test_an_expected_failure_is_no_failure(run):
    assert run.records("test_expected") == []
