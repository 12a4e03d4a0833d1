"""Failures that say nothing of the test that bears their name."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import starmap

from flakewarden.model.identity import TestId
from flakewarden.model.results import Doubt, Report
from flakewarden.runners.entries import Batch, Key
from flakewarden.runners.registry import UNKNOWN_DIALECT, runner_with


def parents_of(test: TestId) -> list[TestId]:
    """The tests that may fail whenever this one does. Those that did have `Doubt.PARENT`."""
    return UNKNOWN_DIALECT.parents_of(test)


def mark_doubts(report: Report, batches: Iterable[Batch]) -> None:
    """Each failure is read in the dialect of the batches that hold it, and is told their runner."""
    results = report.results
    failed: set[Key] = {test for test, result in results.items() if result.failures}
    pseudo_tests: set[TestId] = set()
    parents: set[TestId] = set()
    for batch in batches:
        dialect, failed_here = batch.dialect, batch.tests.keys() & failed
        if not failed_here:
            continue
        runner = "" if dialect is UNKNOWN_DIALECT else runner_with(dialect)
        for test in starmap(TestId, failed_here):
            results[test] = replace(results[test], runner=results[test].runner or runner)
            if not test.name or dialect.is_pseudo_test(test, batch.tests[test].message):
                pseudo_tests.add(test)
            parents.update(dialect.parents_of(test))
        pseudo_tests.update(dialect.groups_in(batch.tests, {suite for suite, _ in failed_here}))
    for test in pseudo_tests & failed:
        results[test] = replace(results[test], doubt=Doubt.PSEUDO_TEST)
    for test in parents & failed:
        if results[test].doubt is None:
            results[test] = replace(results[test], doubt=Doubt.PARENT)
