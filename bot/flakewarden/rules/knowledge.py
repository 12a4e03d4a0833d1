"""What is known of a repository's tests and jobs. The comment and the re-runs ask here, so they agree."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue
from flakewarden.model.policy import Policy
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.job_flakes import JobFlakes
from flakewarden.rules.report_names import ReportNames
from flakewarden.rules.verdicts import Verdict
from flakewarden.rules.window import window_start
from flakewarden_shared.fixes import Fixes
from flakewarden_shared.guard import Guard


class IssueListing(NamedTuple):
    """One test in one open issue."""

    issue: Issue
    entry: Entry

    @property
    def guard(self) -> Guard | None:
        return self.issue.guard(self.entry.test)


class Knowledge:
    def __init__(
        self,
        evidence: Evidence,
        verdicts: Iterable[Verdict],
        issues: Iterable[Issue],
        policy: Policy,
        now: datetime,
    ) -> None:
        self.evidence, self.timeline, self.policy = evidence, evidence.timeline, policy
        self.verdicts = {verdict.test: verdict for verdict in verdicts}
        self.open_issues = [issue for issue in issues if issue.is_open]
        self._now = now

    @cached_property
    def window_start(self) -> datetime:
        return self.evidence.window_start or window_start(self.timeline.runs(), self.policy, self._now)

    @cached_property
    def job_flakes(self) -> JobFlakes:
        return JobFlakes(self.timeline, self.window_start)

    @cached_property
    def names(self) -> ReportNames:
        return ReportNames(self.evidence, self.policy.tests.matching)

    def listings(self, tests: Collection[TestId]) -> Mapping[TestId, list[IssueListing]]:
        """Those that cover each of a job's tests, on any platform."""
        if not tests:
            return {}
        every = [IssueListing(issue, entry) for issue in self.open_issues for entry in issue.entries]
        targets = [self.names.target(issue, entry, tests) for issue, entry in every]
        covered = self.policy.tests.matching.covered(targets, tests)
        by_test = defaultdict(list)
        for listing, target in zip(every, targets, strict=True):
            for test in covered.get(target, ()):
                by_test[test].append(listing)
        return {test: by_test[test] for test in tests}

    def fixed_by(self, fixes: Fixes) -> list[IssueListing]:
        """The tests that a pull request turns on."""
        return [IssueListing(issue, entry) for issue in self.open_issues for entry in issue.fixed_by(fixes)]
