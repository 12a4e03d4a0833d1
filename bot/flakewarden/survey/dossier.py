"""All that is known of one test."""

from collections import defaultdict
from dataclasses import dataclass

from pyroaring import BitMap

from flakewarden.survey.overview import Overview
from flakewarden.triage.decide import decide
from flakewarden.triage.evidence import History
from flakewarden.triage.identity import TestId
from flakewarden.triage.jobs import Job
from flakewarden.triage.ledger import Issue
from flakewarden.triage.timeline import Timeline
from flakewarden.triage.verdicts import Verdict
from flakewarden.workspace import Workspace


@dataclass(frozen=True)
class Failure:
    """One way in which the test has failed."""

    headline: str
    text: str  # in full, of the latest
    job: Job
    times: int


@dataclass(frozen=True)
class Dossier:
    test: TestId
    verdicts: list[Verdict]  # several if issues overlap, or if it has parameters and no issue
    issues: list[Issue]  # that name it or once did, newest first
    covered: list[TestId]  # the tests that its name stands for
    history: History
    timeline: Timeline
    jobs: BitMap  # all that are within the window and no stranger's

    @property
    def failures(self) -> list[Failure]:
        """The commonest first, among the latest few whose texts are loaded."""
        alike = defaultdict(list)
        for position in self.history.failed & self.jobs & self.timeline.sound:
            if text := self.history.results[position].message.strip():
                alike[text.partition("\n")[0]].append((text, self.timeline.jobs[position]))
        found = [Failure(headline, *seen[-1], len(seen)) for headline, seen in alike.items()]
        return sorted(found, key=lambda it: (it.times, it.job.ended_at), reverse=True)


def dossier(space: Workspace, overview: Overview, test: TestId) -> Dossier | None:
    """None if no report and no open issue has the test."""
    policy, now = space.policy, overview.at
    covers, start = policy.tests.matching.covers, now - policy.disable.window
    evidence, verdicts = overview.evidence, [it for it in overview.verdicts if it.test == test]
    if not verdicts:
        verdicts = [it for it in overview.verdicts if it.needs and covers(it.test, test)]
    if not verdicts:
        # It has not failed, so the overview left it out, and no issue or cap bears on it.
        evidence = space.store.evidence(policy, [test], since=start, now=now, failing=False)
        judged = {it.test: it for it in decide(evidence, [], policy, now).verdicts}
        judged |= {it.test: it for it in overview.verdicts if it.test in judged}
        verdicts = sorted(judged.values(), key=lambda it: it.rank)
    if not verdicts:
        return None
    covered = sorted(it for it in evidence.histories if covers(test, it))
    issues = [
        issue
        for issue in reversed(overview.issues.values())
        if any(covers(it, test) for it in [*issue.marker.memories, *(entry.test for entry in issue.entries)])
    ]
    history = History.of_all([evidence.histories[it] for it in covered])
    timeline = evidence.timeline
    return Dossier(test, verdicts, issues, covered, history, timeline, timeline.started_since(start))
