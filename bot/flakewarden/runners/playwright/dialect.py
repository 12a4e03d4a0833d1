"""Playwright's reports, which have a suite for each file and project."""

from collections.abc import Collection

from flakewarden.model.identity import TestId
from flakewarden.runners import javascript
from flakewarden.runners.alarms import Alarm
from flakewarden.runners.dialect import Dialect, Signs

BETWEEN_TITLES = " \u203a "


class PlaywrightDialect(Dialect):
    tools = ("playwright",)
    lists_unrun_tests = True
    may_fail_on_flakes = True
    alarms = (
        Alarm(r"  \d+ (?:did not run|interrupted)$", "some tests did not run"),
        Alarm(r" (?:error was|errors were) not a part of any test", "there was an error outside any test"),
    )

    def wrote(self, signs: Signs) -> bool:
        if not javascript.is_script(signs.attributes.get("name", "")):
            return False
        has_its_layout = "id" in signs.root_attributes and "hostname" in signs.attributes
        return has_its_layout or any(BETWEEN_TITLES in key[1] for key in signs.tests)

    def project(self, signs: Signs) -> str:
        # Other runners put the machine's name there, and write no `id`.
        return signs.attributes.get("hostname", "").strip() if "id" in signs.root_attributes else ""

    def never_ran(self, children: Collection[str], signs: Signs) -> bool:
        """A failure skips the rest of a serial group, or of the run. A skip that was asked for says so."""
        run_failed = any(signs.root_attributes.get(count, "0") != "0" for count in ("failures", "errors"))
        return run_failed and "skipped" in children and "skip" not in children and "fixme" not in children

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return javascript.names_its_file(test)
