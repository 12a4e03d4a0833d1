"""When each test was disabled, and when it was let back in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue


@dataclass(frozen=True)
class TestSpell:
    test: TestId
    issue: Issue  # the last to disable it
    start: datetime
    end: datetime | None  # none while it lasts

    @property
    def length(self) -> timedelta:
        return (self.end or self.start) - self.start


def spells_in(issues: Iterable[Issue]) -> list[TestSpell]:
    by_test: defaultdict[TestId, list[TestSpell]] = defaultdict(list)
    for shown in issues:
        issue = shown.noticing(shown.changed_at)
        for test in issue.named:
            by_test[test] += [TestSpell(test, issue, start, end) for start, end in issue.spells(test)]
    return [spell for spells in by_test.values() for spell in _joined(spells)]


def _joined(spells: list[TestSpell]) -> Iterator[TestSpell]:
    """A test that two issues disable at once is back only when both have closed."""
    last = None
    for spell in sorted(spells, key=lambda spell: spell.start):
        if last is None:
            last = spell
        elif last.end and last.end < spell.start:
            yield last
            last = spell
        elif last.end and (spell.end is None or spell.end > last.end):
            last = TestSpell(spell.test, spell.issue, last.start, spell.end)
    if last:
        yield last
