"""Vitest's `-t` joins titles with a space, where its reports have ` > `."""

from flakewarden.runners.locator import Sighting, shell_loop
from flakewarden.runners.script_locator import ScriptLocator, file_argument, literal


class VitestLocator(ScriptLocator):
    runner = "vitest"

    def repeat_command(self, seen: Sighting) -> str:
        titles = literal(seen.test.name).replace(" > ", "( >)? ")
        # Before version 3, the joined titles start with a space.
        return shell_loop(["npx", "vitest", "run", *file_argument(seen), "-t", f"^ ?{titles}$"])
