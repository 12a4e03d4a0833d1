"""Puts the stored results before the rules. It needs no GitHub."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import pairwise

from flakewarden.context import StoredRepo
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue
from flakewarden.model.jobs import OUTAGE_TESTS
from flakewarden.rules.decide import bearing_on, counts_from, decide
from flakewarden.rules.episodes import OUTAGE_LASTS
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.verdicts import Decision, Status, Verdict


def decide_all(repo: StoredRepo, issues: Sequence[Issue]) -> Decision:
    """What the rules make of the stored results."""
    now = repo.clock()
    return decide(gather(repo, issues, now), issues, repo.policy, now)


def decide_for(repo: StoredRepo, issues: Sequence[Issue], tests: Collection[TestId]) -> Decision:
    """As `decide_all`, but true only of `tests`, which get a verdict even if they never failed."""
    policy, now = repo.policy, repo.clock()
    near, since = bearing_on(tests, issues, policy), counts_from(issues, policy, now)
    decision = decide(gather(repo, near, now, also=tests, failing=False, since=since), near, policy, now)
    if any(map(_depends_on_others, decision.verdicts)):
        return decide(gather(repo, issues, now, also=tests), issues, policy, now)
    return decision


def _depends_on_others(verdict: Verdict) -> bool:
    """They decide which issue a due test gets, if any, and whether a suspect's flakes were one outage."""
    if verdict.status is not Status.SUSPECT:
        return verdict.status in (Status.DUE, Status.WITHHELD)
    jobs = (flake.job for flake in verdict.flakes)
    crowded = [job.ended_at for job in jobs if job.reading and job.reading.failed >= OUTAGE_TESTS]
    return any(later - earlier <= OUTAGE_LASTS for earlier, later in pairwise(crowded))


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
