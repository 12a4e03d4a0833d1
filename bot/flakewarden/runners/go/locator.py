"""A Go test's package, and the `-run` pattern that selects it."""

import re
import shlex

from flakewarden.runners.locator import REPEATS, Locator, Sighting

# Go turns a subtest's spaces into underscores, and `Testimony` is no test.
_NAME = re.compile(r"(Test|Fuzz|Example)(?![a-z])\w*(/\S*)?")
# A dot in the last part would make it a file, but for a module such as github.com/nats-io/nats.go.
_PACKAGE = re.compile(r"\w[\w-]*(\.[\w-]+)+(/[\w.~-]+)+|\w[\w-]*(/[\w.~-]+)*/[\w~-]+")


class GoLocator(Locator):
    def recognises(self, seen: Sighting) -> bool:
        suite, name = seen.test.suite, seen.test.name
        return bool(
            suite != name and _NAME.fullmatch(name) and _PACKAGE.fullmatch(suite) and seen.may_be_in("go")
        )

    def source_paths(self, seen: Sighting, repo_name: str) -> list[str]:
        """A package is a folder, so one made-up file stands in for whichever has the test."""
        package = f"{seen.test.suite}/"
        folder = package.partition(f"/{repo_name}/")[2] or package.partition("/")[2]
        return [f"{folder}package_test.go"]

    def repeat_command(self, seen: Sighting) -> str:
        package, name = seen.test
        pattern = "/".join(f"^{re.escape(part)}$" for part in name.split("/"))
        return shlex.join(["go", "test", package, "-run", pattern, f"-count={REPEATS}", "-failfast"])
