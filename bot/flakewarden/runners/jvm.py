"""What Maven and Gradle share: the frameworks that they run, and where sources lie."""

import re

from flakewarden.model.identity import TestId
from flakewarden.runners.dialect import Dialect, Signs
from flakewarden.runners.entries import PASS, SKIP, Batch, Findings
from flakewarden.runners.locator import Checkout, Locator, Sighting

_CLASS = re.compile(r"([a-z]\w*\.)+[A-Z][\w$]*")
_METHOD = re.compile(r"(\w+)([(\[{].*)?", re.DOTALL)
_PSEUDO_NAME = re.compile(
    r"initializationError|executionError|classMethod|failed to execute tests|\(It is not a test.*"
    r"|@(?:Before|After)[A-Z]\w+ .*",
    re.DOTALL,
)


class JvmDialect(Dialect):
    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        # Surefire names a failed class-level hook after its class.
        is_class = test.name == test.suite and _CLASS.fullmatch(test.name)
        return bool(is_class or _PSEUDO_NAME.fullmatch(test.name))

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        """TestNG writes a try that failed and was repeated as a skip, just like a row of data that skips.

        So one pass among skips proves neither a flake nor a sound test.
        """
        for key, series in list(batch.repeats.items()):
            if [entry for entry in series if entry is not SKIP] == [PASS]:
                del batch.repeats[key]
                batch.tests[key] = SKIP


class JvmLocator(Locator):
    def recognises(self, seen: Sighting) -> bool:
        suite, name = seen.test.suite, seen.test.name
        # Python's classes have such names too.
        like_python = name.startswith("test_") or suite.startswith("tests.")
        in_trace = f"at {suite}." in seen.failure
        return (
            _CLASS.fullmatch(suite) is not None
            and seen.may_be_in("java", "kt", "scala", "groovy")
            and (in_trace or not like_python)
        )

    def source_paths(self, seen: Sighting, checkout: Checkout) -> list[str]:
        if seen.file:
            return super().source_paths(seen, checkout)
        source = seen.test.suite.partition("$")[0].replace(".", "/")
        return [f"src/test/java/{source}.java", f"src/test/kotlin/{source}.kt"]


def method_of(test: TestId) -> str:
    """Nothing for a display name, which selects no test."""
    method = _METHOD.fullmatch(test.name)
    return method[1] if method else ""
