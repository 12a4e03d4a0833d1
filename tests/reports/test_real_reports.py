"""Reports from real tools, kept beside the checkout because their licences differ."""

import json
from collections import Counter
from pathlib import Path

import pytest

from flakewarden.reports import Source, read_reports

FOLDERS = [Path(__file__).parents[3] / "shared" / name for name in ("reports", "formats")]
if not all(map(Path.is_dir, FOLDERS)):
    pytest.skip("the collection of real reports is not beside this checkout", allow_module_level=True)
EXPECTED = {
    folder / name: expected
    for folder in FOLDERS
    for name, expected in json.loads((folder / "expected.json").read_text()).items()
}


@pytest.mark.parametrize("path", EXPECTED, ids=lambda path: path.name)
def test_a_real_report_is_read_as_labelled(path):
    expected, name = EXPECTED[path], path.name
    report = read_reports([Source(path, name)])
    if "or_names" in expected:
        assert expected["or_names"] in report.warnings[0]
        assert "For JUnit XML, use" in report.warnings[0]
        return
    counts = Counter(result.outcome.value for result in report.results.values())
    counts.update(passed=len(report.passed), skipped=len(report.skipped))

    labelled = expected.keys() & {"passed", "failed", "flaky", "skipped"}
    assert {outcome: counts[outcome] for outcome in labelled} == {key: expected[key] for key in labelled}
    assert counts.total() >= expected.get("at_least", 0)
    if expected.get("damaged"):
        assert report.incomplete
        assert name in report.warnings[0]
