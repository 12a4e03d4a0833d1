"""An entry forgives only the failures that its guard knows, and only in its own package."""

from pathlib import Path

import pytest

from flakewarden.model.identity import TestId
from flakewarden.model.results import Result
from flakewarden.reports.writing import as_junit, with_final_results, with_properties
from tests.gate.build import runner
from tests.reports.build import (
    FAILURE,
    case,
    element,
    go_suite,
    only_result,
    read,
    suite,
)

TIMEOUT = element("failure", message="TimeoutError: no reply after 31 ms")
LATER_TIMEOUT = element("failure", message="TimeoutError: no reply after 207 ms")
BUG = element("failure", message="TypeError: total is not a function")
RETRIED_TIMEOUT = element("rerunFailure", message="TimeoutError: no reply after 5 ms")


def guarded(name, *, uncured=False):
    shapes = [only_result(read(suite(case(name, TIMEOUT)))).shape]
    return {"name": name, "guard": {"retries": 2, "shapes": shapes, "uncured": shapes if uncured else []}}


@pytest.mark.parametrize(
    ("children", "objection"),
    [
        ([LATER_TIMEOUT], None),
        ([BUG], "never flaked"),
        ([BUG, RETRIED_TIMEOUT], "never flaked"),
        (["<failure/>"], "never flaked"),
        ([TIMEOUT, RETRIED_TIMEOUT], None),
        ([TIMEOUT, RETRIED_TIMEOUT, RETRIED_TIMEOUT], "failed every try"),
    ],
    ids=["known", "new", "new and known", "no text", "too few tries to tell", "every try"],
)
def test_a_guard_forgives_only_what_looks_like_the_flake(gate, children, objection):
    verdict = gate(runner(suite(case("flaky", *children))), guarded("flaky"))
    assert verdict.passed is (objection is None)
    assert all(objection in reason for reason in verdict.failed.values())


def test_a_failure_that_retries_do_not_cure_is_forgiven_on_every_try(gate):
    report = suite(case("flaky", TIMEOUT, RETRIED_TIMEOUT, RETRIED_TIMEOUT))
    assert gate(runner(report), guarded("flaky", uncured=True)).passed


def test_a_parents_guard_holds_for_its_subtests(gate):
    report = go_suite(case("TestA/b", TIMEOUT), case("TestA/c", BUG), case("TestA", FAILURE))
    assert list(gate(runner(report), guarded("TestA")).failed) == [("s", "TestA/c")]


@pytest.mark.parametrize(("scope", "passed"), [("api", True), ("", True), ("worker", False), (".", False)])
def test_an_entry_holds_only_in_its_own_package(gate, tmp_path, monkeypatch, scope, passed):
    Path(".git").mkdir()
    Path("api").mkdir()
    monkeypatch.chdir("api")
    command, entry = runner(suite(case("ping", FAILURE))), {"name": "ping", "scope": scope}
    assert gate(command, entry, disabled_list=str(tmp_path / "disabled.json")).passed is passed
    assert '<property name="flakewarden.scope" value="api" />' in Path("junit.xml").read_text()


@pytest.mark.parametrize(
    "report",
    [
        suite(case("a", FAILURE), name="x > y"),
        go_suite(case("TestA", FAILURE), case("TestA")),
        suite(
            "<properties/>",
            case("a", FAILURE),
            case("a"),
            "<system-out/><system-err/>",
            name="s",
            hostname="h",
        ),
        '<?xml version="1.0"?><!-- <testsuite> -->'
        + suite(case("a", "<failure><![CDATA[<testsuite>]]></failure>")),
    ],
    ids=["plain", "Go", "Gradle", "a suite in a text"],
)
def test_adding_a_property_changes_no_result(report):
    extended = with_properties(report.encode(), {"incomplete": '<é & "so">'})
    before, after = read(report), read(extended.decode())
    assert (after.results, after.stops) == (before.results, ['<é & "so">'])


@pytest.mark.parametrize("wrapping", ["{}", "<testsuites>{}</testsuites>\n"])
def test_gates_tries_take_the_place_of_the_runners_entry(wrapping):
    own = wrapping.format(suite(case("flaky", FAILURE), case("sound")))
    tried = {TestId("s", "flaky"): Result(1, 2, muted=True, message="boom", shape="ab12")}
    report = read(with_final_results(own.encode(), tried, "unknown").decode())
    assert (report.results, report.passed) == (tried, [("s", "sound")])


def test_gates_own_report_is_read_back_as_it_was():
    twins = [case("twin", FAILURE), case("twin")]
    first = read(go_suite(case("TestA/b", TIMEOUT), case("TestA", FAILURE), case("TestMain", BUG), *twins))
    written = as_junit(first.results, {"version": "1", "runner": "go", "incomplete": "it <broke>"})
    second = read(written.decode())
    assert (second.results, second.runners, second.stops) == (first.results, {"go"}, ["it <broke>"])
    assert not second.by_pytest


def test_a_pass_that_a_cache_replayed_is_a_skip_in_gates_own_report(gate):
    replayed = suite(case("cached"), name="s", timestamp="2020-01-01T00:00:00Z")
    assert gate(runner(replayed, status=0), output=Path("out.xml")).passed
    assert read(Path("out.xml").read_text()).skipped == [("s", "cached")]
