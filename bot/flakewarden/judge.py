"""Puts the stored results before the rules. It needs no GitHub."""

from collections.abc import Collection, Sequence
from datetime import datetime

from flakewarden.triage.decide import bearing_on, counts_from, decide
from flakewarden.triage.evidence import Evidence
from flakewarden.triage.identity import TestId
from flakewarden.triage.ledger import Issue
from flakewarden.triage.verdicts import Decision, Status
from flakewarden.workspace import Workspace


def judge(space: Workspace, issues: Sequence[Issue]) -> Decision:
    """What the rules make of the stored results."""
    now = space.clock()
    return decide(gather(space, issues, now), issues, space.policy, now)


def judge_some(space: Workspace, issues: Sequence[Issue], tests: Collection[TestId]) -> Decision:
    """As `judge`, but true only of `tests`, which get a verdict even if they never failed."""
    policy, now = space.policy, space.clock()
    near, since = bearing_on(tests, issues, policy), counts_from(issues, policy, now)
    decision = decide(gather(space, near, now, also=tests, failing=False, since=since), near, policy, now)
    # Whether a test that is due gets an issue, and which, depends on all the others.
    if any(verdict.status in (Status.DUE, Status.WITHHELD) for verdict in decision.verdicts):
        return decide(gather(space, issues, now, also=tests), issues, policy, now)
    return decision


def gather(
    space: Workspace,
    issues: Sequence[Issue],
    now: datetime,
    *,
    also: Collection[TestId] = (),
    failing: bool = True,
    since: datetime | None = None,
) -> Evidence:
    """On the tests that `issues` disable, those in `also` and, with `failing`, all that failed."""
    listed = {entry.test for issue in issues if issue.is_open for entry in issue.entries} | set(also)
    since = since or counts_from(issues, space.policy, now)
    return space.store.evidence(space.policy, listed, since=since, now=now, failing=failing)
