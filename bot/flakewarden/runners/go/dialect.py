"""Go's subtests, retries and panics, in JUnit XML and in `go test -json`."""

import re
from collections import Counter

from flakewarden.model.identity import TestId
from flakewarden.runners.dialect import Dialect, Signs, enclosing
from flakewarden.runners.entries import Batch, Findings
from flakewarden.runners.text import WatchedText

WHOLE_PACKAGE = "TestMain"  # gotestsum's name for a failure outside any test

_VERSION_PROPERTY = "go.version"
_TEST_NAME = re.compile(r"(Test|Example|Fuzz|Benchmark)\w*(/|$)")
_IMPORT_PATH = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)+/")
_PANIC = re.compile(r"\n(panic|fatal error): ")
_PSEUDO_NAMES = (WHOLE_PACKAGE, "[build failed]", "[setup failed]", "[no tests]")


class GoDialect(Dialect):
    tools = ("go", "gotest")

    def wrote(self, signs: Signs) -> bool:
        if _VERSION_PROPERTY in signs.properties:
            return True
        # go-junit-report does not sign its work, but only Go has import paths, or `TestA` beside `TestA/b`.
        tests = signs.tests
        for _, name in tests:
            if not _TEST_NAME.match(name):
                return False
        return any(
            _IMPORT_PATH.match(suite) or ("/" in name and (suite, name.partition("/")[0]) in tests)
            for suite, name in tests
        )

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        if _VERSION_PROPERTY in signs.properties:
            settle_attempts(batch, findings)

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return test.name in _PSEUDO_NAMES

    def parents_of(self, test: TestId) -> list[TestId]:
        return enclosing(test, "/") if _TEST_NAME.match(test.name) else []

    def watch(self, name: str) -> WatchedText | None:
        return watch_for_panic() if _TEST_NAME.match(name) else None

    def never_ended(self, name: str, summary: str) -> bool:
        return summary == "No test result found" and _TEST_NAME.match(name) is not None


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
