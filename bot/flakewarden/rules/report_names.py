"""The one rule that joins a test's name in a log, in a report and in an issue."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from typing import TypeVar

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue
from flakewarden.model.jobs import Job
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.logs import is_named_by_logs
from flakewarden_shared.matching import Matching

_T = TypeVar("_T")


class ReportNames:
    """A name from a log stands for the one test in reports that it fits."""

    def __init__(self, evidence: Evidence, matching: Matching) -> None:
        self._matching = matching
        histories = evidence.histories.items()
        self._reported = [
            test for test, history in histories if not is_named_by_logs(history, evidence.timeline)
        ]

    def of_logged(self, test: TestId) -> TestId:
        return TestId(*self._matching.as_reported(test, self._reported), test.scope)

    def as_reported(self, by_test: Mapping[TestId, _T], job: Job) -> Mapping[TestId, _T]:
        """What one job says of its tests, under the names that reports give them."""
        if job.has_report:
            return by_test
        renamed = {self.of_logged(test): value for test, value in by_test.items()}
        return renamed if len(renamed) == len(by_test) else by_test

    def target(self, issue: Issue, entry: Entry, tests: Iterable[TestId] = ()) -> TestId:
        """What an entry disables, given that there are also these `tests`."""
        return issue.target_among(entry.test, chain(self._reported, tests), self._matching)

    def covered(self, issue: Issue, entry: Entry, tests: Collection[TestId]) -> list[TestId]:
        target = self.target(issue, entry, tests)
        return [test for test in tests if self._matching.covers(target, test)]
