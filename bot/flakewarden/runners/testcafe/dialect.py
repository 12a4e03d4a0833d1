"""TestCafe tells of a retry, and of screenshots, at the end of a test's name."""

import re
from dataclasses import replace

from flakewarden.runners.dialect import Dialect, Signs
from flakewarden.runners.entries import Batch, Findings

_NOTES = re.compile(r"(?P<unstable> \(unstable\))?(?: \(screenshots: [^\n]{0,1000}\))?$")


class TestCafeDialect(Dialect):
    def wrote(self, signs: Signs) -> bool:
        return signs.attributes.get("name", "").startswith("TestCafe Tests")

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        for (suite, name), entry in batch.take_entries():
            notes = _NOTES.search(name)
            assert notes
            was_retried = notes["unstable"] and entry.passes
            batch.put((suite, name[: notes.start()]), replace(entry, failures=1) if was_retried else entry)
