"""An entry forgives only the failures that its guard knows, and only in its own package."""

from pathlib import Path

import pytest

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
    assert (
        gate(command, entry, disabled_list=str(tmp_path / "disabled.json"), output=Path("junit.xml")).passed
        is passed
    )
    assert '<property name="flakewarden.scope" value="api" />' in Path("junit.xml").read_text()
