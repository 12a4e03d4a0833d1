"""Lists and commands for the gate."""

import json
import sys
from pathlib import Path

from flakewarden.model.identity import TestId
from flakewarden.model.results import Result
from flakewarden.reports import Source, read_reports

GUARD = {"retries": 2, "shapes": [], "uncured": []}


def list_of(*entries):
    """Each entry is a name, or the fields in which it differs from a test that issue 12 mutes everywhere."""
    usual = {"suite": "s", "platforms": ["*"], "action": "mute", "issue": 12, "url": "https://git.test/12"}
    tests = [usual | ({"name": entry} if isinstance(entry, str) else entry) for entry in entries]
    return json.dumps({"version": 1, "repository": "acme/widgets", "tests": tests, "jobs": []})


def runner(report, status=1, path="junit.xml", beside=None):
    """A command that writes a report, and any other files by their paths, and exits."""
    files = {path: report, **(beside or {})}
    writing = f"[open(path, 'w').write(text) for path, text in {files!r}.items()]"
    return [sys.executable, "-S", "-c", f"raise SystemExit({writing} and {status})"]


def guard_against_cold(warm="warm"):
    """It knows the failures in `out.xml`, so that their tests are retried alone. They then fail anew."""
    Path(warm).rmdir()
    results = read_reports([Source(Path("out.xml"), "out.xml")]).results.values()
    return GUARD | {"shapes": [shape for result in results for shape in result.shapes]}


def told_to_bot(path):
    """The passes and failures of each test that ran, as a report is read."""
    report = read_reports([Source(Path(path), path)])
    results = {TestId(*test): Result(passes=1) for test in report.passed} | report.results
    return {
        f"{test.name} ({test.suite})": (result.passes, result.failures)
        for test, result in results.items()
        if result.passes or result.failures
    }
