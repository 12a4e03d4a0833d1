"""When a name that repeats is a retry.

A false flake disables a broken test, and no general rule tells a retry from two tests with one title.
So a repeat is another test, unless its producer is known to write retries that way.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from flakewarden.model.results import Result, add_up
from flakewarden.reports.entries import PASS, SKIP, Batch, Findings, Key

_UNSEEN_FAILURE = Result(failures=1)
_MAX_TRIES = 10  # nobody retries more often; a longer series was repeated on purpose
# Methods may share a display name, and JUnit 5 reuses "[1] a" in each. A method's own name is unique.
_METHOD = re.compile(r"[\w$]+(\[.*\])?|(?!\[\d+\]).*\S\(.*\)")


def settle_pytest(batch: Batch, declared_tests: str) -> None:
    """pytest's retry plugins leave a bare entry for each failed attempt, which looks just like a pass."""
    for key in _retried_by_pytest(batch, declared_tests):
        *earlier, last = batch.repeats.pop(key)
        attempts = [_UNSEEN_FAILURE if entry is PASS else entry for entry in earlier]
        batch.tests[key] = add_up([*attempts, last], one_test=True)


def _retried_by_pytest(batch: Batch, declared_tests: str) -> list[Key]:
    if not batch.repeats:
        return []
    entries = len(batch.tests) + sum(len(series) - 1 for series in batch.repeats.values())
    if re.fullmatch(r"[0-9]{1,9}", declared_tests) and entries > int(declared_tests):
        return list(batch.repeats)  # those attempts are left out of the total
    if _repeats_everything(batch):
        return []
    # Subtests inflate the total, but a test that used up its tries still gives the plugin away.
    exhausted = [key for key, series in batch.repeats.items() if _is_bare_until_failure(series)]
    return list(batch.repeats) if any(len(batch.repeats[key]) > 2 for key in exhausted) else exhausted


def _repeats_everything(batch: Batch) -> bool:
    """As `--dist each`, `--keep-duplicates` and flake finders do."""
    ran = [key for key, first in batch.tests.items() if first is not SKIP]
    return len(ran) > 1 and len({len(batch.repeats.get(key, ())) for key in ran}) == 1


def _is_bare_until_failure(series: Sequence[Result]) -> bool:
    *earlier, last = series
    return len(series) <= _MAX_TRIES and all(entry is PASS for entry in earlier) and _only_failed(last)


def settle_gradle(batch: Batch, class_name: str) -> None:
    for (suite, name), series in list(batch.repeats.items()):
        if suite == class_name and all(map(_only_failed, series[:-1])) and _METHOD.fullmatch(name):
            batch.tests[suite, name] = add_up(batch.repeats.pop((suite, name)), one_test=True)


def settle_xcode(batch: Batch, marked: Mapping[Key, int], findings: Findings) -> None:
    """`marked` counts the entries that are marked as retries. Two unmarked ones are two tests."""
    for key, series in list(batch.repeats.items()):
        if marked.get(key) == len(series) - 1:
            batch.tests[key] = add_up(batch.repeats.pop(key), one_test=True)
            if series[-1].failures:  # Swift Testing also retries the tests that passed
                findings.unretried.add(key)


def settle_go(batch: Batch, findings: Findings) -> None:
    """Go's names are unique, so every repeat is an attempt. But `-count=N` lets no failure off."""
    failed_subtests = Counter(
        (package, name.partition("/")[0])
        for (package, name), first in batch.tests.items()
        if "/" in name and first.failures
    )
    # gotestsum's XML loses the order. But retries end at a pass, or for a parent at one for each subtest.
    repeated_packages = {
        package
        for (package, name), series in batch.repeats.items()
        if "/" not in name and sum(entry.passes for entry in series) > max(1, failed_subtests[package, name])
    }
    findings.unretried.update(
        key for key, series in batch.repeats.items() if key[0] in repeated_packages or series[-1].failures
    )
    batch.settle(one_test=True)


def is_rerun(batch: Batch, earlier: Mapping[Key, Result]) -> bool:
    """Whether a runner was started again on its failures, given the earlier results of the batch's tests.

    A second environment runs other tests too, and a second project starts with its own.
    """
    first = next(iter(batch.tests), ("", ""))
    # PyTorch's harness, known by its bare class names, goes on from the failure to the tests after it.
    resumes = first[0][:1].isupper() and "." not in first[0]
    return (
        batch.may_be_rerun
        and first in earlier
        and earlier[first].failures > 0
        and not any(result.passes for result in earlier.values())
        and (resumes or all(key in earlier or "/" in key[1] for key in batch.tests))  # or is a Go subtest
    )


def _only_failed(entry: Result) -> bool:
    return entry.failures > 0 and not entry.passes
