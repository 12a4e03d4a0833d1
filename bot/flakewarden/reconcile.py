"""Read the state, decide, act. Cron, webhooks and the CLI all change issues through here."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from flakewarden import mirror, writer
from flakewarden.advise import Advised, advise
from flakewarden.mirror import Ledger
from flakewarden.triage.decide import bearing_on, counts_from, decide, settle
from flakewarden.triage.drafts import Draft
from flakewarden.triage.evidence import Evidence
from flakewarden.triage.identity import TestId
from flakewarden.triage.ledger import Issue
from flakewarden.triage.verdicts import Decision, Status
from flakewarden.workspace import Online, Workspace
from flakewarden.writer import Applied


@dataclass(frozen=True)
class Reconciled:
    ledger: Ledger  # before the actions
    decision: Decision
    applied: list[Applied]
    advised: Advised = field(default_factory=Advised)


def reconcile(space: Online, *, dry_run: bool = False) -> Reconciled:
    with space.store.writer_lock():
        ledger, now = mirror.refresh(space), space.clock()
        evidence = gather(space, ledger.issues, now)
        decision = decide(evidence, ledger.issues, space.policy, now)
        # What a wrong policy file meant to say may be just what would forbid an action.
        hold_back = dry_run or space.policy_error is not None
        applied = writer.apply(space, decision.actions, ledger.raw, dry_run=hold_back)
        advised = Advised() if hold_back else advise(space, evidence, decision.verdicts)
        return Reconciled(ledger, decision, applied, advised)


def by_hand(space: Online, change: Callable[[Sequence[Issue], datetime], list[Draft]]) -> list[Applied]:
    with space.store.writer_lock():
        ledger, now = mirror.refresh(space), space.clock()
        drafts = change(ledger.issues, now)
        evidence = gather(space, [draft.issue for draft in drafts], now, failing=False)
        return writer.apply(space, settle(drafts, evidence, space.policy, now), ledger.raw)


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
