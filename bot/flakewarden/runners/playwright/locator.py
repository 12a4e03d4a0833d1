"""Playwright's `--grep` sees a test's project, file, titles and tags, joined with spaces."""

import shlex

from flakewarden.runners.locator import REPEATS, Sighting
from flakewarden.runners.playwright.dialect import BETWEEN_TITLES
from flakewarden.runners.script_locator import ScriptLocator, file_argument, literal
from flakewarden_shared.matching import SCOPE_JOINT


class PlaywrightLocator(ScriptLocator):
    runner = "playwright"

    def folder_of(self, seen: Sighting) -> str:
        """A scope of one word is a project, unless the trace passes through a folder of that name."""
        scope = seen.test.scope
        is_project = seen.test.name.startswith(f"[{scope}] ") or f"/{scope}/" not in seen.failure.replace(
            "\\", "/"
        )
        return "" if is_project and SCOPE_JOINT not in scope and "/" not in scope else seen.folder

    def repeat_command(self, seen: Sighting) -> str:
        project = seen.test.scope.removeprefix(self.folder_of(seen) or ".").removeprefix(SCOPE_JOINT)
        titles = seen.test.name.removeprefix(f"[{project}] ").split(BETWEEN_TITLES)
        pattern = "".join(rf" {literal(title)}( @\S+)*" for title in titles) + "$"
        selection = [*map(literal, file_argument(seen)), "--grep", pattern]
        if project:
            selection.append(f"--project={project}")
        return shlex.join(
            ["npx", "playwright", "test", *selection, f"--repeat-each={REPEATS}", "--retries=0", "-x"]
        )
