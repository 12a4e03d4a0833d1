"""A repository at a glance."""

from dataclasses import dataclass
from datetime import datetime

from flakewarden import mirror
from flakewarden.db.intake import Intake
from flakewarden.judge import gather
from flakewarden.survey.health import Health, health
from flakewarden.survey.losses import Day, losses
from flakewarden.triage.decide import decide
from flakewarden.triage.evidence import Evidence
from flakewarden.triage.ledger import Issue
from flakewarden.triage.recovery import Need
from flakewarden.triage.verdicts import Status, Verdict
from flakewarden.workspace import Workspace


@dataclass(frozen=True)
class Disabled:
    issue: Issue
    verdict: Verdict

    @property
    def next_need(self) -> Need | None:
        return next((need for need in self.verdict.needs if not need.met), None)


@dataclass(frozen=True)
class Overview:
    at: datetime
    issues: dict[int, Issue]
    evidence: Evidence
    verdicts: tuple[Verdict, ...]
    days: list[Day]
    health: Health
    stale: bool = False  # a newer one is on its way

    @property
    def disabled(self) -> list[Disabled]:
        """Oldest first, as those are the ones that get forgotten."""
        found = [
            Disabled(self.issues[it.issue], it)
            for it in self._with(Status.SKIPPED, Status.MUTED)
            if it.issue and it.platforms
        ]
        return sorted(found, key=lambda it: (it.issue.disabled_since, it.verdict.test))

    @property
    def suspects(self) -> list[Verdict]:
        return self._with(Status.DUE, Status.WITHHELD, Status.SUSPECT)

    @property
    def broken(self) -> list[Verdict]:
        return self._with(Status.BROKEN)

    @property
    def job_issues(self) -> list[Issue]:
        return [issue for issue in self.issues.values() if issue.is_open and issue.job]

    def _with(self, *statuses: Status) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.status in statuses]


def survey(space: Workspace, intake: Intake) -> Overview:
    ledger, policy, now = mirror.stored_ledger(space), space.policy, space.clock()
    evidence, start = gather(space, ledger.issues, now), now - policy.disable.window
    return Overview(
        now,
        {issue.number: issue for issue in ledger.issues},
        evidence,
        decide(evidence, ledger.issues, policy, now).verdicts,
        losses(evidence, start, now),
        health(evidence, ledger, start, len(space.store.runs.unread(start)), intake.problems(start)),
    )
