"""Gives each test of a job one result, from all the batches that hold it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flakewarden.model.identity import Key, TestId
from flakewarden.model.results import Report, Result, add_up
from flakewarden.reports.doubts import mark_doubts
from flakewarden.reports.retries import is_called_retry, is_known_rerun, looks_like_rerun
from flakewarden.runners.entries import PASS, SKIP, Batch, Findings


class Part(NamedTuple):
    """A batch, and the file that it came from."""

    batch: Batch
    findings: Findings
    file: str


def join(parts: Iterable[Part], report: Report) -> set[Key]:
    """Fill `report` with the tests of `parts`, in order. Gives those that pytest may have run again."""
    by_scope: defaultdict[str, list[Part]] = defaultdict(list)
    for part in parts:
        by_scope[part.batch.scope].append(part)
    if len(by_scope) == 1:
        [(report.scope, all_parts)] = by_scope.items()
        return _join_scope(all_parts, report)

    restarted: set[Key] = set()
    for scope, own_parts in by_scope.items():
        own = Report(scope=scope)
        restarted |= _join_scope(own_parts, own)
        report.passed += own.scoped(own.passed)
        report.skipped += own.scoped(own.skipped)
        report.results |= {test.within(scope): result for test, result in own.results.items()}
    return restarted


def _join_scope(parts: Sequence[Part], report: Report) -> set[Key]:
    tests, restarted = _results(parts)
    for key, result in tests.items():
        if result is PASS:
            report.passed.append(key)
        elif result is SKIP:
            report.skipped.append(key)
        else:
            report.results[TestId(*key)] = result
    mark_doubts(report, (part.batch for part in parts))
    return restarted


def _results(parts: Sequence[Part]) -> tuple[dict[Key, Result], set[Key]]:
    tests: dict[Key, Result] = {}
    restarted: set[Key] = set()
    for batch, findings, file in sorted(parts, key=lambda part: part.batch.is_final):
        if batch.is_final or tests.keys().isdisjoint(batch.tests.keys()):
            tests.update(batch.tests)
            continue
        earlier = {key: tests[key] for key in batch.tests.keys() & tests.keys()}
        rerun = looks_like_rerun(batch, earlier)
        if rerun and (findings.by_pytest or not batch.may_be_rerun):
            first = next(part for part in parts if next(iter(batch.tests)) in part.batch.tests)
            if findings.by_pytest:
                restarted.update(earlier)
                rerun = is_known_rerun(batch, file, first.batch, first.file)
            else:
                rerun = is_called_retry(file, first.file)
        tests.update(batch.tests)
        for key, result in earlier.items():
            one_test = findings.rerun_disabled or (rerun and result.failures > 0)
            tests[key] = add_up([result, tests[key]], one_test=one_test)
    return tests, restarted
