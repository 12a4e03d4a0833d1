"""Which tests a name in an issue or the list covers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from flakewarden_shared.redaction import CUT_FROM_NAME, cut_from_name

ANY_MODULE = "__main__."
SCOPE_JOINT = ":"  # between a folder and a project
_GO_MODULE = "."  # gotestsum's log calls the package at a module's root so
_GO_TESTS = ("Test", "Example", "Fuzz")
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")

# Each is a suite, a name and perhaps a scope.
_Listed = TypeVar("_Listed", bound=tuple[str, ...])
_Test = TypeVar("_Test", bound=tuple[str, ...])


def covers_scope(listed: str, scope: str) -> bool:
    """An entry with no scope covers them all, and a test with none may be any of them."""
    if not listed or not scope or listed == scope:
        return True
    # Only a report that `gate` has seen tells the folder of a project.
    return listed == scope.partition(SCOPE_JOINT)[2] or scope == listed.partition(SCOPE_JOINT)[2]


def ends_alike(suite: str, other: str) -> bool:
    """Whether they differ at most in leading folders, as a log's spelling and a report's may."""
    shorter, longer = sorted((suite, other), key=len)
    return shorter == longer or (bool(shorter) and longer.endswith((f".{shorter}", f"/{shorter}")))


def is_script(path: str) -> bool:
    return _SCRIPT.search(path) is not None


def may_be_in(suite: str, test: tuple[str, ...]) -> bool:
    """Whether a log may give the test that suite."""
    if suite == _GO_MODULE:
        return test[1].startswith(_GO_TESTS)
    if test[0] == test[1] and is_script(suite):  # by default, jest-junit's suite is only the name again
        return True
    return ends_alike(suite, test[0])


def bare_title(test: tuple[str, ...]) -> str:
    """Without a project before it or tags after it. Playwright's log and report differ in those."""
    return _untagged(_without_project(test))


def may_be_logged_as(logged: tuple[str, ...], test: tuple[str, ...]) -> bool:
    """Whether a name from a log may be that of a test in a report."""
    if not may_be_in(logged[0], test):
        return False
    has_its_title = _untagged(test[1]) in (logged[1], _without_project(logged))
    return logged[1] == test[1] or (has_its_title and covers_scope("".join(logged[2:]), "".join(test[2:])))


def _without_project(test: tuple[str, ...]) -> str:
    project = "".join(test[2:]).rpartition(SCOPE_JOINT)[2]
    return test[1].removeprefix(f"[{project}] ")


def _untagged(title: str) -> str:
    if " @" not in title:
        return title
    words = title.split(" ")
    while len(words) > 1 and words[-1].startswith("@"):
        words.pop()
    return " ".join(words)


def _in_outermost_packages(tests: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    packages = {test[0] for test in tests}
    folders = tuple(f"{package}/" for package in packages)
    outermost = {package for package in packages if not package.startswith(folders)}
    return [test for test in tests if test[0] in outermost]


def stem_of(name: str) -> str:
    """A test's name without its parameters."""
    return (name.partition("[")[0] or name) if name.endswith("]") else name


class Suffix(Protocol):
    """A regular expression."""

    def sub(self, replacement: str, text: str, /) -> str: ...


@dataclass(frozen=True)
class Matching:
    """How widely a harness reads a listed name. The defaults are those of our plugin and `gate`."""

    name_suffix: Suffix | None = None
    suite_prefix: bool = False

    def covers(self, listed: tuple[str, ...], test: tuple[str, ...]) -> bool:
        return listed[1] in self.spellings(test[1]) and self._covers_place(listed, test)

    def covered(self, listed: Iterable[_Listed], tests: Iterable[_Test]) -> dict[_Listed, list[_Test]]:
        """For each listed name that covers any of `tests`, those that it covers."""
        # By name, and by suite where that is spelt out: a name such as test_init may be in every suite.
        index: dict[tuple[str, str | None], list[_Listed]] = {}
        for entry in dict.fromkeys(listed):
            is_spelt_out = not entry[0].startswith(ANY_MODULE) and CUT_FROM_NAME not in entry[0]
            index.setdefault((entry[1], entry[0] if is_spelt_out else None), []).append(entry)
        # A quick no, for all but a few of 100,000 tests.
        if not self.name_suffix and not any(CUT_FROM_NAME in name for name, _ in index):
            stems = {name.partition("[")[0] for name, _ in index}
            tests = (test for test in tests if test[1].partition("[")[0] in stems)
        found = defaultdict(list)
        for test in tests if index else ():
            for spelling in self.spellings(test[1]):
                for entry in (*index.get((spelling, test[0]), ()), *index.get((spelling, None), ())):
                    if self._covers_place(entry, test):
                        found[entry].append(test)
        return dict(found)

    def as_reported(self, logged: tuple[str, ...], tests: Iterable[tuple[str, ...]]) -> tuple[str, str]:
        """The suite and name of the one test that a name from a log fits. Otherwise its own."""
        if logged[0] == _GO_MODULE:
            tests = _in_outermost_packages(list(tests))
        fitting = set()
        for test in tests:
            if not may_be_in(logged[0], test):
                continue
            if logged[1] in self.spellings(test[1]):
                fitting.add((test[0], logged[1]))
            elif may_be_logged_as(logged, test):
                fitting.add((test[0], test[1]))
        return fitting.pop() if len(fitting) == 1 else (logged[0], logged[1])

    def spellings(self, name: str) -> list[str]:
        """The listed names that cover a test called `name`, the closest first."""
        stem = stem_of(name)
        unsuffixed = self.name_suffix.sub("", stem) if self.name_suffix else stem
        return list(dict.fromkeys([name, cut_from_name(name), stem, unsuffixed]))

    def _covers_place(self, listed: tuple[str, ...], test: tuple[str, ...]) -> bool:
        return self._covers_suite(listed[0], test[0]) and covers_scope("".join(listed[2:]), "".join(test[2:]))

    def _covers_suite(self, listed: str, suite: str) -> bool:
        if not listed.startswith(ANY_MODULE) or listed == suite:
            return listed == suite or (CUT_FROM_NAME in listed and listed == cut_from_name(suite))
        wanted, last = listed.removeprefix(ANY_MODULE), suite.rpartition(".")[2]
        return last.startswith(wanted) if self.suite_prefix else last == wanted
