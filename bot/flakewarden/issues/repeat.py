"""The command that an issue gives to repeat its test."""

import shlex

from flakewarden.issues import untrusted
from flakewarden.model.identity import TestId
from flakewarden.rules.verdicts import FixHints
from flakewarden.runners.locator import Sighting
from flakewarden.runners.registry import locator_of

_MAX_COMMAND = 1000


def repeat_command(test: TestId, fix_hints: FixHints) -> str:
    """Nothing, where the runner is unknown or the name could not be shown exactly."""
    seen = sighting_of(test, fix_hints)
    locator = locator_of(seen)
    command = locator.repeat_command(seen)
    if command and (folder := locator.folder_of(seen)):
        command = f"cd {shlex.quote(folder)} && {command}"
    shown = untrusted.block(command)
    return (
        command if len(command) <= _MAX_COMMAND and f"\n{command}\n" in shown and "\n" not in command else ""
    )


def sighting_of(test: TestId, fix_hints: FixHints) -> Sighting:
    scoped = TestId(test.suite, test.name, test.scope or fix_hints.scope)
    return Sighting(scoped, fix_hints.file, fix_hints.node_id, fix_hints.latest_failure, fix_hints.runner)
