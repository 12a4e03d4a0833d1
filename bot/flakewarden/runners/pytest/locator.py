"""A pytest test's file and node id, from its dotted suite."""

import re
import shlex

from flakewarden.model.identity import TestId
from flakewarden.runners.locator import Checkout, Locator, Sighting, paths_in_checkout

_FUNCTION = re.compile(r"\w+(\[.*\])?", re.DOTALL)
_TEST_MODULE = re.compile(r"test_[\w-]+|[\w-]+_test|tests")
_FRAME = re.compile(r'^\s*(?:File ")?([^\s"]+\.py)(?::\d|", line )', re.MULTILINE)


class PytestLocator(Locator):
    def recognises(self, seen: Sighting) -> bool:
        return bool(_node_id(seen))

    def source_paths(self, seen: Sighting, checkout: Checkout) -> list[str]:
        return paths_in_checkout(seen.file or _node_id(seen).partition("::")[0], checkout.name)

    def repeat_command(self, seen: Sighting) -> str:
        # The search takes one test, so it gets the case that failed, even of an entry that covers all.
        node_id = seen.node_id or _node_id(seen)
        is_safe = not node_id.startswith(("-", "@"))
        return shlex.join(["pytest", f"--flakewarden-repro={node_id}"]) if is_safe else ""


def _node_id(seen: Sighting) -> str:
    suite, name = seen.test.suite, seen.test.name
    if seen.node_id:
        # The entry may cover all of a test's parameters.
        return seen.node_id if "[" in name else seen.node_id.partition("[")[0]
    if not (_FUNCTION.fullmatch(name) and seen.may_be_in("py")):
        return ""
    if module := _module_in_report(seen) or _module_by_custom(seen.test):
        classes = suite[len(module.removesuffix(".py")) :].split(".")[1:]
        return "::".join([module, *classes, name])
    if seen.file.endswith(".py"):
        last = suite.rpartition(".")[2]
        classes = [last] if last[:1].isupper() else []
        return "::".join([seen.file, *classes, name])
    return ""


def _module_in_report(seen: Sighting) -> str:
    """The end of the stated file's path, or of a frame's, that spells the start of the suite."""
    for path in filter(None, [seen.file, *_FRAME.findall(seen.failure)]):
        parts = path.replace("\\", "/").removesuffix(".py").split("/")
        for start in range(len(parts)):
            module = parts[start:]
            classes = f"{seen.test.suite}.".removeprefix(".".join(module) + ".")
            spells_it = classes != f"{seen.test.suite}."
            # Only a whole path proves that a lower-case name is a class, and not a module.
            if spells_it and (start == 0 or all(part[:1].isupper() for part in classes.split(".")[:-1])):
                return "/".join(module) + ".py"
    return ""


def _module_by_custom(test: TestId) -> str:
    """Classes have capitals, so `tests.test_api.test_io.TestRead` is in tests/test_api/test_io.py."""
    parts = test.suite.split(".")
    while parts and parts[-1][:1].isupper():
        parts.pop()
    is_test_module = parts not in ([], ["tests"]) and _TEST_MODULE.fullmatch(parts[-1])
    return "/".join(parts) + ".py" if is_test_module and test.name.startswith("test") else ""
