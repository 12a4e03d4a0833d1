"""When a name that repeats is a retry.

A false flake disables a broken test, and no general rule tells a retry from two tests with one title.
So a repeat is another test, unless its producer is known to write retries that way.
"""

import re
from collections.abc import Mapping, Sequence

from flakewarden.reports.entries import PASS, SKIP, Batch, Key
from flakewarden.reports.limits import Budget
from flakewarden.reports.testcase import Case
from flakewarden.triage.results import Result, add_up

_UNSEEN_FAILURE = Result(failures=1)
_MAX_TRIES = 10  # nobody retries more often; a longer series was repeated on purpose
_GRADLE_CHILDREN = ["properties", "system-out", "system-err"]
# Methods may share a display name, and JUnit 5 reuses "[1] a" in each. A method's own name is unique.
_METHOD = re.compile(r"[\w$]+(\[.*\])?|(?!\[\d+\]).*\S\(.*\)")


class Suite:
    """A JUnit suite's own testcases, and the signs of who wrote them."""

    def __init__(self, tag: str, attributes: dict[str, str], outer: "Suite | None", budget: Budget) -> None:
        own_name = attributes.get("name", "").strip()
        self.name: str = own_name or (outer.name if outer else "")
        self.batch = Batch(budget)
        self.is_pytest: bool = own_name in ("pytest", "pytest tests") or bool(outer and outer.is_pytest)
        self.is_go = False
        self.has_plugin = False
        self.has_failed_go_test = False
        self._may_be_gradle = tag == "testsuite" and outer is None and "hostname" in attributes
        self._declared_tests = attributes.get("tests", "")
        self._children: list[str] = []  # the first few besides testcases, at any depth
        self._recorded = Batch(budget)
        self._failed_in_call: set[Key] = set()

    def note_child(self, tag: str) -> None:
        if len(self._children) <= len(_GRADLE_CHILDREN):
            self._children.append(tag)

    def add(self, key: Key, case: Case) -> None:
        if (recorded := case.recorded()) is not None:
            self._recorded.add(key, recorded)
        elif case.failed_in_teardown and key in self._failed_in_call:
            self._failed_in_call.remove(key)  # pytest's second entry for one attempt
        else:
            self.batch.add(key, case.result())
            if case.failed_in_call:
                self._failed_in_call.add(key)

    def settle(self, *, whole: bool, rerun_disabled: bool) -> None:
        """Give each name a single result."""
        batch = self.batch
        batch.may_be_rerun = self.is_go or self.is_pytest or self.has_plugin
        # In a cut file, the failure that would explain the bare entries before it may be lost.
        if self.is_pytest and whole and not self.has_plugin:
            for key in _retried_by_pytest(batch, self._declared_tests):
                *earlier, last = batch.repeats.pop(key)
                attempts = [_UNSEEN_FAILURE if entry is PASS else entry for entry in earlier]
                batch.tests[key] = add_up([*attempts, last], one_test=True)
        elif self._may_be_gradle and self._children == _GRADLE_CHILDREN:
            for key in _retried_by_gradle(batch, self.name):
                batch.tests[key] = add_up(batch.repeats.pop(key), one_test=True)
        batch.settle(one_test=self.is_go or rerun_disabled)
        self._recorded.settle(one_test=rerun_disabled)
        batch.tests.update(self._recorded.tests)


def _retried_by_pytest(batch: Batch, declared_tests: str) -> list[Key]:
    """pytest's retry plugins leave a bare entry for each failed attempt, which looks just like a pass."""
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


def _retried_by_gradle(batch: Batch, class_name: str) -> list[Key]:
    return [
        (suite, name)
        for (suite, name), series in batch.repeats.items()
        if suite == class_name and all(map(_only_failed, series[:-1])) and _METHOD.fullmatch(name)
    ]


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
