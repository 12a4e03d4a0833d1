"""A shell command that repeats a test until it fails, where its name tells the runner."""

import re
import shlex

from flakewarden.issues import untrusted
from flakewarden.model.identity import TestId
from flakewarden.rules.verdicts import FixHints
from flakewarden_shared.matching import ANY_MODULE

_TIMES = 50
_MAX_COMMAND = 1000
_JAVA_CLASS = re.compile(r"([a-z]\w*\.)+[A-Z][\w$]*")


def repeat_command(test: TestId, fix_hints: FixHints) -> str:
    """Nothing, where the runner is unknown or the name could not be shown exactly."""
    command = _command(test, fix_hints)
    shown = untrusted.block(command)
    return (
        command if len(command) <= _MAX_COMMAND and f"\n{command}\n" in shown and "\n" not in command else ""
    )


def python_file(test: TestId) -> str:
    """`tests.test_io.TestRead` is probably in tests/test_io.py."""
    parts = test.suite.split(".")
    module = next((i for i, part in enumerate(parts) if re.fullmatch(r"test_\w+|\w+_test", part)), None)
    return "" if module is None else "/".join(parts[: module + 1]) + ".py"


def is_go(test: TestId) -> bool:
    return bool(
        re.match(r"(Test|Fuzz|Example)", test.name) and re.fullmatch(r"\w[\w.-]*(/[\w.~-]+)+", test.suite)
    )


def is_java(test: TestId) -> bool:
    return bool(_JAVA_CLASS.fullmatch(test.suite)) and not python_file(test)


def _command(test: TestId, fix_hints: FixHints) -> str:
    if node_id := _node_id(test, fix_hints):
        return "" if node_id.startswith(("-", "@")) else _loop(["pytest", node_id])
    if is_go(test):
        pattern = "/".join(f"^{re.escape(part)}$" for part in test.name.split("/"))
        return shlex.join(["go", "test", test.suite, "-run", pattern, f"-count={_TIMES}", "-failfast"])
    if is_java(test) and (method := re.match(r"\w+", test.name)):
        return _loop(["mvn", "test", f"-Dtest={test.suite}#{method[0]}"]) + "  # with Maven"
    return ""


def _node_id(test: TestId, fix_hints: FixHints) -> str:
    if fix_hints.node_id:
        # The entry may cover all of a test's parameters.
        return fix_hints.node_id if "[" in test.name else fix_hints.node_id.partition("[")[0]
    if module := python_file(test):
        return "::".join([module, *test.suite.split(".")[module.count("/") + 1 :], test.name])
    if fix_hints.file.endswith(".py"):
        return "::".join([fix_hints.file, test.suite.removeprefix(ANY_MODULE).rpartition(".")[2], test.name])
    return ""


def _loop(command: list[str]) -> str:
    return f"for i in $(seq {_TIMES}); do {shlex.join(command)} || break; done"
