"""All that is known of one test."""

from dataclasses import dataclass
from datetime import timedelta

from pyroaring import BitMap

from flakewarden.context import StoredRepo
from flakewarden.insights.forks import failures_in_forks
from flakewarden.insights.overview import Overview
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue
from flakewarden.model.jobs import Job
from flakewarden.rules.evidence import History
from flakewarden.rules.failure_kinds import FailureKind, failure_kinds
from flakewarden.rules.fix_hints import find_fix_hints
from flakewarden.rules.review import Review
from flakewarden.rules.timeline import Timeline
from flakewarden.rules.verdicts import FixHints, Status, Verdict


@dataclass(frozen=True)
class TestDetails:
    test: TestId
    verdict: Verdict  # may be on the name that disables it, or on the worst of its parameters
    fix_hints: FixHints
    issues: list[Issue]  # that name it or once did, newest first
    variants: list[TestId]  # the other tests that its name stands for
    history: History
    timeline: Timeline
    window: BitMap  # the jobs within it, but for strangers'
    window_length: timedelta
    in_forks: list[Job]  # in which it failed, oldest first

    @property
    def failures(self) -> list[FailureKind]:
        return failure_kinds(self.history, self.window & self.timeline.usable, self.timeline)

    @property
    def in_outages(self) -> list[Job]:
        return self._failed_among(self.window - self.timeline.usable)

    @property
    def on_branches(self) -> list[Job]:
        return self._failed_among((self.window & self.timeline.usable) - self.timeline.trunk)

    def _failed_among(self, jobs: BitMap) -> list[Job]:
        return [self.timeline.jobs[position] for position in self.history.failed & jobs]


def details_of(repo: StoredRepo, overview: Overview, test: TestId) -> TestDetails | None:
    """None if no report and no open issue has the test."""
    policy, now, issues = repo.policy, overview.at, overview.issues
    matching = policy.tests.matching

    def meant_by(name: TestId, issue: Issue | None) -> TestId:
        """An issue may spell a test as a log did."""
        return issue.target_among(name, overview.evidence.histories, matching) if issue else name

    decided = [
        (meant_by(verdict.test, issues.get(verdict.issue or 0)), verdict) for verdict in overview.verdicts
    ]
    own = [verdict for verdict in overview.verdicts if verdict.test == test]
    disabling = [
        verdict
        for name, verdict in decided
        if verdict.status in (Status.SKIPPED, Status.MUTED) and matching.covers(name, test)
    ]
    of_variants = [verdict for name, verdict in decided if matching.covers(test, name)]

    evidence = overview.evidence
    if not (own or disabling):  # the overview holds only the tests that failed or are disabled
        evidence = repo.store.evidence(
            policy, [test], since=now - policy.disable.window, now=now, failing=False
        )
    review = Review(evidence, [test], policy, now, issues.values())
    covered = review.covered_by(test)
    verdicts = own or disabling or of_variants or [review.of_enabled(first) for first in covered[:1]]
    if not verdicts:
        return None
    return TestDetails(
        test=test,
        verdict=verdicts[0],
        fix_hints=find_fix_hints(test, review),
        issues=[
            issue
            for issue in reversed(issues.values())
            if any(matching.covers(meant_by(name, issue), test) for name in issue.named)
        ],
        variants=[variant for variant in covered if variant != test],
        history=History.of_all([evidence.histories[variant] for variant in covered]),
        timeline=evidence.timeline,
        window=evidence.timeline.started_since(review.start),
        window_length=review.window_length,
        in_forks=failures_in_forks(repo, covered or [test], review.start),
    )
