"""The saved logs are real runners' output for one suite, whose tests print and throw false result lines."""

from pathlib import Path
from textwrap import dedent

import pytest

from flakewarden.model.logs import shows_pass
from flakewarden.model.results import Doubt, Outcome
from flakewarden.reports.files import Source
from flakewarden.reports.job import read_reports

LOGS = Path(__file__).parents[1] / "reports" / "logs"
NODE = {
    "fails (twice)",
    "flakes",
    "twin",
    "reads",
    "writes",
    "db",
    "errors",
    "top @smoke",
    "child",
    "own",
    "slow",
}
JEST = {
    "cart when: slow fails (twice)",
    "cart twin",
    "db reads",
    "db writes",
    "two errors",
    "top @smoke",
    "snap",
}
VITEST = {
    "cart > when: slow > fails (twice)",
    "cart > twin",
    "db",
    "two > errors",
    "top @smoke",
    "t/b.test.js",
}
MOCHA = {"top @smoke", "twin", "fails (twice)", "flakes", "errors"}
MOCHA_HOOKS = {'"before all" hook for "reads"', '"after each" hook for "errors"'}
FAILED = {
    "jest-verbose": JEST | {"t/b.test.js"},
    "jest-github": JEST | {"t/b.test.js", "cart when: slow flakes"},
    "vitest3-default": VITEST,
    "vitest4-verbose": VITEST,
    "mocha-spec": MOCHA | MOCHA_HOOKS,
    "mocha-list": MOCHA | MOCHA_HOOKS,
    "node20-spec": NODE | {"/app/t/b.test.js"},
    "node20-tap": NODE | {"/app/t/b.test.js"},
    "node24-spec": NODE | {"t/b.test.js"},
}


def saved(name):
    return (LOGS / f"{name}.log").read_text(encoding="utf-8")


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "job.log"
        path.write_text(text, encoding="utf-8")
        return read_reports([Source(path, path.name)]).log

    return read


def with_outcome(run, outcome):
    return {test for test, result in run.tests.items() if result.outcome is outcome}


def names(run, outcome=Outcome.FAILED):
    return {name for _, name in with_outcome(run, outcome)}


@pytest.mark.parametrize("name", FAILED)
def test_every_failure_is_named_and_no_printed_one(read, name):
    [run] = read(saved(name)).runs
    assert (names(run), run.complete) == (FAILED[name], True)


@pytest.mark.parametrize("name", ["jest-verbose", "vitest3-default", "node20-tap", "node24-spec"])
def test_two_packages_are_told_apart_when_pnpm_interleaves_them_and_drops_blank_lines(read, name):
    lines = filter(None, saved(name).splitlines())
    runs = read("".join(f"cart test: {line}\nshop test: {line}\n" for line in lines)).runs
    assert [(names(run), run.complete) for run in runs] == [(FAILED[name], True)] * 2


@pytest.mark.parametrize("first", FAILED)
def test_runners_that_follow_each_other_keep_their_own_failures(read, first):
    for second in FAILED:
        runs = read(saved(first) + saved(second)).runs
        assert [(names(run), run.complete) for run in runs] == [(FAILED[first], True), (FAILED[second], True)]


@pytest.mark.parametrize("name", FAILED)
def test_a_log_cut_short_invents_no_failure(read, name):
    lines = saved(name).splitlines(keepends=True)
    for end in range(1, len(lines), 7):
        log = read("".join(lines[:end]))
        for run in log.runs if log else []:
            assert names(run) <= FAILED[name] | {"ghost"}
            assert not run.complete or "ghost" not in names(run)


@pytest.mark.parametrize(
    ("name", "flaky"),
    [
        ("jest-verbose", "cart when: slow flakes"),
        ("playwright-list", "[Mobile Chrome] cart › when: slow › flakes"),
    ],
)
def test_a_retry_that_passed_is_a_flake(read, name, flaky):
    [run] = read(saved(name)).runs
    assert names(run, Outcome.FLAKY) == {flaky}


@pytest.mark.parametrize(
    ("version", "counts", "flaky"),
    [
        ("3.2.7", "2 passed", {"early"}),
        ("4.0.18", "2 passed", {"early"}),
        ("4.1.0", "1 passed | 1 expected fail", {"early"}),
        ("4.1.0", "2 passed", {"early", "last"}),
    ],
)
def test_a_vitest_test_that_may_be_meant_to_fail_is_no_flake(read, version, counts, flaky):
    listed = " ✓ a.test.js > early 1ms (retry x1)\n ✓ a.test.js > last 1ms (retry x2)\n"
    [run] = read(f" RUN  v{version}\n{listed} Test Files  1 passed (1)\n      Tests  {counts} (2)\n").runs
    assert names(run, Outcome.FLAKY) == flaky


def test_vitests_real_test_that_is_meant_to_fail_has_passed(read):
    [run] = read(saved("vitest4-verbose")).runs
    assert "xf" in names(run, Outcome.PASSED)


@pytest.mark.parametrize(
    ("name", "test", "doubt"),
    [
        ("jest-verbose", ("t/a.test.js", "cart twin"), Doubt.SHARED_TITLE),
        ("jest-verbose", ("Test suite failed to run", "t/b.test.js"), Doubt.PSEUDO_TEST),
        ("vitest4-verbose", ("t/a.test.js", "db"), Doubt.PSEUDO_TEST),
        ("mocha-spec", ("cart", "twin"), Doubt.SHARED_TITLE),
        ("node24-spec", ("test", "db"), Doubt.PSEUDO_TEST),
    ],
)
def test_a_hook_a_file_or_a_namesake_is_doubted(read, name, test, doubt):
    assert read(saved(name)).runs[0].tests[test].doubt is doubt


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("mocha-spec", ["fails (twice)", "flakes", "errors"]),
        ("node24-spec", ["fails (twice)", "flakes", "slow"]),
        ("jest-verbose", ["db reads", "snap"]),
    ],
)
def test_a_failure_has_the_shape_that_its_report_gives(name, titles):
    def shapes(file):
        results = read_reports([Source(LOGS / file, file)]).results
        return {test.name: result.shape for test, result in results.items() if test.name in titles}

    assert shapes(f"{name}.log") == shapes(f"{name}.xml")
    assert all(shapes(f"{name}.log")[title] for title in titles)


@pytest.mark.parametrize("name", ["jest-bail", "playwright-list"])
def test_a_run_that_left_tests_unrun_is_incomplete(read, name):
    [run] = read(saved(name)).runs
    assert names(run)
    assert not run.complete


def test_a_file_that_failed_to_load_shows_no_pass(read):
    log = read(saved("jest-github").replace("1 skipped, 1 todo, ", ""))
    assert shows_pass(log, ("t/c.test.js", "ok"), "jest")
    assert not shows_pass(log, ("t/b.test.js", "any"), "jest")


def test_playwright_gives_a_failed_step_to_its_test_and_counts_its_tries(read):
    result = read(saved("playwright-list")).runs[0].tests["t/a.spec.js", "[Mobile Chrome] steps"]
    assert result.failures == 2
    assert "toBe" in result.message


def test_a_playwright_project_is_its_tests_scope():
    report = read_reports([Source(LOGS / "playwright-list.log", "job.log")])
    assert {test.scope for test in report.results} == {"Mobile Chrome"}


JEST_RUN = """\
FAIL src/ghost.test.js
  ● ghost
    ✕ ghost (3 ms)
Tests:       1 failed, 1 total
FAIL web app src/a.test.js (5.1 s, 40 MB heap size)
  ● real

    boom

Test Suites: 1 failed, 1 total
Tests:       {failed} failed, {failed} total
"""


def test_jest_believes_only_the_failures_that_it_counts(read):
    [run] = read(JEST_RUN.format(failed=1)).runs
    assert (with_outcome(run, Outcome.FAILED), run.complete) == ({("src/a.test.js", "real")}, True)


def test_a_failure_that_is_counted_but_not_named_makes_the_run_incomplete(read):
    [run] = read(JEST_RUN.format(failed=3)).runs
    assert (with_outcome(run, Outcome.FAILED), run.complete) == ({("src/a.test.js", "real")}, False)


def test_vitest_projects_stand_in_for_folders_only_where_paths_clash(read):
    log = """\
     RUN  v3.2.4 /app
     ✓ |@acme/shop| src/a.test.ts (1 test) 3ms
     Test Files  2 failed | 1 passed (3)
          Tests  2 failed | 1 passed (3)
    ⎯⎯⎯ Failed Tests 2 ⎯⎯⎯
     FAIL  |@acme/cart| src/a.test.ts > adds
     FAIL   unit (chromium)  src/b.test.ts > reads a.json > twice
    Error: boom
    ⎯⎯⎯[1/2]⎯
    """
    [run] = read(dedent(log)).runs
    assert run.complete
    assert set(run.tests) == {("cart/src/a.test.ts", "adds"), ("src/b.test.ts", "reads a.json > twice")}
    assert {result.message for result in run.tests.values()} == {"Error: boom"}


def test_a_whole_run_that_a_test_printed_is_left_out(read):
    vitest = " RUN  v4.0.0\nstdout | a.test.js\n{} Test Files  1 passed (1)\n      Tests  1 passed (1)\n"
    mocha = "  ✔ first\n{}  ✔ runs mocha\n\n  2 passing (1s)\n"
    for outer, inner in ((vitest, "vitest4-verbose"), (mocha, "mocha-spec")):
        [run] = read(outer.format(saved(inner))).runs
        assert (names(run), run.complete) == (set(), True)


def test_what_a_mocha_test_prints_is_not_taken_for_its_suite(read):
    [run] = read(
        "  cart\n    slow\n      ✔ adds\n  listening\n      ✔ reads (51ms)\n\n  2 passing (1s)\n"
    ).runs
    assert set(run.tests) == {("cart slow", "adds"), ("cart slow", "reads")}


def test_a_failure_keeps_its_frames_after_a_diff_of_any_length(read):
    text = "boom\n" + "    + a line of the diff\n" * 2000 + "      at f (src/a.test.js:2:9)"
    [run] = read(JEST_RUN.format(failed=1).replace("boom", text)).runs
    assert run.tests["src/a.test.js", "real"].message.endswith("(src/a.test.js:2:9)")
