"""What this run does with each listed test."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from flakewarden_shared.disabled_list import ListedTest
from flakewarden_shared.matching import Matching
from pytest_flakewarden.names import first_word

# The first wins where several entries cover a test. To enforce is to run it as if it were not listed.
ACTIONS = ("enforce", "skip", "mute")

_MATCHING = Matching()


class Treatment(NamedTuple):
    action: str
    url: str


class Plan:
    def __init__(self, entries: Iterable[ListedTest], *, fixed: Collection[int], repeat: int | None) -> None:
        """`fixed` are the issues that the pull request closes. `repeat` is None in a regular job."""
        self.repeat = repeat
        self._fixed = fixed
        self._by_name: dict[str, list[ListedTest]] = {}
        for entry in entries:
            self._by_name.setdefault(entry.name, []).append(entry)
        self._first_words = set(map(first_word, self._by_name))

    def may_cover(self, name: str) -> bool:
        """A quick no for most tests, which saves working out their names in the report."""
        return first_word(name) in self._first_words

    def treatment(self, suite: str, name: str) -> Treatment | None:
        found = [
            Treatment(self._action(entry), entry.url)
            for spelling in _MATCHING.spellings(name)
            for entry in self._by_name.get(spelling, ())
            if _MATCHING.covers((entry.suite, entry.name), (suite, name))
        ]
        return min(found, key=lambda treatment: ACTIONS.index(treatment.action)) if found else None

    def _action(self, entry: ListedTest) -> str:
        if entry.issue in self._fixed:
            return "enforce"
        return "mute" if self.repeat else entry.action

    def to_json(self) -> str:
        entries = [entry for namesakes in self._by_name.values() for entry in namesakes]
        return json.dumps([entries, list(self._fixed), self.repeat])

    @classmethod
    def from_json(cls, text: str) -> Plan:
        entries, fixed, repeat = json.loads(text)
        return cls(map(ListedTest._make, entries), fixed=set(fixed), repeat=repeat)
