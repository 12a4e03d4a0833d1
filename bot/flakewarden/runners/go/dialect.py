"""Go's subtests, retries and panics, in JUnit XML and in `go test -json`."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from flakewarden.model.identity import TestId
from flakewarden.runners.alarms import STOPPED_EARLY, Alarm
from flakewarden.runners.dialect import Dialect, Signs, enclosing
from flakewarden.runners.entries import Batch, Findings, Key
from flakewarden.runners.text import WatchedText

WHOLE_PACKAGE = "TestMain"  # gotestsum's name for a failure outside any test

_VERSION_PROPERTY = "go.version"
_TEST_NAME = re.compile(r"(Test|Example|Fuzz|Benchmark)\w*(/|$)")
_IMPORT_PATH = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)+/")
_PANIC = re.compile(r"\n(panic|fatal error): ")
_LOGGED_LINE = re.compile(r"^\s*\S+\.go:\d+:(?: |$)", re.MULTILINE)  # t.Error and t.Log write alike
_STOPPED_PARENT = "subtest may have called FailNow on a parent test"
_PANIC_OUTSIDE_TESTS = "Failure"  # as go-junit-report calls it
_PSEUDO_NAMES = (WHOLE_PACKAGE, "[build failed]", "[setup failed]", "[no tests]")


class GoDialect(Dialect):
    tools = ("go", "gotest")
    alarms = (Alarm("ending test run because max failures was reached", STOPPED_EARLY),)

    def wrote(self, signs: Signs) -> bool:
        if _VERSION_PROPERTY in signs.properties:
            return True
        # go-junit-report does not sign its work, but only Go has import paths, or `TestA` beside `TestA/b`.
        tests = signs.tests
        for _, name in tests:
            if not _TEST_NAME.match(name) and name != _PANIC_OUTSIDE_TESTS:
                return False
        return any(
            _IMPORT_PATH.match(suite) or ("/" in name and (suite, name.partition("/")[0]) in tests)
            for suite, name in tests
        )

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        if (signs.titles[-1], _PANIC_OUTSIDE_TESTS) in batch.tests:
            findings.crash = f"{signs.titles[-1]} panicked"
        if _VERSION_PROPERTY in signs.properties:
            settle_attempts(batch, findings)
        else:
            _settle_crashes(batch, findings)

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return test.name in _PSEUDO_NAMES or (
            test.name == _PANIC_OUTSIDE_TESTS and message.startswith("Runtime error")
        )

    def parents_of(self, test: TestId) -> list[TestId]:
        return enclosing(test, "/") if _TEST_NAME.match(test.name) else []

    def shows_own_failure(self, message: str) -> bool:
        return _LOGGED_LINE.search(message) is not None

    def watch(self, name: str) -> WatchedText | None:
        return watch_for_panic() if _TEST_NAME.match(name) else None

    def never_ended(self, entry: Mapping[str, str], failure: Mapping[str, str]) -> bool:
        if not _TEST_NAME.match(entry.get("name", "")):
            return False
        # gotestsum gives such a test a negative time, and go-junit-report this message.
        return entry.get("time", "").startswith("-") or failure.get("message") == "No test result found"


def watch_for_panic() -> WatchedText:
    """A panic ends its package's process."""
    return WatchedText(_PANIC, "a test panicked")


def settle_attempts(batch: Batch, findings: Findings) -> None:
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
    batch.may_be_rerun = True
    _settle_crashes(batch, findings)


def _settle_crashes(batch: Batch, findings: Findings) -> None:
    """Every test that was running dies with the process. Only one that ran alone is blamed."""
    failures: defaultdict[str, list[Key]] = defaultdict(list)
    for key, result in batch.tests.items():
        if result.failures:
            failures[key[0]].append(key)
            if _STOPPED_PARENT in result.message:
                findings.crash = f"{key[1]} stopped its parent with FailNow"
    for failed in failures.values():
        died = {key for key in failed if batch.tests[key].crashed}
        if not died:
            continue
        # A subtest that panics fails without a word, and the panic is printed under its parent.
        silent = (key for key in failed if not _LOGGED_LINE.search(batch.tests[key].message))
        suspects = died | {key for key in silent if not died.isdisjoint(_parents(key))}
        innermost = suspects.difference(*map(_parents, suspects))
        for key in suspects:
            batch.tests[key] = replace(batch.tests[key], crashed=innermost == {key})


def _parents(key: Key) -> list[Key]:
    return [(parent.suite, parent.name) for parent in enclosing(key, "/")]
