"""Jest selects a test by its titles, joined with spaces."""

from flakewarden.runners.javascript import is_script
from flakewarden.runners.locator import Sighting, shell_loop
from flakewarden.runners.script_locator import ScriptLocator, file_argument, literal


class JestLocator(ScriptLocator):
    runner = "jest"

    def repeat_command(self, seen: Sighting) -> str:
        suite, name = seen.test.suite, seen.test.name.replace(" \u203a ", " ")
        # With other templates, jest-junit may have left the outer titles out of the name.
        start = "^" if suite == seen.test.name or is_script(suite) else "(^| )"
        file = ["--runTestsByPath", *path] if (path := file_argument(seen)) else []
        return shell_loop(["npx", "jest", *file, "-t", f"{start}{literal(name)}$"])
