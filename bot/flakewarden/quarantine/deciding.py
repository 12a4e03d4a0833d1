"""Puts the stored results before the rules. It needs no GitHub."""

from collections.abc import Collection, Sequence
from datetime import datetime

from flakewarden.context import StoredRepo
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue
from flakewarden.rules.decide import bearing_on, counts_from, decide
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.verdicts import Decision, Status


def decide_all(repo: StoredRepo, issues: Sequence[Issue]) -> Decision:
    """What the rules make of the stored results."""
    now = repo.clock()
    return decide(gather(repo, issues, now), issues, repo.policy, now)


def decide_for(repo: StoredRepo, issues: Sequence[Issue], tests: Collection[TestId]) -> Decision:
    """As `decide_all`, but true only of `tests`, which get a verdict even if they never failed."""
    policy, now = repo.policy, repo.clock()
    near, since = bearing_on(tests, issues, policy), counts_from(issues, policy, now)
    decision = decide(gather(repo, near, now, also=tests, failing=False, since=since), near, policy, now)
    # Whether a test that is due gets an issue, and which, depends on all the others.
    if any(verdict.status in (Status.DUE, Status.WITHHELD) for verdict in decision.verdicts):
        return decide(gather(repo, issues, now, also=tests), issues, policy, now)
    return decision


def gather(
    repo: StoredRepo,
    issues: Sequence[Issue],
    now: datetime,
    *,
    also: Collection[TestId] = (),
    failing: bool = True,
    since: datetime | None = None,
) -> Evidence:
    """On the tests that `issues` disable, those in `also` and, with `failing`, all that failed."""
    listed = {entry.test for issue in issues if issue.is_open for entry in issue.entries} | set(also)
    since = since or counts_from(issues, repo.policy, now)
    return repo.store.evidence(repo.policy, listed, since=since, now=now, failing=failing)
