"""Karma starts each suite with its browser, whose version changes every few weeks."""

import re

from flakewarden.runners.dialect import Dialect, Signs
from flakewarden.runners.entries import Batch, Findings

# Chrome_Headless_120_0_6099_109_(Linux_x86_64).Cart, or with spaces and dots before version 0.3.
_BROWSER = re.compile(
    r"([A-Z][A-Za-z]*(?:[ _][A-Za-z]+){0,3})[ _]\d+(?:[._]\d+){1,4}[ _]\([^()]{1,60}\)(?=\.|$)"
)


class KarmaDialect(Dialect):
    def wrote(self, signs: Signs) -> bool:
        first_suite = next(iter(signs.tests), ("",))[0]
        return _BROWSER.match(first_suite) is not None

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        for (suite, name), entry in batch.take_entries():
            batch.put((_BROWSER.sub(r"\1", suite, count=1), name), entry)
