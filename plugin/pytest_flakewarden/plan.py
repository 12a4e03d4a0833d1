"""What this run does with each listed test."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from flakewarden_shared.disabled_list import ListedTest
from flakewarden_shared.guard import Guard
from flakewarden_shared.matching import Matching
from flakewarden_shared.proof import tries_to_prove
from pytest_flakewarden.names import first_word

# The first wins where several entries cover a test. To enforce is to run it as if it were not listed.
ACTIONS = ("enforce", "skip", "mute")

_MATCHING = Matching()
_Name = tuple[str, str]  # a suite and a name, as in the report


class Treatment(NamedTuple):
    action: str
    url: str
    guard: Guard | None = None
    passes_needed: int = 0  # to prove a fix


class Plan:
    def __init__(
        self,
        entries: Iterable[ListedTest],
        *,
        fixed: Collection[tuple[int | None, str]],
        times: int,
        rerun_disabled: bool,
    ) -> None:
        """`fixed` has the issue and name of each entry that the pull request turns on."""
        self.repeat = times if rerun_disabled else None
        self._fixed, self._times = fixed, times
        self._entries = list(entries)
        self._first_words = {first_word(entry.name) for entry in self._entries}

    def may_cover(self, name: str) -> bool:
        """A quick no for most tests, which saves working out their names in the report."""
        return first_word(name) in self._first_words

    def treatments(self, tests: Collection[_Name]) -> dict[_Name, Treatment]:
        """For the listed ones among all the tests that were collected."""
        by_listed_name = defaultdict(list)
        for entry in self._entries:
            # A log may give a suite more or fewer leading folders than the report does.
            suite = _MATCHING.as_reported(entry[:2], tests)[0] if entry.from_log else entry.suite
            by_listed_name[suite, entry.name].append(self._treatment(entry))
        by_test: defaultdict[_Name, list[Treatment]] = defaultdict(list)
        for listed, covered in _MATCHING.covered(by_listed_name, tests).items():
            for test in covered:
                by_test[test] += by_listed_name[listed]
        return {test: min(found, key=_precedence) for test, found in by_test.items()}

    def _treatment(self, entry: ListedTest) -> Treatment:
        if (entry.issue, entry.name) in self._fixed:
            needed = 0 if self.repeat else tries_to_prove(entry.fails_one_in, at_least=self._times)
            return Treatment("enforce", entry.url, passes_needed=needed)
        if self.repeat:  # such a job is there to count failures, so it forgives them all
            return Treatment("mute", entry.url)
        return Treatment(entry.action, entry.url, entry.guard if entry.action == "mute" else None)

    def to_json(self) -> str:
        return json.dumps([self._entries, list(self._fixed), self._times, bool(self.repeat)], default=sorted)

    @classmethod
    def from_json(cls, text: str) -> Plan:
        entries, fixed, times, rerun_disabled = json.loads(text)
        listed = map(_entry_from_json, entries)
        return cls(listed, fixed=set(map(tuple, fixed)), times=times, rerun_disabled=rerun_disabled)


def _precedence(treatment: Treatment) -> tuple[int, bool]:
    # A mute with no guard is a person's, and outranks the bot's.
    return ACTIONS.index(treatment.action), treatment.guard is not None


def _entry_from_json(fields: list[Any]) -> ListedTest:
    entry = ListedTest._make(fields)
    if entry.guard is None:
        return entry
    retries, shapes, uncured = entry.guard
    return entry._replace(guard=Guard(retries, frozenset(shapes), frozenset(uncured)))
