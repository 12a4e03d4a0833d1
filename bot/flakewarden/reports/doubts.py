"""Failures that say nothing of the test that bears their name."""

import re
from dataclasses import replace
from itertools import chain

from flakewarden.model.identity import TestId
from flakewarden.model.results import Doubt, Report
from flakewarden.reports.entries import Key
from flakewarden.reports.gotest import is_go_test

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
      | (?!(?!Test|Spec)[A-Z][a-z0-9]*\.js$)                          # but for a title such as Node.js,
        (\S*|/.*|[A-Z]:\\.*|.*/.*\.(test|spec))\.[cm]?[jt]sx?         # a whole file: vitest, node --test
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
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_MAX_NAME_SEARCHED = 2000  # every prefix of a name is a copy


def parents_of(test: TestId) -> list[TestId]:
    """The tests that fail whenever this subtest does. Only Go has them; elsewhere `/` is just a character."""
    return _enclosing(test, "/") if is_go_test(test.name) else []


def _enclosing(test: Key, separator: str) -> list[TestId]:
    suite, name = test
    return [TestId(suite, name[: at.start()]) for at in re.finditer(separator, name[:_MAX_NAME_SEARCHED])]


def mark_doubts(report: Report) -> None:
    results = report.results
    failed = [test for test, result in results.items() if result.failures]
    parents = {parent for test in failed for parent in parents_of(test)}
    groups = _vitest_groups(report, {test.suite for test in failed if _SCRIPT.search(test.suite)})
    for test in failed:
        if _is_pseudo_test(test) or test in groups:
            results[test] = replace(results[test], doubt=Doubt.PSEUDO_TEST)
        elif test in parents and results[test].doubt is None:
            results[test] = replace(results[test], doubt=Doubt.PARENT)


def _vitest_groups(report: Report, suites: set[str]) -> set[TestId]:
    """vitest reports a failed hook as a test with the name of its `describe` block."""
    tests = chain(report.passed, report.skipped, report.results) if suites else ()
    return {group for test in tests if test[0] in suites for group in _enclosing(test, " > ")}


def _is_pseudo_test(test: TestId) -> bool:
    return bool(
        _PSEUDO_NAME.fullmatch(test.name)
        or _PSEUDO_SUITE.fullmatch(test.suite)
        or test == ("pytest", "internal")
        # Surefire names a failed class-level hook after its class.
        or (test.name == test.suite and re.fullmatch(r"([a-z]\w*\.)+[A-Z][\w$]*", test.name))
    )
