"""Reports from real tools, kept beside the checkout because their licences differ."""

import json
from collections import Counter
from pathlib import Path

import pytest

from flakewarden.reports import Source, read_reports

FOLDER = Path(__file__).parents[3] / "shared" / "reports"
if not FOLDER.is_dir():
    pytest.skip("the collection of real reports is not beside this checkout", allow_module_level=True)
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_report_is_read_as_labelled(name):
    expected = EXPECTED[name]
    report = read_reports([Source(FOLDER / name, name)])
    counts = Counter(result.outcome.value for result in report.results.values())
    counts.update(passed=len(report.passed), skipped=len(report.skipped))

    labelled = expected.keys() & {"passed", "failed", "flaky", "skipped"}
    assert {outcome: counts[outcome] for outcome in labelled} == {key: expected[key] for key in labelled}
    assert counts.total() >= expected.get("at_least", 0)
    if expected.get("damaged"):
        assert report.incomplete
        assert name in report.warnings[0]
