"""What ran: all that the rules know of tests."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Self

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.model.issues import LONG_AGO
from flakewarden.model.jobs import OUTAGE_TESTS
from flakewarden.model.results import Doubt, Result
from flakewarden.rules.causes import telling_words, wording_of
from flakewarden.rules.timeline import Timeline, union

_ONE_PASS = Result(passes=1)


@dataclass
class History:
    """One test through a timeline. A job in which it failed and then passed is in both sets."""

    passed: BitMap = field(default_factory=BitMap)
    failed: BitMap = field(default_factory=BitMap)
    skipped: BitMap = field(default_factory=BitMap)
    results: dict[int, Result] = field(default_factory=dict)  # where it was more than one pass or skip
    scope: str = ""  # in which it failed, if it has no namesake and so goes by none

    def record(self, position: int, result: Result) -> None:
        self.results[position] = result
        if result.passes:
            self.passed.add(position)
        if result.failures:
            self.failed.add(position)
        if result.skips:
            self.skipped.add(position)

    def result(self, position: int) -> Result:
        """In a job in which it ran."""
        return self.results.get(position, _ONE_PASS)

    @property
    def reported(self) -> BitMap:
        return self.ran | self.skipped

    @property
    def ran(self) -> BitMap:
        return self.passed | self.failed

    @property
    def never_passed(self) -> BitMap:
        return self.failed - self.passed

    @property
    def clean(self) -> BitMap:
        """A skip among a test's repeats voids its passes: some harnesses report a failure so."""
        return self.passed - self.failed - self.skipped

    def passes(self, jobs: BitMap, timeline: Timeline) -> int:
        """A regular job gives one pass, and a rerun-disabled job one for each repeat."""
        repeating = jobs - timeline.regular
        return len(jobs) + sum(self.result(job).passes - 1 for job in repeating)

    @classmethod
    def of_all(cls, histories: Sequence[Self]) -> Self:
        """The tests that one name covers, as one: each job counts as the worst of them that ran."""
        if len(histories) == 1:
            return histories[0]
        merged, ran_in = cls(), [(history, history.ran) for history in histories]
        for position in union(BitMap(history.results) for history in histories):
            if results := [history.result(position) for history, ran in ran_in if position in ran]:
                merged.record(position, min(results, key=_worst_first))
        merged.passed |= union(history.passed for history in histories) - BitMap(merged.results)
        merged.skipped |= union(history.skipped for history in histories) - merged.ran
        return merged


@dataclass(frozen=True)
class Evidence:
    timeline: Timeline
    # Of every test that failed in the timeline, or that an open issue covers.
    histories: Mapping[TestId, History]
    test_count: int = 0
    # When the oldest attempt still unread began. What it holds may break a streak or a blip.
    unread_since: datetime | None = None
    # Until then a test may have failed where we will never look, so no streak is older.
    unseen_until: datetime = LONG_AGO
    # Given where there were runs that the timeline lacks, such as green ones with no reports.
    window_start: datetime | None = None
    # When the runs ended whose green jobs went unread for lack of requests, in order. They end no streak.
    passed_over: Sequence[datetime] = ()
    # The names, without parameters, of the tests that have failed under each of theirs.
    wholly_failed: Collection[TestId] = ()

    def history_of(self, test: TestId) -> History | None:
        """Of a test as a report names it, which may be with a scope that it does not need."""
        return self.histories.get(test) or self.histories.get(test.within(""))

    @cached_property
    def settled(self) -> BitMap:
        """The jobs whose passes may count towards a recovery. A run that stopped early proves none."""
        return self.believed - self.timeline.incomplete

    @cached_property
    def believed(self) -> BitMap:
        """The jobs whose passes may prove a flake. A test that crashes now and then has to be found too."""
        return self.timeline.usable & self.timeline.attributed & self.timeline.ended_before(self.unread_since)

    def failed_with_its_suite(self, test: TestId) -> BitMap:
        """The jobs in which a hook or the loading of its suite failed, so that it was not at fault."""
        return self._suite_errors.get(test.suite) or BitMap()

    def failed_in_a_crowd(self, test: TestId, position: int) -> bool:
        """Whether many tests failed in that job for the same cause as this one."""
        reading = self.timeline.jobs[position].reading
        if not reading or reading.failed < OUTAGE_TESTS:
            return False
        cause = _cause(test, self.histories[test].results[position])
        return bool(cause) and self._causes_in[position][cause] >= OUTAGE_TESTS

    @cached_property
    def _suite_errors(self) -> Mapping[str, BitMap]:
        errors: defaultdict[str, BitMap] = defaultdict(BitMap)
        for test, history in self.histories.items():
            doubt = history.results[history.failed.max()].doubt if history.failed else None
            if test.suite and doubt is Doubt.PSEUDO_TEST:
                errors[test.suite] |= history.failed
        return errors

    @cached_property
    def _causes_in(self) -> Mapping[int, Counter[str]]:
        causes: defaultdict[int, Counter[str]] = defaultdict(Counter)
        crowded = self.timeline.crowded & self.timeline.usable & self.timeline.regular
        for test, history in self.histories.items():
            for position in history.failed & crowded:
                causes[position][_cause(test, history.results[position])] += 1
        return causes


def _worst_first(result: Result) -> tuple[bool, bool, int]:
    return not result.failures, not result.skips, result.passes


def _cause(test: TestId, result: Result) -> str:
    """A shape holds the failing line, which differs from test to test, so it only stands in for a message."""
    if not result.message:
        return result.shape
    wording = wording_of(test, result.message)
    return wording if telling_words(wording) else ""
