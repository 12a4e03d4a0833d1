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
    policy, now = repo.policy, overview.at
    covers, start = policy.tests.matching.covers, now - policy.disable.window
    issues = overview.issues.values()
    targets = {
        name: issue.target_among(name, overview.evidence.histories, policy.tests.matching)
        for issue in issues
        if issue.is_open
        for name in issue.named
    }
    already_decided = [it for it in overview.verdicts if it.test == test] or [
        it
        for it in overview.verdicts
        if it.status in (Status.SKIPPED, Status.MUTED) and covers(targets.get(it.test, it.test), test)
    ]
    # The overview holds only the tests that failed or are disabled.
    evidence = (
        overview.evidence
        if already_decided
        else repo.store.evidence(policy, [test], since=start, now=now, failing=False)
    )
    review = Review(evidence, [test], policy, now, issues)
    covered = review.covered_by(test)
    already_decided = already_decided or [
        it for it in overview.verdicts if covers(test, targets.get(it.test, it.test))
    ]
    if not already_decided and not covered:
        return None
    return TestDetails(
        test,
        already_decided[0] if already_decided else review.of_enabled(covered[0]),
        find_fix_hints(test, review),
        [
            issue
            for issue in reversed(overview.issues.values())
            if any(
                covers(issue.target_among(it, overview.evidence.histories, policy.tests.matching), test)
                for it in issue.named
            )
        ],
        [it for it in covered if it != test],
        History.of_all([evidence.histories[it] for it in covered]),
        evidence.timeline,
        evidence.timeline.started_since(review.start),
        review.window_length,
        failures_in_forks(repo, covered or [test], review.start),
    )
