"""A repository at a glance."""

from dataclasses import dataclass
from datetime import datetime

from flakewarden.context import StoredRepo
from flakewarden.db.intake import Intake
from flakewarden.insights.health import Health, health
from flakewarden.insights.losses import MOST_DAYS, Day, losses
from flakewarden.model.issues import Issue
from flakewarden.quarantine import issue_cache
from flakewarden.quarantine.deciding import gather
from flakewarden.rules.decide import decide
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.job_flakes import JobFlakes
from flakewarden.rules.recovery import Need
from flakewarden.rules.verdicts import Status, Verdict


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
    job_flakes: JobFlakes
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


def overview_of(repo: StoredRepo, intake: Intake, *, most_days: int = MOST_DAYS) -> Overview:
    known, policy, now = issue_cache.cached_issues(repo), repo.policy, repo.clock()
    evidence, start = gather(repo, known.issues, now), now - policy.disable.window
    verdicts = decide(evidence, known.issues, policy, now).verdicts
    job_flakes = JobFlakes(evidence.timeline, start)
    return Overview(
        now,
        {issue.number: issue for issue in known.issues},
        evidence,
        verdicts,
        job_flakes,
        losses(evidence, verdicts, job_flakes, start, now, most_days),
        health(evidence, known, start, len(repo.store.runs.unread(start)), intake.problems(start)),
    )
