"""Runs that stopped early, as each runner's report shows them."""

import pytest

from tests.reports.build import (
    FAILURE,
    SKIPPED,
    attempts,
    case,
    element,
    go_log,
    go_suite,
    properties,
    read,
    suite,
)

PANIC = element("failure", "--- FAIL: TestA (0.00s)\npanic: no\n")
DIED = element("failure", "=== RUN   TestA\n2031/01/02 03:04:05 no database\n")
DEAD_WORKER = element(
    "error", message="failed on setup with \"worker 'gw0' crashed while running 't.py::a'\""
)


def go_failure(name, text=""):
    return case(name, element("failure", f"=== RUN   {name}\n{text}--- FAIL: {name} (0.00s)\n"))


def vitest(*files, title="vitest tests"):
    """Each file is its own time, then its tests' times."""
    suites = (
        suite(
            *(case(f"{letter}{number}", time=time) for number, time in enumerate(times)),
            name=f"{letter}.test.ts",
            hostname="ci",
            time=total,
        )
        for letter, (total, *times) in zip("abc", files, strict=False)
    )
    return element("testsuites", *suites, name=title)


def playwright(*cases, failures):
    return element(
        "testsuites", suite(*cases, name="a.spec.ts", hostname=""), id="", name="", failures=failures
    )


@pytest.mark.parametrize(
    ("report", "blamed"),
    [
        (go_suite(case("TestA", PANIC), go_failure("TestB")), {"TestA"}),
        (go_suite(case("TestA", DIED, time="-0.000000")), {"TestA"}),
        (
            go_suite(case("TestA/b", DIED, time="-1.000000"), case("TestA", DIED, time="-1.000000")),
            {"TestA/b"},
        ),
        (go_suite(go_failure("TestA/b"), case("TestA", PANIC)), {"TestA/b"}),
        (go_suite(go_failure("TestA/b", "    a_test.go:9: late\n"), case("TestA", PANIC)), {"TestA"}),
        (go_log(("run", "TestA"), ("fail",)), {"TestA"}),
        (go_log(("run", "TestA"), ("run", "TestB"), ("fail",)), set()),
        (go_suite(go_failure("TestA/b", "subtest may have called FailNow on a parent test\n")), set()),
        (suite(case("a", DEAD_WORKER), case("b", FAILURE), name="pytest"), {"a"}),
        (suite(properties({"flakewarden.incomplete": "3 tests did not run"}), case("a")), set()),
    ],
    ids=[
        "panic",
        "log.Fatal",
        "log.Fatal in a subtest",
        "panic in a subtest",
        "panic after a subtest",
        "os.Exit",
        "os.Exit in parallel",
        "FailNow on a parent",
        "xdist",
        "the plugin says so",
    ],
)
def test_a_crash_makes_a_run_incomplete_and_blames_only_a_test_that_ran_alone(report, blamed):
    found = read(report)
    assert found.incomplete
    assert {test.name for test, result in found.results.items() if result.crashed} == blamed


@pytest.mark.parametrize(
    ("kind", "crashed"),
    [("test abort", True), ("test timeout", True), ("test failure with exit code 101", False)],
)
def test_a_crash_under_nextest_stops_no_other_test(kind, crashed):
    found = read(element("testsuites", suite(case("a", element("failure", type=kind))), name="nextest-run"))
    assert (found.results["s", "a"].crashed, found.incomplete) == (crashed, False)


def test_the_plugin_can_pin_a_crash():
    recorded = properties({"flakewarden.attempts": "failed", "flakewarden.crashed": "true"})
    assert read(suite(case("a", recorded, FAILURE))).results["s", "a"].crashed


@pytest.mark.parametrize(
    ("report", "unrun"),
    [
        (vitest(("0", "0", "0"), ("0.0126190", "0.0053035")), {"a0", "a1"}),
        (vitest(("0", "0"), title="unit"), {"a0"}),
        (vitest(("0.0218550", "0.0165317", "0")), {"a1"}),
        (vitest(("0", "0"), ("0.014", "0.007", "0")), set()),
    ],
    ids=["killed worker", "own title", "bail", "Vitest 1's coarse clock"],
)
def test_what_vitest_never_reached_is_no_pass(report, unrun):
    found = read(report)
    assert ({name for _, name in found.skipped}, found.incomplete) == (unrun, bool(unrun))


@pytest.mark.parametrize(("annotation", "incomplete"), [("serial", True), ("skip", False), ("fixme", False)])
def test_a_skip_that_nobody_asked_playwright_for_is_a_test_that_did_not_run(annotation, incomplete):
    found = read(playwright(case("a", FAILURE), case("b", properties({annotation: ""}), SKIPPED), failures=1))
    assert (attempts(found)["b"], found.incomplete) == ((0, 0, 1), incomplete)
