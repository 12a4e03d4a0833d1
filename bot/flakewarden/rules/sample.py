"""Which green jobs to read when not all can be: those whose passes a recovery or a proof waits on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pyroaring import BitMap

from flakewarden.model.issues import Entry, Issue, JobName
from flakewarden.model.policy import Policy
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.evidence import Evidence, History


class AwaitedLanes(NamedTuple):
    by_recoveries: set[JobName]
    by_proofs: set[JobName]  # on trunk


def awaited_lanes(evidence: Evidence, issues: Iterable[Issue], policy: Policy) -> AwaitedLanes:
    adopted = (IssueEdit.of(issue).issue for issue in issues if issue.is_open)
    disabled = ((issue, entry) for issue in adopted for entry in issue.entries)
    recovering = {lane for issue, entry in disabled for lane in _for_recovery(issue, entry, evidence, policy)}
    return AwaitedLanes(recovering, set(_for_proofs(evidence)))


def _for_proofs(evidence: Evidence) -> Iterator[JobName]:
    """Where a test's last result on trunk is a failure."""
    timeline = evidence.timeline
    for history in evidence.histories.values():
        for failures in timeline.trunk_order.series(history.never_passed & timeline.regular):
            last = failures.max()
            passes = history.passed & timeline.in_lane(last) & timeline.trunk
            if not passes or passes.max() < last:
                yield timeline.lanes[last].job


def _for_recovery(issue: Issue, entry: Entry, evidence: Evidence, policy: Policy) -> Iterator[JobName]:
    """Where it flaked or has failed since, muted or not. On a platform with no such job, one that runs it."""
    timeline, memory = evidence.timeline, issue.memory(entry.test)
    covered = policy.tests.matching.covered([entry.test], evidence.histories).get(entry.test, ())
    history = History.of_all([evidence.histories[test] for test in covered])
    there = timeline.on(memory.platforms)

    yield from memory.flaked_in
    for place in timeline.by_platform.values():
        ran = history.ran & place & there
        telling = (history.failed & ran) or BitMap(ran[:1])
        yield from timeline.names_of(telling | (ran - timeline.regular))
