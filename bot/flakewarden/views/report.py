"""How one job's reports were read."""

from collections import Counter
from itertools import starmap
from typing import Any

from flakewarden.model.identity import TestId
from flakewarden.model.results import Outcome, Report, Result
from flakewarden.model.wording import counted

COLUMNS = ("Test", "Outcome", "Passes", "Failures", "Note")


def rows(report: Report, *, show_all: bool) -> list[tuple[str, ...]]:
    return [
        (str(test), result.outcome, str(result.passes), str(result.failures), _note(result))
        for test, result in _every_result(report).items()
        if show_all or result.failures or result.doubt
    ]


def totals(report: Report) -> str:
    counts = Counter({Outcome.PASSED: len(report.passed), Outcome.SKIPPED: len(report.skipped)})
    counts.update(result.outcome for result in report.results.values())
    by_outcome = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in Outcome)
    return f"{by_outcome} in {counted(report.files, 'report')}."


def as_json(report: Report) -> dict[str, Any]:
    tests = [
        {
            **test.within(test.scope or report.scope).as_fields(),
            "outcome": result.outcome,
            "passes": result.passes,
            "failures": result.failures,
            "skips": result.skips,
            "muted": result.muted,
            "doubt": result.doubt,
        }
        for test, result in _every_result(report).items()
    ]
    return {"tests": tests, "warnings": report.warnings, "incomplete": report.incomplete}


def _every_result(report: Report) -> dict[TestId, Result]:
    results = dict.fromkeys(starmap(TestId, report.passed), Result(passes=1))
    results |= dict.fromkeys(starmap(TestId, report.skipped), Result(skips=1))
    return dict(sorted((results | report.results).items()))


def _note(result: Result) -> str:
    return ", ".join(filter(None, [result.doubt, "muted" if result.muted else None]))
