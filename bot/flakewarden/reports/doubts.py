"""Failures that say nothing of the test that bears their name."""

import re
from dataclasses import replace

from flakewarden.reports.gotest import is_go_test
from flakewarden.triage.identity import TestId
from flakewarden.triage.results import Doubt, Result

_PSEUDO_NAME = re.compile(
    r"""
      | initializationError | executionError | classMethod            # no name; JUnit and Gradle
      | failed\ to\ execute\ tests | \(It\ is\ not\ a\ test.*         # Gradle, sbt
      | TestMain | \[(build|setup)\ failed\] | \[no\ tests\]          # Go
      | (setUp|tearDown)(Class|Module)(\ \(.*\))?                     # unittest
      | (.*\ )?"(before|after)\ (each|all)"\ hook\b.*                 # mocha
      | (.*\ )?An\ uncaught\ error\ was\ detected\ outside\ of\ a\ test   # Cypress
      | Uncaught\ error\ outside\ test\ suite                         # mocha
      | (.*\ )?Test\ (suite\ failed\ to\ run|execution\ failure:.*)   # jest
      | (\S*|/.*|[A-Z]:\\.*)\.[cm]?[jt]sx?                            # a whole file: vitest, node --test
      | \[?(Synchronized|Report)?(Before|After)Suite\b.*              # Ginkgo
      | \[DeferCleanup\ \(Suite\)\].*
      | \[Test\ [A-Za-z ]+\ Cleanup\ Failure\b.*                      # xUnit.net
      | \[?(Assembly|Class)(Initialize|Cleanup)\]?(\ .*)?             # MSTest
    """,
    re.VERBOSE | re.DOTALL,
)
_PSEUDO_SUITE = re.compile(
    r"Test suite failed to run|@setup-script:.*|unittest\.loader\.\w+|vitest unhandled errors"
)


def parents_of(test: TestId) -> list[TestId]:
    """The tests that fail whenever this subtest does. Only Go has them; elsewhere `/` is just a character."""
    if not is_go_test(test.name):
        return []
    return [TestId(test.suite, test.name[: slash.start()]) for slash in re.finditer("/", test.name[:2000])]


def mark_doubts(results: dict[TestId, Result]) -> None:
    failed = [test for test, result in results.items() if result.failures]
    parents = {parent for test in failed for parent in parents_of(test)}
    for test in failed:
        if _is_pseudo_test(test):
            results[test] = replace(results[test], doubt=Doubt.PSEUDO_TEST)
        elif test in parents and results[test].doubt is None:
            results[test] = replace(results[test], doubt=Doubt.PARENT)


def _is_pseudo_test(test: TestId) -> bool:
    return bool(
        _PSEUDO_NAME.fullmatch(test.name)
        or _PSEUDO_SUITE.fullmatch(test.suite)
        or test == ("pytest", "internal")
        # Surefire names a failed class-level hook after its class.
        or (test.name == test.suite and re.fullmatch(r"([a-z]\w*\.)+[A-Z][\w$]*", test.name))
    )
