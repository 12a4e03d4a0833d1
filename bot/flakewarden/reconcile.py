"""Read the state, decide, act. Cron, webhooks and the CLI all change issues through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from flakewarden import mirror, writer
from flakewarden.advise import Advised, advise
from flakewarden.judge import gather
from flakewarden.mirror import Ledger
from flakewarden.triage.decide import decide, settle
from flakewarden.triage.drafts import Draft
from flakewarden.triage.ledger import Issue
from flakewarden.triage.verdicts import Decision
from flakewarden.workspace import Online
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
