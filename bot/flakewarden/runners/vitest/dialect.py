"""Vitest's entries for files, hooks and unhandled errors."""

from collections.abc import Collection, Mapping

from flakewarden.model.identity import TestId
from flakewarden.runners import javascript
from flakewarden.runners.alarms import LOW_COVERAGE, STOPPED_EARLY, Alarm, Shortfall
from flakewarden.runners.dialect import Dialect, Signs, enclosing
from flakewarden.runners.entries import Key


class VitestDialect(Dialect):
    titles = ("vitest tests",)
    tools = ("vitest",)
    lists_unrun_tests = True
    alarms = (
        Shortfall(r"Test Files  (?P<counts>\d[\w |]{0,100}) \((?P<total>\d{1,9})\)", STOPPED_EARLY),
        Alarm(r"Vitest caught \d+ unhandled error", "an error was thrown outside any test"),
        Alarm(r"ERROR: (?:Coverage for|Uncovered) \w+ \(", LOW_COVERAGE),  # as nyc and c8 say too
    )

    def never_ran(self, entry: Mapping[str, str], children: Collection[str], signs: Signs) -> bool:
        """It looks like a pass that took no time. In Vitest 1, with its coarse clock, it may be one."""
        file_time = signs.attributes.get("time", "")
        is_precise = len(file_time.partition(".")[2]) > 3
        return entry.get("time") == "0" and "skipped" not in children and (is_precise or file_time == "0")

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return test.suite == "vitest unhandled errors" or javascript.names_its_file(test)

    def groups_in(self, tests: Collection[Key], suites: Collection[str]) -> list[TestId]:
        """A failed hook is reported as a test with the name of its `describe` block."""
        grouped = (test for test in tests if test[0] in suites and " > " in test[1])
        return [
            group for test in grouped if javascript.is_script(test[0]) for group in enclosing(test, " > ")
        ]
