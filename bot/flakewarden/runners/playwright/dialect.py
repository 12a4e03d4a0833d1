"""Playwright's reports, which have a suite for each file and project."""

from flakewarden.model.identity import TestId
from flakewarden.runners import javascript
from flakewarden.runners.dialect import Dialect, Signs


class PlaywrightDialect(Dialect):
    tools = ("playwright",)

    def wrote(self, signs: Signs) -> bool:
        return javascript.is_script(signs.attributes.get("name", "")) and any(
            " \u203a " in name
            for _, name in signs.tests  # what it puts between a group and a title
        )

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return javascript.names_its_file(test)
