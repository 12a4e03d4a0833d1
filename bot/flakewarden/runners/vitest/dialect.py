"""Vitest's entries for files, hooks and unhandled errors."""

from collections.abc import Collection

from flakewarden.model.identity import TestId
from flakewarden.runners import javascript
from flakewarden.runners.alarms import LOW_COVERAGE, Alarm, Shortfall
from flakewarden.runners.dialect import Dialect, Signs, enclosing
from flakewarden.runners.entries import Key


class VitestDialect(Dialect):
    titles = ("vitest tests",)
    tools = ("vitest",)
    lists_unrun_tests = True
    alarms = (
        Shortfall(
            r"Test Files  (?P<counts>\d[\w |]{0,100}) \((?P<total>\d{1,9})\)", "a test file never ended"
        ),
        Alarm(r"Vitest caught \d+ unhandled error", "an error was thrown outside any test"),
        Alarm(r"ERROR: (?:Coverage for|Uncovered) \w+ \(", LOW_COVERAGE),  # as nyc and c8 say too
    )

    def wrote(self, signs: Signs) -> bool:
        """With a `suiteName` of its own. Only Playwright's layout is alike, and its root has an id."""
        is_file = javascript.is_script(signs.attributes.get("name", "")) and "hostname" in signs.attributes
        return is_file and any(signs.titles[:-1]) and "id" not in signs.root_attributes

    def never_ran(self, children: Collection[str], signs: Signs) -> bool:
        """It looks like a pass that took no time. Vitest 1 counts whole milliseconds, so it may be one."""
        times = signs.suite_times - {"0"}
        has_coarse_clock = bool(times) and all(len(time.partition(".")[2]) <= 3 for time in times)
        return "skipped" not in children and not has_coarse_clock

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return test.suite == "vitest unhandled errors" or javascript.names_its_file(test)

    def groups_in(self, tests: Collection[Key], suites: Collection[str]) -> list[TestId]:
        """A failed hook is reported as a test with the name of its `describe` block."""
        grouped = (test for test in tests if test[0] in suites and " > " in test[1])
        return [
            group for test in grouped if javascript.is_script(test[0]) for group in enclosing(test, " > ")
        ]
