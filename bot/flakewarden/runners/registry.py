"""Every runner, and which of them a report or a test belongs to."""

from flakewarden.runners import (
    bazel,
    cargo,
    dotnet,
    ginkgo,
    go,
    gradle,
    jest,
    karma,
    maven,
    mocha,
    node,
    playwright,
    pytest,
    rspec,
    testcafe,
    testng,
    unittest,
    vitest,
    xcode,
)
from flakewarden.runners.dialect import Dialect, Signs, UnknownDialect
from flakewarden.runners.doubts import Doubts
from flakewarden.runners.locator import Locator, Sighting

# The first to recognise a report or a test has it.
RUNNERS = (
    pytest.RUNNER,
    unittest.RUNNER,
    xcode.RUNNER,
    go.RUNNER,
    jest.RUNNER,
    vitest.RUNNER,
    mocha.RUNNER,
    node.RUNNER,
    playwright.RUNNER,
    cargo.RUNNER,
    gradle.RUNNER,
    maven.RUNNER,
    testng.RUNNER,
    dotnet.RUNNER,
    ginkgo.RUNNER,
    rspec.RUNNER,
    karma.RUNNER,
    testcafe.RUNNER,
    bazel.RUNNER,
)

_DIALECTS = [runner.dialect for runner in RUNNERS]
_BY_RUNNER = {runner.name: runner.dialect for runner in RUNNERS}
_BY_TITLE = {title: dialect for dialect in _DIALECTS for title in dialect.titles}
_BY_TOOL = {tool: dialect for dialect in _DIALECTS for tool in dialect.tools}
# A report may have thousands of suites, so those that can only say no are not asked.
_KNOWN_BY_SIGNS = [dialect for dialect in _DIALECTS if type(dialect).wrote is not Dialect.wrote]

# By the names that `gate --runner` takes.
DRIVERS = {runner.driver.name or runner.name: runner.driver for runner in RUNNERS if runner.driver}
UNKNOWN_DIALECT = UnknownDialect(_DIALECTS)
ALARMS = [alarm for dialect in _DIALECTS for alarm in dialect.alarms]


def dialect_of(signs: Signs) -> Dialect:
    if signs.runner is not None:
        return _BY_RUNNER.get(signs.runner, UNKNOWN_DIALECT)
    if signs.tool in _BY_TOOL:
        return _BY_TOOL[signs.tool]
    for title in signs.titles:
        if title in _BY_TITLE:
            return _BY_TITLE[title]
    for dialect in _KNOWN_BY_SIGNS:
        if dialect.wrote(signs):
            return dialect
    return UNKNOWN_DIALECT


def runner_with(dialect: Doubts) -> str:
    return next((name for name, own in _BY_RUNNER.items() if own is dialect), "unknown")


def locator_of(seen: Sighting) -> Locator:
    named_first = sorted(RUNNERS, key=lambda runner: runner.name != seen.runner)
    return next((runner.locator for runner in named_first if runner.locator.recognises(seen)), Locator())
