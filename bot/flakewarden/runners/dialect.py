"""How one runner's reports differ from a plain list of tests."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from flakewarden.model.identity import TestId
from flakewarden.model.results import Result
from flakewarden.runners.alarms import Alarm
from flakewarden.runners.doubts import Doubts
from flakewarden.runners.entries import Batch, Findings, Key
from flakewarden.runners.text import WatchedText

_MAX_NAME_SEARCHED = 2000  # every prefix of a name is a copy


@dataclass(slots=True)
class Signs:
    """What tells who wrote a batch. All but the first two are of a JUnit suite."""

    tests: Collection[Key]
    tool: str = ""  # as a CTRF report names it
    runner: str | None = None  # as `gate` recorded it
    titles: tuple[str, ...] = ()  # of the suites around it, outermost first, and its own
    is_root: bool = False  # a `testsuite` with nothing around it
    attributes: dict[str, str] = field(default_factory=dict)
    root_attributes: dict[str, str] = field(default_factory=dict)
    suite_times: set[str] = field(default_factory=set)  # of the root's suites so far
    properties: set[str] = field(default_factory=set)  # their names
    children: list[str] = field(default_factory=list)  # the first few besides testcases, at any depth
    marked_retries: list[Key] = field(default_factory=list)  # entries that call themselves retries
    whole: bool = False  # it was read to its end


class Dialect(Doubts):
    """The plain reading. A runner overrides what its reports do otherwise."""

    titles: tuple[str, ...] = ()  # that it gives its JUnit suites
    tools: tuple[str, ...] = ()  # its names in CTRF
    blank_entry_crash = ""  # what an entry with no name and no result shows, as a clause
    lists_unrun_tests = False  # it writes entries for the tests that it never reached
    isolates_tests = False  # each has a process of its own, so a crash stops no other
    alarms: tuple[Alarm, ...] = ()

    def wrote(self, signs: Signs) -> bool:
        """For a batch with no known title. Say yes only if sure: other runners' doubts then do not apply."""
        return False

    def settle(self, batch: Batch, signs: Signs, findings: Findings) -> None:
        """Join the repeats of a name in a JUnit suite that are known to be retries.

        A false flake disables a broken test, and no general rule tells a retry from two tests with one
        title. So any repeat that is left is taken for another test.
        """

    def project(self, signs: Signs) -> str:
        """What tells a JUnit suite's tests from their namesakes. Bazel may run any runner, for a target."""
        title = signs.attributes.get("name", "").strip()
        return title if title.lstrip("@").startswith("//") else ""

    def watch(self, name: str) -> WatchedText | None:
        """A place for this failed test's output, if that can show a crash."""
        return None

    def never_ended(self, entry: Mapping[str, str], failure: Mapping[str, str]) -> bool:
        """Whether a test was running when its process died, given the attributes of these two elements."""
        return False

    def never_ran(self, children: Collection[str], signs: Signs) -> bool:
        """Asked of an entry with no time, once its file is read, given its tags and properties' names."""
        return False


class UnknownDialect(Dialect):
    """For a report that any runner may have written. It takes no repeat for a retry, and has every doubt."""

    def __init__(self, candidates: Sequence[Dialect]) -> None:
        self._candidates = candidates

    def is_pseudo_test(self, test: TestId, message: str) -> bool:
        return any(dialect.is_pseudo_test(test, message) for dialect in self._candidates)

    def parents_of(self, test: TestId) -> list[TestId]:
        return [parent for dialect in self._candidates for parent in dialect.parents_of(test)]

    def shows_own_failure(self, message: str) -> bool:
        return any(dialect.shows_own_failure(message) for dialect in self._candidates)

    def groups_in(self, tests: Collection[Key], suites: Collection[str]) -> list[TestId]:
        return [group for dialect in self._candidates for group in dialect.groups_in(tests, suites)]

    def watch(self, name: str) -> WatchedText | None:
        return next(filter(None, (dialect.watch(name) for dialect in self._candidates)), None)

    def never_ended(self, entry: Mapping[str, str], failure: Mapping[str, str]) -> bool:
        return any(dialect.never_ended(entry, failure) for dialect in self._candidates)


def enclosing(test: Key, separator: str) -> list[TestId]:
    """`a/b/c` is inside `a` and `a/b`."""
    suite, name, *scope = test
    return [
        TestId(suite, name[: at.start()], *scope) for at in re.finditer(separator, name[:_MAX_NAME_SEARCHED])
    ]


def only_failed(entry: Result) -> bool:
    return entry.failures > 0 and not entry.passes
