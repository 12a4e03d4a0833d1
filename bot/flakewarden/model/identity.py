"""What a test is called, and which tests a name in an issue or the list covers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

ANY_MODULE = "__main__."


class TestId(NamedTuple):
    """Equal to the plain tuple `(suite, name)`, so hot paths need not build one."""

    suite: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.suite})" if self.suite else self.name

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `name (suite)`, a pytest node id or a bare name."""
        text = text.strip()
        start = _suite_start(text)
        if start is not None:
            return cls(text[start + 1 : -1].strip(), text[:start].strip())
        # Parameters may hold "::" and "/" themselves.
        address, bracket, parameters = text.partition("[")
        path, *names = address.split("::")
        if names and path.endswith(".py"):
            module = re.sub(r"[/\\]", ".", path.removeprefix("./").removesuffix(".py"))
            return cls(".".join([module, *names[:-1]]), names[-1] + bracket + parameters)
        return cls("", text)


def _suite_start(text: str) -> int | None:
    """The index of the bracket that opens a closing ` (suite)`."""
    if not text.endswith(")"):
        return None
    depth = 0
    for index in range(len(text) - 1, 0, -1):
        depth += {")": 1, "(": -1}.get(text[index], 0)
        if depth == 0:
            return index if text[index - 1].isspace() else None
    return None


@dataclass(frozen=True)
class Matching:
    """How widely a harness reads a listed name. The defaults are those of our plugin and `gate`."""

    name_suffix: re.Pattern[str] | None = None
    suite_prefix: bool = False

    def covers(self, listed: TestId, test: tuple[str, str]) -> bool:
        suite, name = test
        return listed.name in self.spellings(name) and self._covers_suite(listed.suite, suite)

    def covered(
        self, listed: Iterable[TestId], tests: Iterable[tuple[str, str]]
    ) -> dict[TestId, list[TestId]]:
        """For each listed name that covers any of `tests`, those that it covers."""
        by_name = defaultdict(list)
        for entry in set(listed):
            by_name[entry.name].append(entry)
        if not self.name_suffix:  # a quick no, for all but a few of 100,000 tests
            stems = {name.partition("[")[0] for name in by_name}
            tests = (test for test in tests if test[1].partition("[")[0] in stems)
        found = defaultdict(list)
        for suite, name in tests if by_name else ():
            for spelling in self.spellings(name):
                for entry in by_name.get(spelling, ()):
                    if self._covers_suite(entry.suite, suite):
                        found[entry].append(TestId(suite, name))
        return dict(found)

    def spellings(self, name: str) -> set[str]:
        """The listed names that cover a test called `name`."""
        stem = (name.partition("[")[0] or name) if name.endswith("]") else name
        return {name, stem, self.name_suffix.sub("", stem)} if self.name_suffix else {name, stem}

    def _covers_suite(self, listed: str, suite: str) -> bool:
        if not listed.startswith(ANY_MODULE) or listed == suite:
            return listed == suite
        wanted, last = listed.removeprefix(ANY_MODULE), suite.rpartition(".")[2]
        return last.startswith(wanted) if self.suite_prefix else last == wanted
