"""One failure has one shape, wherever and whenever it is reported. Two assertions have two."""

import os
import subprocess
import sys

import pytest

from flakewarden.model.results import MAX_SHAPES, Result, add_up
from flakewarden.reports import Source, read_reports
from flakewarden_shared.failures import shape_id

PYTEST = "def test_a():\n>       assert total == 4\nE       assert 3 == 4\n\ntest_a.py:2: AssertionError"
UNITTEST = """Traceback (most recent call last):
  File "/usr/lib/python3.11/unittest/mock.py", line 9, in patched
    return func(*args)
  File "/src/test_a.py", line 2, in test_a
    self.assertEqual(total, 4)
    ~~~~~~~~~~~~~~~~^^^^^^^^^^
AssertionError: 3 != 4"""
JEST = """Error: expect(received).toBe(expected)

Expected: 4
Received: 3
    at Object.toBe (/src/a.test.js:2:9)"""
VITEST = "AssertionError: expected 3 to be 4 // Object.is equality\n \u276f a.test.js:2:9"
PLAYWRIGHT = """  a.spec.js:2:1 \u203a adds

    Error: expect(locator).toHaveCount(expected) failed

    Locator: getByRole('status')
    Expected: 4
    Received: 3

    > 2 | await expect(status).toHaveCount(4);
        at /src/a.spec.js:2:9"""
GO = "=== RUN   TestA\n    a_test.go:2: got 3, want 4\n    a_test.go:9: cleaning up\n--- FAIL: TestA (0.03s)"
RUST = "thread 'a' (3) panicked at src/a.rs:2:5:\nassertion `left == right` failed\n  left: 3\n right: 4"
JVM = "org.opentest4j.AssertionFailedError: expected: <4> but was: <3>\n\tat shop.ATest.adds(ATest.java:2)"
ASSERTJ = "Expecting actual:\n  3\nto be greater than:\n  4"
SUREFIRE = f"java.lang.AssertionError: \n\n{ASSERTJ}\n\tat shop.ATest.adds(ATest.java:2)"
TESTIFY = "    a_test.go:2: \n    \tError Trace:\t/src/a_test.go:2\n    \tError:      \tShould be empty\n"
NODE_REPORT = """onetwo
[Error [ERR_TEST_FAILURE]: one
two] {
  cause: RangeError: one
  two
      at f (/src/a.test.js:2:9) {
    expected: true"""
PINNED = {
    PYTEST: "78403f33e5",
    UNITTEST: "52d536489d",
    JEST: "8308a9577c",
    VITEST: "f89030c6eb",
    PLAYWRIGHT: "27a34c5133",
    GO: "98b7f91576",
    RUST: "c9243da4e3",
    JVM: "ed5506badf",
}

PROJECT = """
import json, random, unittest, uuid, pytest

def check(value):
    assert value == 0

@pytest.fixture
def port():
    raise OSError(f"port {random.randint(1000, 9999)} is taken")

def test_one():
    assert random.random() == 4

def test_other():
    assert random.random() == 200

def test_long():
    assert [random.random() for _ in range(90)] == []

def test_random_names(tmp_path):
    raise RuntimeError(f"{object()} lost {uuid.uuid4()} in {tmp_path}")

def test_helper():
    check(
        3,
    )

def test_library():
    json.loads("{")

def test_chained():
    try:
        {}["a"]
    except KeyError:
        raise ValueError("no")

def test_task_group():
    try:
        check(5)
    except AssertionError as error:
        raise ExceptionGroup("unhandled errors", [error, error]) from None

def test_other_task_group():
    try:
        {}["a"]
    except KeyError as error:
        raise ExceptionGroup("unhandled errors", [error, error]) from None

def test_control_characters():
    raise ValueError("got \\x00 and \\x07")

def test_setup(port):
    pass

class TestCase(unittest.TestCase):
    def test_unittest(self):
        self.assertEqual(random.random(), 1)
"""


def shapes_in(path):
    results = read_reports([Source(path, path.name)]).results
    return {test.name: result.shapes for test, result in results.items()}


@pytest.mark.parametrize(("text", "pinned"), PINNED.items(), ids=PINNED.values())
def test_shapes_are_a_format_because_markers_hold_them(text, pinned):
    assert shape_id(text) == pinned


@pytest.mark.parametrize("text", PINNED, ids=PINNED.values())
def test_a_shape_follows_the_assertion_and_not_the_value_the_line_or_the_platform(text):
    elsewhere = text.replace(" 3", " 71").replace("<3", "<71").replace("2", "58").replace("/src/", "C:\\w\\")
    assert shape_id(elsewhere.replace("\n", "\r\n")) == shape_id(text)
    assert shape_id(text.replace(" 4", " 200").replace("<4", "<200").replace("(4", "(200")) != shape_id(text)


@pytest.mark.parametrize("text", [JEST, VITEST, PLAYWRIGHT], ids=["jest", "vitest", "playwright"])
def test_javascripts_assertions_in_the_same_words_are_told_apart_by_their_columns(text):
    assert shape_id(text.replace(":2:9", ":2:21")) != shape_id(text)
    library = "    at check (/src/node_modules/lib/index.js:7:3)\n"
    *message, frame = text.splitlines(keepends=True)
    assert shape_id("".join([*message, library, frame])) == shape_id(text)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Timed out. Try again.\nError: Timed out.\nTry again.", "Error: Timed out.\nTry again."),
        ("Unknown Error: plain", "Error: plain"),
        ("at f (a.test.js:2:9)", "Error: \n    at f (/src/a.test.js:2:9)"),
        ("no &quot;row&quot;", 'Error: no "row"'),
        (f"{ASSERTJ}\n{SUREFIRE}", SUREFIRE),
        (NODE_REPORT, "one\ntwo\n    at f (/src/a.test.js:2:9)"),
        (f"Error: no such flag\n{GO}", GO),
        ("[2mno [31mrow[39m  at all\nError: no row\n\nat all", "Error: no row\n\nat all"),
        ("TestingLibraryElementError: Unable to find", "Error: Unable to find"),
    ],
    ids=[
        *("joined lines", "a thrown string", "no message", "escaped twice"),
        *("surefire", "node", "printed", "colours", "renamed"),
    ],
)
def test_a_runners_report_and_log_may_spell_one_failure_differently(one, other):
    assert shape_id(one) == shape_id(other) != ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (JVM, JVM.replace("ATest.adds(ATest", "Cart.total(Cart")),
        (RUST, RUST.replace(":2:5", ":2:31")),
        (SUREFIRE, SUREFIRE.replace("greater", "less")),
        (SUREFIRE, SUREFIRE.replace(" 4", " 200")),
        (JVM, f"{JVM}\n\tSuppressed: java.io.IOException: closed"),
        (PLAYWRIGHT, f"{PLAYWRIGHT}\n\n    TypeError: no price"),
        (TESTIFY, TESTIFY + TESTIFY.replace("be empty", "be zero")),
    ],
    ids=["method", "column", "relation", "value", "clean-up", "soft assertion", "testify goes on"],
)
def test_another_place_or_a_further_error_is_another_shape(one, other):
    assert shape_id(one) != shape_id(other)


def test_the_number_of_a_lambda_and_a_repeat_of_the_error_do_not_count():
    assert shape_id(JVM.replace("adds", "lambda$adds$7")) == shape_id(JVM)
    assert shape_id(f"{JEST}\n\n{JEST}") == shape_id(JEST)


def test_the_type_counts_though_a_reports_summary_leaves_it_out():
    trace = "java.io.IOException: closed\n\tat shop.ATest.adds(ATest.java:2)"
    assert shape_id(f"closed\n{trace}") == shape_id(trace) != shape_id(trace.replace("IO", "EOF"))


@pytest.mark.parametrize(
    "start",
    [
        "/src/a.cc:12\n",
        "Test method a threw exception:\n",
        "a_test.go:3:\n\tError: Received unexpected error:\n",
    ],
)
def test_a_first_line_that_only_leads_in_does_not_make_all_failures_one(start):
    assert shape_id(f"{start}connection refused") != shape_id(f"{start}no such column")


def test_playwrights_retries_print_no_source_and_have_the_same_shape():
    retry = "\n".join(line.strip() for line in PLAYWRIGHT.splitlines()[2:] if "|" not in line)
    assert shape_id(retry) == shape_id(PLAYWRIGHT) != shape_id(retry.replace("status", "alert"))


def test_a_message_with_no_trace_is_known_by_what_it_expected():
    assert shape_id("assert 3 == 4") == shape_id("assert 7 == 4") != shape_id("assert 404 == 200")


def test_an_assertion_that_says_nothing_is_known_by_its_line():
    text = JVM.replace("<4>", "<true>").replace("<3>", "<false>")
    assert shape_id(text) != shape_id(text.replace(":2", ":3"))


@pytest.mark.parametrize("text", ["", " \n", "Failed", "--- FAIL: TestA (0.00s)"])
def test_a_text_that_says_nothing_has_no_shape(text):
    assert shape_id(text) == ""


def pytest_shapes(folder, style, shift=0):
    """From its report and from its log."""
    (folder / "test_a.py").write_text("\n" * shift + PROJECT)
    command = [sys.executable, "-m", "pytest", style, "--junitxml=report.xml"]
    env = {**os.environ, "CI": "true", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    log = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=False).stdout
    (folder / "job.log").write_bytes(log)
    return [shapes_in(folder / "report.xml"), shapes_in(folder / "job.log")]


def test_pytest_gives_the_same_shapes_in_its_report_its_log_and_each_style(tmp_path):
    styles = enumerate(["-vv", "--tb=short", "--tb=native"])
    found = [shapes for shift, style in styles for shapes in pytest_shapes(tmp_path, style, shift)]
    assert len(set(found[0].values()) - {("",)}) == PROJECT.count("def test_")
    assert found == [found[0]] * len(found)


def test_with_no_tracebacks_pytests_log_still_gives_the_shapes_of_its_report(tmp_path):
    in_report, in_log = pytest_shapes(tmp_path, "--tb=no")
    unlike = [name for name in in_report if in_log[name] != in_report[name]]
    assert unlike == ["test_task_group", "test_other_task_group"]  # the report still has a group's traceback
    assert ("",) not in in_log.values()


def test_every_way_in_which_the_tries_failed_is_kept(tmp_path):
    tries = "".join(f"<{tag}>{text}</{tag}>" for tag, text in [("failure", GO), ("rerunFailure", RUST)] * 2)
    (tmp_path / "r.xml").write_text(f'<testsuite><testcase name="a">{tries}</testcase></testsuite>')
    assert shapes_in(tmp_path / "r.xml") == {"a": (shape_id(GO), shape_id(RUST))}


def test_shapes_past_the_limit_count_as_unknown():
    tries = [Result(failures=1, shape=str(number)) for number in range(2 * MAX_SHAPES)]
    assert add_up(tries, one_test=True).shapes == (*map(str, range(MAX_SHAPES)), "")
