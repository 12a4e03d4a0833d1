"""Job logs of real runners, against what each is known to show. The corpus is not part of the project."""

import json
from functools import cache
from pathlib import Path

import pytest

from flakewarden.model.results import Outcome
from flakewarden.reports import Source, read_reports

CORPUS = Path(__file__).parents[3] / "shared" / "logs"
EXPECTED = json.loads((CORPUS / "expected.json").read_text()) if CORPUS.is_dir() else {}

pytestmark = pytest.mark.skipif(not EXPECTED, reason="there is no corpus beside this checkout")


@cache
def read(*names):
    return read_reports(Source(CORPUS / name, name) for name in names)


def named(report, outcome):
    return {(test.suite, test.name) for test, result in report.results.items() if result.outcome is outcome}


def is_same(one, other):
    """A log's path may have more or fewer leading folders than the report's."""
    short, long = sorted((one[0], other[0]), key=len)
    return one[1] == other[1] and (short == long or long.endswith((f".{short}", f"/{short}")))


def strangers(tests, known):
    return [test for test in tests if not any(is_same(test, other) for other in known)]


@pytest.mark.parametrize("log", EXPECTED)
def test_no_test_is_wrongly_called_failed_or_flaky(log):
    assert not strangers(named(read(log), Outcome.FAILED), EXPECTED[log]["failed"])
    assert not strangers(named(read(log), Outcome.FLAKY), EXPECTED[log]["flaky"])
    assert read(log).incomplete or not strangers(EXPECTED[log]["failed"], named(read(log), Outcome.FAILED))


@pytest.mark.parametrize("log", [log for log, known in EXPECTED.items() if not known["complete"]])
def test_a_run_without_its_summary_is_never_whole(log):
    assert read(log).incomplete or not read(log).files


def test_nearly_every_log_with_failures_is_read_whole():
    red = {log: known for log, known in EXPECTED.items() if known["failed"] or known["flaky"]}
    missed = [
        log
        for log, known in red.items()
        if strangers(known["failed"], named(read(log), Outcome.FAILED))
        or strangers(known["flaky"], named(read(log), Outcome.FLAKY))
    ]
    assert len(missed) <= 0.05 * len(red), missed


@pytest.mark.parametrize("log", [log for log, known in EXPECTED.items() if known["reports"]])
def test_a_pass_has_the_name_that_the_report_gives_it(log):
    report = read(*EXPECTED[log]["reports"])
    passed = [*report.passed, *(test for test, result in report.results.items() if result.passes)]
    assert not strangers(read(log).passed, passed)
