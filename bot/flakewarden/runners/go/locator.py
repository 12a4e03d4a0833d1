"""A Go test's package, and the `-run` pattern that selects it."""

import re
import shlex

from flakewarden.runners.locator import REPEATS, Checkout, Locator, Sighting

# Go turns a subtest's spaces into underscores, and `Testimony` is no test.
_NAME = re.compile(r"(Test|Fuzz|Example)(?![a-z])\w*(/\S*)?")
# A dot in the last part would make it a file, but for a module such as github.com/nats-io/nats.go.
_PACKAGE = re.compile(r"\w[\w-]*(\.[\w-]+)+(/[\w.~-]+)+|\w[\w-]*(/[\w.~-]+)*/[\w~-]+")
_TEST_FILE = re.compile(r"(?<![\w.-])([\w.-]+_test\.go):\d")
_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_MAJOR_VERSION = re.compile(r"^v\d+/")  # of the module: it is in the import path alone


class GoLocator(Locator):
    def recognises(self, seen: Sighting) -> bool:
        suite, name = seen.test.suite, seen.test.name
        return bool(
            suite != name
            and _NAME.fullmatch(name)
            and (seen.runner == "go" or _PACKAGE.fullmatch(suite))
            and not suite.startswith("-")
            and seen.may_be_in("go")
        )

    def source_paths(self, seen: Sighting, checkout: Checkout) -> list[str]:
        """A package is a folder. If the failure names no file in it, a made-up one stands in."""
        file = _TEST_FILE.search(seen.failure)
        return [_package_folder(seen, checkout) + (file[1] if file else "package_test.go")]

    def repeat_command(self, seen: Sighting) -> str:
        package, name = seen.test.suite, seen.test.name
        pattern = "/".join(f"^{re.escape(part)}$" for part in name.split("/"))
        return shlex.join(["go", "test", package, "-run", pattern, f"-count={REPEATS}", "-failfast"])


def _package_folder(seen: Sighting, checkout: Checkout) -> str:
    """What follows its module's path. Where no go.mod gives that, the repository's name may end it."""
    package = f"{seen.test.suite}/"
    for root in [f"{seen.folder}/", ""] if seen.folder else [""]:
        module = _MODULE.search(checkout.read(f"{root}go.mod") or "")
        if module and package.startswith(f"{module[1]}/"):
            return root + package.removeprefix(f"{module[1]}/")
    _, has_name, folder = package.partition(f"/{checkout.name}/")
    return _MAJOR_VERSION.sub("", folder if has_name else package.partition("/")[2])
