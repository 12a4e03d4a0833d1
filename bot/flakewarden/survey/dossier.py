"""All that is known of one test."""

from collections import defaultdict
from dataclasses import dataclass

from pyroaring import BitMap

from flakewarden.survey.overview import Overview
from flakewarden.triage.causes import headline, shape
from flakewarden.triage.clues import find_clues
from flakewarden.triage.evidence import History
from flakewarden.triage.identity import TestId
from flakewarden.triage.jobs import Job
from flakewarden.triage.ledger import Issue
from flakewarden.triage.review import Review
from flakewarden.triage.timeline import Timeline
from flakewarden.triage.verdicts import Clues, Status, Verdict
from flakewarden.workspace import Workspace


@dataclass(frozen=True)
class Failure:
    """One way in which the test has failed, give or take numbers and paths."""

    text: str  # of the latest
    job: Job
    times: int

    @property
    def headline(self) -> str:
        return headline(self.text) or self.text.partition("\n")[0]


@dataclass(frozen=True)
class Dossier:
    test: TestId
    verdict: Verdict  # may be on the name that disables it, or on the worst of its parameters
    clues: Clues
    issues: list[Issue]  # that name it or once did, newest first
    variants: list[TestId]  # the other tests that its name stands for
    history: History
    timeline: Timeline
    window: BitMap  # the jobs within it, but for strangers'

    @property
    def failures(self) -> list[Failure]:
        """The commonest first, among the latest few whose texts are loaded."""
        alike = defaultdict(list)
        for position in self.history.failed & self.window & self.timeline.sound:
            if text := self.history.results[position].message.strip():
                alike[shape(text)].append((text, self.timeline.jobs[position]))
        found = [Failure(*seen[-1], len(seen)) for seen in alike.values()]
        return sorted(found, key=lambda it: (it.times, it.job.ended_at), reverse=True)


def dossier(space: Workspace, overview: Overview, test: TestId) -> Dossier | None:
    """None if no report and no open issue has the test."""
    policy, now = space.policy, overview.at
    covers, start = policy.tests.matching.covers, now - policy.disable.window
    judged = [it for it in overview.verdicts if it.test == test] or [
        it
        for it in overview.verdicts
        if it.status in (Status.SKIPPED, Status.MUTED) and covers(it.test, test)
    ]
    # The overview holds only the tests that failed or are disabled.
    evidence = (
        overview.evidence
        if judged
        else space.store.evidence(policy, [test], since=start, now=now, failing=False)
    )
    review = Review(evidence, [test], policy, now)
    covered = review.covered_by(test)
    judged = judged or [it for it in overview.verdicts if covers(test, it.test)]
    if not judged and not covered:
        return None
    return Dossier(
        test,
        judged[0] if judged else review.of_enabled(covered[0]),
        find_clues(test, review),
        [
            issue
            for issue in reversed(overview.issues.values())
            if any(covers(it, test) for it in issue.named)
        ],
        [it for it in covered if it != test],
        History.of_all([evidence.histories[it] for it in covered]),
        evidence.timeline,
        evidence.timeline.started_since(start),
    )
