import pytest

from tests.plugin.project import ISSUES, entry, muted

RERUN = "--flakewarden-rerun-disabled"
SOURCE = '''
    import unittest
    import pytest
    from counter import count

    @pytest.fixture(scope="session")
    def server():
        if count("server") == 1:
            raise OSError("slow to start")
        return []

    def test_fresh_fixtures(server, tmp_path):
        assert not server and not any(tmp_path.iterdir())
        server.append("used")
        (tmp_path / "used").touch()

    def test_flaky(): assert count("flaky") != 2
    def test_muted(record_property): record_property("shard", 1)
    def test_elsewhere(): assert False
    def test_healthy(): assert False

    def test_skips_once():
        if count("skips") == 2:
            pytest.skip()

    def test_marked_by_conftest(request):
        assert request.node.get_closest_marker("filterwarnings")

    class TestPlain:
        @pytest.fixture(autouse=True)
        def prepare(self):
            self.seen = getattr(self, "seen", 0) + 1

        @pytest.mark.parametrize("n", [1])
        def test_fresh_self(self, n): assert self.seen == n

    class Case(unittest.TestCase):
        def test_fresh_case(self):
            assert not hasattr(self, "used")
            self.used = True

    def double(n):
        """
        >>> double(2)
        4
        """
        return 2 * n
'''
CONFTEST = """
    import pytest
    from counter import count

    def pytest_collection_modifyitems(items):
        for item in items:
            item.add_marker(pytest.mark.filterwarnings("default"))

    running = []

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(item):
        running.append(item)
        count("nested" if len(running) > 1 else "wrapped")
        try:
            return (yield)
        finally:
            running.pop()
"""


@pytest.fixture(scope="module")
def run(shared_project):
    shared_project.write("test_it.py", SOURCE)
    shared_project.write("conftest.py", CONFTEST)
    flag = shared_project.disable(
        *map(entry, ["test_fresh_fixtures", "test_flaky", "test_skips_once", "test_marked_by_conftest"]),
        entry("test_it.double"),
        entry("test_muted", "mute"),
        entry("test_elsewhere", platforms=["rocm"]),
        entry("test_fresh_self", suite="test_it.TestPlain"),
        entry("test_fresh_case", suite="test_it.Case"),
    )
    arguments = [flag, RERUN, "--flakewarden-repeat=3", "--doctest-modules", "--reruns=2"]
    return shared_project.run(*arguments, plugins=["rerunfailures"])


def test_only_the_tests_disabled_on_this_platform_run(run):
    assert {"test_flaky", "test_muted"} <= run.names
    assert not {"test_elsewhere", "test_healthy"} & run.names
    assert "2 deselected" in run.output


def test_failures_are_recorded_and_neither_retried_nor_fatal(run):
    assert (run.status, run.failed) == (0, set())
    assert run.attempts("test_flaky") == "passed,failed,passed"
    assert run.properties["mode"] == "rerun-disabled"


def test_every_repeat_has_fresh_fixtures_of_every_scope(run):
    assert run.attempts("test_fresh_fixtures") == "failed,passed,passed"


@pytest.mark.parametrize(
    "name", ["test_fresh_self[1]", "test_fresh_case", "test_it.double", "test_marked_by_conftest"]
)
def test_every_repeat_starts_as_the_test_was_collected(run, name):
    assert run.attempts(name) == "passed,passed,passed"


def test_a_tests_own_properties_do_not_pile_up(run):
    cases = run.suite.findall("testcase[@name='test_muted']")
    assert [len(case.findall(".//property[@name='shard']")) for case in cases] == [1, 1, 1]


def test_a_skip_among_the_repeats_is_recorded(run):
    assert run.attempts("test_skips_once") == "passed,skipped,passed"


def test_other_plugins_wrap_each_repeat_and_not_the_lot(run, shared_project):
    assert (shared_project.calls("wrapped"), shared_project.calls("nested")) == (3 * len(run.names), 0)


def test_the_summary_counts_the_repeats(run):
    assert "8 rerun 3 times:" in run.output
    assert f"test_it.py::test_flaky (1 failed, 2 passed)  {ISSUES}/12" in run.output


def test_a_test_is_repeated_fifty_times_by_default_also_under_xdist_and_flaky(project):
    project.write("test_it.py", "from counter import count\ndef test_flaky(): assert count('flaky') > 1")
    flag = project.disable(entry("test_flaky"))
    run = project.run(flag, RERUN, "-n1", "--force-flaky", plugins=["xdist", "flaky"])
    assert (run.status, run.attempts("test_flaky")) == (0, "failed" + ",passed" * 49)


@pytest.mark.parametrize(("flag", "status"), [(RERUN, 0), ("--flakewarden-as-given", 0), ("-q", 1)])
def test_a_run_of_a_few_chosen_tests_need_not_reach_the_coverage_floor(project, flag, status):
    project.write("test_it.py", "def test_listed(): pass")
    project.write(".coveragerc", "[report]\nfail_under = 100")
    listed = project.disable(*muted("test_listed"))
    assert project.run(listed, flag, "--cov=.", plugins=["pytest_cov"]).status == status


def test_repeats_do_not_upset_hypothesis(project):
    pytest.importorskip("hypothesis")
    project.write(
        "test_it.py",
        """
        from hypothesis import given, strategies

        class TestIt:
            @given(strategies.booleans())
            def test_property(self, flag): pass
        """,
    )
    flag = project.disable(entry("test_property", suite="test_it.TestIt"))
    assert project.run(flag, RERUN, "--flakewarden-repeat=2").attempts("test_property") == "passed,passed"


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_nothing_to_run_is_a_success_but_a_collection_error_is_not(project, workers):
    project.write("test_it.py", "def test_healthy(): assert False")
    run = project.run(project.disable(), RERUN, workers, plugins=["xdist"])
    assert (run.status, run.names) == (0, set())
    assert "No disabled test ran on" in run.output

    project.write("test_broken.py", "import missing_module")
    run = project.run(project.disable(*muted("test_healthy")), RERUN, workers, plugins=["xdist"])
    assert run.status != 0
    assert run.failed == {"test_broken"}


def test_a_crash_among_the_repeats_is_recorded_and_fails_the_job(project):
    project.write(
        "test_it.py",
        """
        import os
        from counter import count

        def test_crashes():
            if count("crashes") == 3:
                os._exit(1)
        """,
    )
    run = project.run(project.disable(entry("test_crashes")), RERUN, "-n1", plugins=["xdist"])
    assert run.status == 1
    assert [record["attempts"] for record in run.records("test_crashes")] == ["passed,passed", "failed"]
