"""Which tests a name in an issue or the list covers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

ANY_MODULE = "__main__."

# Each is a suite and a name.
_Listed = TypeVar("_Listed", bound=tuple[str, str])
_Test = TypeVar("_Test", bound=tuple[str, str])


@dataclass(frozen=True)
class Matching:
    """How widely a harness reads a listed name. The defaults are those of our plugin and `gate`."""

    name_suffix: re.Pattern[str] | None = None
    suite_prefix: bool = False

    def covers(self, listed: tuple[str, str], test: tuple[str, str]) -> bool:
        listed_suite, listed_name = listed
        suite, name = test
        return listed_name in self.spellings(name) and self._covers_suite(listed_suite, suite)

    def covered(self, listed: Iterable[_Listed], tests: Iterable[_Test]) -> dict[_Listed, list[_Test]]:
        """For each listed name that covers any of `tests`, those that it covers."""
        by_name = defaultdict(list)
        for entry in set(listed):
            by_name[entry[1]].append(entry)
        if not self.name_suffix:  # a quick no, for all but a few of 100,000 tests
            stems = {name.partition("[")[0] for name in by_name}
            tests = (test for test in tests if test[1].partition("[")[0] in stems)
        found = defaultdict(list)
        for test in tests if by_name else ():
            suite, name = test
            for spelling in self.spellings(name):
                for entry in by_name.get(spelling, ()):
                    if self._covers_suite(entry[0], suite):
                        found[entry].append(test)
        return dict(found)

    def spellings(self, name: str) -> list[str]:
        """The listed names that cover a test called `name`, the closest first."""
        stem = (name.partition("[")[0] or name) if name.endswith("]") else name
        unsuffixed = self.name_suffix.sub("", stem) if self.name_suffix else stem
        return list(dict.fromkeys([name, stem, unsuffixed]))

    def _covers_suite(self, listed: str, suite: str) -> bool:
        if not listed.startswith(ANY_MODULE) or listed == suite:
            return listed == suite
        wanted, last = listed.removeprefix(ANY_MODULE), suite.rpartition(".")[2]
        return last.startswith(wanted) if self.suite_prefix else last == wanted
