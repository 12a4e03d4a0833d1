"""Vitest's entries for files, hooks and unhandled errors."""

from collections.abc import Collection

from flakewarden.model.identity import TestId
from flakewarden.runners import javascript
from flakewarden.runners.dialect import Dialect, enclosing
from flakewarden.runners.entries import Key


class VitestDialect(Dialect):
    titles = ("vitest tests",)
    tools = ("vitest",)

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return test.suite == "vitest unhandled errors" or javascript.names_its_file(test)

    def groups_in(self, tests: Collection[Key], suites: Collection[str]) -> list[TestId]:
        """A failed hook is reported as a test with the name of its `describe` block."""
        grouped = (test for test in tests if test[0] in suites and " > " in test[1])
        return [
            group for test in grouped if javascript.is_script(test[0]) for group in enclosing(test, " > ")
        ]
