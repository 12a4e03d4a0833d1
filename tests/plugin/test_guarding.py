from importlib.util import find_spec

import pytest

from tests.plugin.project import ISSUES, Project, entry, muted
from tests.plugin.test_muting import SUBTESTS

TESTS = """
    import random, time, unittest
    import pytest
    from counter import count
    from flaky import flaky

    def known(): raise OSError("port 80 is in use")
    def fail_twice(name):
        if count(name) < 3: known()

    @pytest.fixture(scope="module")
    def database():
        count("database")
        yield
        count("database_closed")

    @pytest.fixture
    def basket(database): return []

    @pytest.fixture
    def bad_setup(): fail_twice("setup")

    @pytest.fixture
    def bad_teardown(request):
        yield
        if request.node.name == "test_broken_teardown" or count("teardown") < 3: known()

    @pytest.fixture
    def anyio_backend(): return "asyncio"

    def test_cured(basket):
        basket.append(1)
        fail_twice("cured")
        assert basket == [1]

    def test_cured_setup(bad_setup): pass
    def test_cured_teardown(bad_teardown): pass
    def test_broken_teardown(bad_teardown): pass
    def test_passes(): count("passes")
    def test_skips(): count("skips"), pytest.skip()
    def test_broken():
        known()
    def test_uncured():
        known()
    def test_new_error(): raise KeyError("price")
    def test_new_error_in_one_try():
        if count("one_try") == 2: raise KeyError("price")
        known()
    def test_skips_after_failing(): known() if count("skips_later") == 1 else pytest.skip()
    def test_unguarded(): count("unguarded"), known()

    @pytest.mark.flaky(reruns=9)
    def test_broken_with_reruns(): known()

    @flaky(max_runs=9)
    def test_broken_with_flaky(): known()

    @pytest.mark.timeout(0.05, func_only=True)
    def test_broken_by_a_hang(): time.sleep(60)

    @pytest.mark.anyio
    async def test_cured_anyio(): fail_twice("anyio")

    @pytest.mark.ASYNCIO
    async def test_cured_asyncio(): fail_twice("asyncio")

    seen = set()
    def test_cured_by_another_seed():
        seen.add(random.random())
        assert len(seen) == 3

    class Case(unittest.TestCase):
        def test_cured_unittest(self):
            assert not hasattr(self, "used")
            self.used = True
            fail_twice("unittest")

        def test_cured_subtest(self):
            with self.subTest(): fail_twice("subtest")

        def test_broken_subtest(self):
            with self.subTest(): known()

    def test_broken_last(database): known()
"""
CURED = [
    "test_cured",
    *(f"test_cured_{way}" for way in ("setup", "teardown", "anyio", "asyncio", "by_another_seed")),
    *(f"test_cured_{way}" for way in ("unittest", "subtest")),
]
BROKEN = [
    "test_broken",
    *(
        f"test_broken_{way}"
        for way in ("teardown", "with_reruns", "with_flaky", "by_a_hang", "subtest", "last")
    ),
]
NEW = ["test_new_error", "test_new_error_in_one_try"]
# These two would change every other run of pytest here, so only `make plugin-check` installs them.
ASYNCIO = "asyncio" if find_spec("pytest_asyncio") else "anyio"
RANDOMLY = "randomly" if find_spec("pytest_randomly") else "like_randomly"
LIKE_RANDOMLY = """
    import random

    def pytest_addoption(parser):
        parser.addoption("--randomly-seed", default=1)
        parser.addoption("--randomly-dont-reorganize", action="store_true")

    def pytest_runtest_setup(item): random.seed(item.config.getoption("randomly_seed"))
"""
PLUGINS = ["xdist", "rerunfailures", "flaky", "timeout", *{"anyio", ASYNCIO}, RANDOMLY, *SUBTESTS]


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """Makes entries for tests that have flaked by calling `known()`."""
    project = Project(tmp_path_factory.mktemp("earlier"))
    project.write(
        "test_it.py", 'def known(): raise OSError("port 80 is in use")\ndef test_it():\n    known()'
    )
    shapes = [project.run("--flakewarden-job-id=1").record("test_it")["shapes"]]

    def entries(*names, uncured=False, suite="test_it"):
        guard = {"retries": 4, "shapes": shapes, "uncured": shapes if uncured else []}
        return [entry(name, "mute", suite=suite) | {"guard": guard} for name in names]

    return entries


@pytest.fixture(scope="module", params=[[], ["-n1"]], ids=["alone", "xdist"])
def tried(request, guarded, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("test_it.py", TESTS.replace("ASYNCIO", ASYNCIO))
    project.write("like_randomly.py", LIKE_RANDOMLY)
    flag = project.disable(
        *guarded(*CURED, *BROKEN, "test_passes", "test_skips", "test_skips_after_failing", "test_unguarded"),
        *guarded(*CURED, *BROKEN, suite="test_it.Case"),
        *guarded("test_uncured", *NEW, uncured=True),
        *muted("test_unguarded"),
    )
    return project, project.run(flag, "--randomly-dont-reorganize", *request.param, plugins=PLUGINS)


@pytest.fixture
def run(tried):
    return tried[1]


def test_only_what_the_guard_does_not_forgive_fails_the_job(run):
    assert (run.status, run.failed) == (1, {*BROKEN, *NEW, "test_skips_after_failing"})
    assert [name for name in run.failed if "muted" in run.record(name)] == []


def test_one_pass_forgives_and_ends_the_tries(run):
    recorded = {name: (run.attempts(name), run.record(name)["muted"]) for name in CURED}
    assert recorded == dict.fromkeys(CURED, ("failed,failed,passed", "true"))


def test_every_try_is_recorded_and_retry_plugins_add_none(run):
    names = [*BROKEN, *NEW, "test_uncured"]
    assert {run.attempts(name) for name in names} == {"failed,failed,failed,failed,failed"}
    assert run.attempts("test_skips_after_failing") == "failed,skipped,skipped,skipped,skipped"
    assert "incomplete" not in run.properties


def test_a_pass_a_skip_and_a_test_that_a_person_muted_run_once(tried):
    project, _ = tried
    assert [project.calls(name) for name in ("passes", "skips", "unguarded")] == [1, 1, 1]


def test_shared_fixtures_are_built_and_torn_down_once(tried):
    project, _ = tried
    assert (project.calls("database"), project.calls("database_closed")) == (1, 1)


def test_the_failure_shown_is_the_one_that_was_not_forgiven(run):
    name = "test_new_error_in_one_try"
    assert run.record(name)["failure"].startswith("KeyError")
    assert run.record(name)["shapes"].split(",")[1:] == [run.record("test_uncured")["shapes"]]
    assert run.suite.find(f"testcase[@name='{name}']/failure").get("message").startswith("KeyError")


def test_the_output_says_why_a_muted_test_failed_the_job(run):
    assert "This test is muted, but it failed every try, though a retry has cured" in run.output
    assert (
        "::test_new_error (5 failed; it fails the job, as it failed in a way that it has never flaked)"
        f"  {ISSUES}/12"
    ) in run.output


def test_a_forgiven_failure_does_not_stop_the_run_and_a_caught_one_ends_it_in_order(project, guarded):
    project.write(
        "test_it.py",
        """
        import pytest
        from counter import count

        def known(): raise OSError("port 80 is in use")

        @pytest.fixture(scope="session")
        def server():
            yield
            raise OSError("still listening")

        def test_cured(): assert count("cured") == 2
        def test_uncured():
            known()
        def test_broken(server):
            known()
        def test_after(): pass
        """,
    )
    flag = project.disable(*guarded("test_cured", "test_broken"), *guarded("test_uncured", uncured=True))
    run = project.run(flag, "-x")
    assert (run.status, run.failed) == (1, {"test_broken"})
    assert "ERROR at teardown of test_broken" in run.output
    assert run.properties["incomplete"] == "1 of 4 collected tests did not run"


@pytest.mark.parametrize("style", ["line", "no"])
def test_a_shape_holds_the_failing_line_although_pytest_does_not_print_it(project, guarded, style):
    project.write(
        "test_it.py",
        """
        def known(): raise OSError("port 80 is in use")
        def test_known():
            known()
        def test_elsewhere(): raise OSError("port 80 is in use")
        """,
    )
    flag = project.disable(*guarded("test_known", "test_elsewhere", uncured=True))
    assert project.run(flag, f"--tb={style}").failed == {"test_elsewhere"}


def test_neither_running_out_of_time_nor_a_shared_fixture_hides_a_bug(project, guarded):
    project.write("conftest.py", "from pytest_flakewarden import retries\nretries.MAX_SECONDS = -1")
    project.write(
        "test_it.py",
        """
        import pytest
        from counter import count

        def known(): raise OSError("port 80 is in use")

        @pytest.fixture(scope="module")
        def server(): known()

        @pytest.fixture(scope="module")
        def database():
            yield
            known()

        def test_slow():
            known()
        def test_without_a_server(server): pass
        def test_last(database): assert count("last") == 2
        """,
    )
    shared = guarded("test_without_a_server", "test_last", uncured=True)
    run = project.run(project.disable(*guarded("test_slow"), *shared))
    assert run.failed == {"test_slow", "test_without_a_server", "test_last"}
    assert (run.attempts("test_slow"), run.attempts("test_without_a_server")) == ("failed,failed", "failed")


def test_a_rerun_disabled_job_counts_failures_without_the_guard_and_gives_each_repeat_a_seed(
    project, guarded
):
    project.write(
        "test_it.py",
        """
        import random

        def test_dice():
            with open("rolls", "a") as rolls: print(random.random(), file=rolls)
            assert False
        """,
    )
    project.write("like_randomly.py", LIKE_RANDOMLY)
    flags = ["--flakewarden-rerun-disabled", "--flakewarden-repeat=3"]
    run = project.run(project.disable(*guarded("test_dice")), *flags, plugins=[RANDOMLY])
    assert (run.status, run.attempts("test_dice")) == (0, "failed,failed,failed")
    assert len(set((project.root / "rolls").read_text().split())) == 3
