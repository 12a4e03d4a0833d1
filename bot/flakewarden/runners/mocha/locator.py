"""Mocha's two JUnit reporters share a test's titles out differently."""

from flakewarden.runners.locator import Sighting, shell_loop
from flakewarden.runners.script_locator import ScriptLocator, file_argument, literal


class MochaLocator(ScriptLocator):
    runner = "mocha"

    def recognises(self, seen: Sighting) -> bool:
        """Cypress signs its reports as Mocha."""
        told = f"{seen.file} {seen.failure}".lower()
        return super().recognises(seen) and "cypress" not in told and ".cy." not in told

    def repeat_command(self, seen: Sighting) -> str:
        suite, name = seen.test.suite, seen.test.name
        titles = literal(name)
        if suite != "Mocha Tests":
            titles = f"({literal(suite)} )?{titles}" if name.endswith(suite) else f"{literal(suite)} {titles}"
        return shell_loop(["npx", "mocha", *file_argument(seen), "--grep", f"^{titles}$"])
