import importlib.util

import pytest

from tests.plugin.project import ISSUES, Project, muted

OWN_FAILURES = """
    import unittest
    import pytest
    from counter import count

    @pytest.fixture(scope="module")
    def sound():
        yield

    @pytest.fixture
    def bad_setup(sound):
        raise OSError("in set-up")

    @pytest.fixture
    def bad_teardown(sound):
        yield
        raise OSError("in teardown")

    def test_call(): assert 1 == 2
    def test_setup(bad_setup): count("body")
    def test_both(bad_teardown): assert False
    def test_finalizer(request): request.addfinalizer(lambda: 1 / 0)
    def test_passes(): pass

    @pytest.mark.xfail(strict=True)
    def test_strict_xfail(): pass

    class Case(unittest.TestCase):
        def test_unittest(self): self.fail()

        def test_subtests(self):
            for n in range(3):
                with self.subTest(n=n):
                    self.assertNotEqual(n, 1)

    class Untidy(unittest.TestCase):
        def tearDown(self): raise OSError
        def test_unittest_teardown(self): self.fail()

    class TestLast:
        def test_finalizer_of_the_last(self, request): request.addfinalizer(lambda: 1 / 0)

    def test_last_in_its_module(bad_teardown): pass
"""
FAILING = [
    "test_call",
    "test_setup",
    "test_both",
    "test_finalizer",
    "test_strict_xfail",
    "test_unittest",
    "test_subtests",
    "test_unittest_teardown",
    "test_finalizer_of_the_last",
    "test_last_in_its_module",
]
# pytest has had subtests of its own since version 9.
SUBTESTS = ["subtests"] if importlib.util.find_spec("pytest_subtests") else []


@pytest.fixture(scope="module", params=[[], ["-n2"]], ids=["alone", "xdist"])
def run(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("test_it.py", OWN_FAILURES)
    flag = project.disable(
        *muted(*FAILING, "test_passes"),
        *muted(*FAILING, suite="test_it.Case"),
        *muted(*FAILING, suite="test_it.Untidy"),
        *muted(*FAILING, suite="test_it.TestLast"),
    )
    return project.run(flag, *request.param, plugins=["xdist", *SUBTESTS])


def test_muted_failures_fail_neither_the_job_nor_other_readers_of_the_report(run):
    assert (run.status, run.failed) == (0, set())


def test_each_muted_failure_is_recorded_as_one_failed_attempt(run):
    recorded = {name: (run.attempts(name), run.record(name)["muted"]) for name in FAILING}
    assert recorded == dict.fromkeys(FAILING, ("failed", "true"))


def test_a_muted_test_that_passes_is_a_clean_pass(run):
    assert len(run.suite.find("testcase[@name='test_passes']")) == 0


def test_the_summary_says_how_muted_tests_did(run):
    assert "11 muted:" in run.output
    assert f"test_it.py::test_call (failed)  {ISSUES}/12" in run.output
    assert f"test_it.py::test_passes (passed)  {ISSUES}/12" in run.output


def test_a_muted_test_is_not_called_after_its_setup_failed(project):
    project.write("test_it.py", OWN_FAILURES)
    run = project.run(project.disable(*muted("test_setup")), "-k", "test_setup")
    assert (run.status, project.calls("body")) == (0, 0)


def test_the_error_of_a_shared_fixture_is_never_muted(project):
    project.write(
        "test_it.py",
        """
        import unittest
        import pytest

        @pytest.fixture(scope="session")
        def server(): raise OSError

        @pytest.fixture(scope="module")
        def database():
            yield
            raise OSError

        @pytest.fixture
        def untidy():
            yield
            raise OSError

        def test_first_to_set_up(server): pass
        def test_given_the_cached_error(server): pass
        def test_asking_late(request): request.getfixturevalue("server")

        class Case(unittest.TestCase):
            @classmethod
            def tearDownClass(cls): raise OSError
            def test_last_in_class(self): pass

        class TestBare:
            def test_finalizer_of_its_class(self, request): request.node.parent.addfinalizer(lambda: 1 / 0)

        def test_own_error(database, untidy): pass
        def test_own_and_shared_error(database, untidy): pass
        """,
    )
    for package, hook in (("opens", "setup_module"), ("closes", "teardown_module")):
        project.write(f"{package}/__init__.py", f"def {hook}(): raise OSError")
        project.write(f"{package}/test_it.py", f"def test_package_{package}(): pass")
    shared = {
        "test_first_to_set_up": "test_it",
        "test_given_the_cached_error": "test_it",
        "test_asking_late": "test_it",
        "test_own_and_shared_error": "test_it",
        "test_last_in_class": "test_it.Case",
        "test_finalizer_of_its_class": "test_it.TestBare",
        "test_package_opens": "opens.test_it",
        "test_package_closes": "closes.test_it",
    }
    entries = [one for name, suite in shared.items() for one in muted(name, suite=suite)]
    run = project.run(project.disable(*entries, *muted("test_own_error")))

    assert (run.status, run.failed) == (1, set(shared))
    assert [name for name in run.names if "muted" in run.record(name)] == ["test_own_error"]
    assert "a shared fixture's error is never muted" in run.output


def test_muting_does_not_make_rerunfailures_lose_a_shared_teardown(project):
    project.write(
        "test_it.py",
        """
        import pytest

        @pytest.fixture(scope="module")
        def database():
            yield
            raise OSError("rows left behind")

        def test_muted(database): assert False
        """,
    )
    run = project.run(project.disable(*muted("test_muted")), "--reruns=2", plugins=["rerunfailures"])
    assert (run.status, run.attempts("test_muted")) == (1, "failed")
    assert "rows left behind" in run.output


def test_a_collection_error_beside_a_muted_failure_fails_the_job(project):
    project.write("test_it.py", "def test_muted(): assert False")
    project.write("test_broken.py", "import missing_module")
    flag = project.disable(*muted("test_muted"), *muted("test_broken", suite=""))
    run = project.run(flag, "--continue-on-collection-errors")
    assert (run.status, run.failed, run.attempts("test_muted")) == (1, {"test_broken"}, "failed")


def test_a_real_failure_beside_a_muted_one_fails_the_job_under_xdist(project):
    project.write("test_it.py", "def test_muted(): assert False\ndef test_real(): assert False")
    run = project.run(project.disable(*muted("test_muted")), "-n1", plugins=["xdist"])
    assert (run.status, run.failed) == (1, {"test_real"})
    assert "muted" not in run.record("test_real")
