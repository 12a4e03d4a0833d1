"""A repository at a glance, kept until what is stored changes."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from flakewarden import mirror
from flakewarden.db.intake import Intake
from flakewarden.survey.health import Health, health
from flakewarden.survey.losses import Day, losses
from flakewarden.triage.decide import counts_from, decide
from flakewarden.triage.evidence import Evidence
from flakewarden.triage.ledger import Issue
from flakewarden.triage.recovery import Need
from flakewarden.triage.verdicts import Status, Verdict
from flakewarden.workspace import Warden, Workspace

# Time alone changes verdicts too: flakes leave the window, and quiet days add up.
KEPT_FOR = timedelta(minutes=5)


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

    @property
    def disabled(self) -> list[Disabled]:
        """Oldest first, as those are the ones that get forgotten."""
        found = [
            Disabled(self.issues[it.issue], it)
            for it in self._with(Status.SKIPPED, Status.MUTED)
            if it.issue and it.platforms
        ]
        return sorted(found, key=lambda it: (disabled_since(it.issue), it.verdict.test))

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


def disabled_since(issue: Issue) -> datetime:
    return max(issue.created_at, issue.marker.opened_at)


class Overviews:
    """Safe to share between threads. Readers who come together wait for one decision."""

    def __init__(self, warden: Warden) -> None:
        self._warden = warden
        self._kept: dict[int, tuple[object, Overview]] = {}
        self._turns: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)

    def of(self, space: Workspace) -> Overview:
        stored = space.store.repository()
        intake = Intake(self._warden.database, stored.id)
        with self._turns[stored.id]:
            issues, authors = space.store.issues.all()
            writers = {login for login, author in authors.items() if author.can_write}
            stamp = intake.stamp(), issues, writers, stored.bots, stored.own_policy, stored.default_branch
            old_stamp, overview = self._kept.get(stored.id, (None, None))
            if overview is None or stamp != old_stamp or space.clock() - overview.at > KEPT_FOR:
                overview = _survey(space, intake)
                self._kept[stored.id] = stamp, overview
            return overview


def _survey(space: Workspace, intake: Intake) -> Overview:
    ledger, policy, now = mirror.stored_ledger(space), space.policy, space.clock()
    listed = {entry.test for issue in ledger.issues if issue.is_open for entry in issue.entries}
    evidence = space.store.evidence(policy, listed, since=counts_from(ledger.issues, policy, now), now=now)
    start = now - policy.disable.window
    return Overview(
        now,
        {issue.number: issue for issue in ledger.issues},
        evidence,
        decide(evidence, ledger.issues, policy, now).verdicts,
        losses(evidence, start, now),
        health(evidence, ledger, start, len(space.store.runs.unread(start)), intake.problems(start)),
    )
