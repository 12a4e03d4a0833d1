"""A repository at a glance."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from flakewarden.context import StoredRepo
from flakewarden.db.intake import Intake
from flakewarden.insights.health import Health, health
from flakewarden.insights.losses import Day, day_of, losses
from flakewarden.insights.savings import saved_by_muting, saved_by_reruns
from flakewarden.insights.spells import TestSpell, spells_in
from flakewarden.model.issues import Issue
from flakewarden.quarantine import issue_cache
from flakewarden.quarantine.deciding import gather
from flakewarden.rules.breakages import unmended_failure
from flakewarden.rules.decide import decide
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.job_flakes import JobFlakes
from flakewarden.rules.recovery import Need
from flakewarden.rules.verdicts import Status, Verdict
from flakewarden.rules.window import window_length


@dataclass(frozen=True)
class Disabled:
    issue: Issue
    verdict: Verdict

    @property
    def since(self) -> datetime:
        return self.verdict.disabled_since or self.issue.disabled_since

    @property
    def next_need(self) -> Need | None:
        return next((need for need in self.verdict.needs if not need.met), None)


@dataclass(frozen=True)
class Overview:
    at: datetime
    window: timedelta
    issues: dict[int, Issue]
    evidence: Evidence
    verdicts: tuple[Verdict, ...]
    job_flakes: JobFlakes
    days: list[Day]
    first_whole_day: date
    spells: list[TestSpell]
    health: Health
    stale: bool = False  # a newer one is on its way

    @property
    def today(self) -> date:
        return self.days[-1].date

    @property
    def disabled(self) -> list[Disabled]:
        """Oldest first, as those are the ones that get forgotten."""
        found = [
            Disabled(self.issues[verdict.issue], verdict)
            for verdict in self._with(Status.SKIPPED, Status.MUTED)
            if verdict.issue and verdict.platforms
        ]
        return sorted(found, key=lambda disabled: (disabled.since, disabled.verdict.test))

    @property
    def suspects(self) -> list[Verdict]:
        return self._with(Status.DUE, Status.WITHHELD, Status.SUSPECT)

    @property
    def broken(self) -> list[Verdict]:
        """With disabled tests that are broken where they still run."""
        return [verdict for verdict in self.verdicts if verdict.breakages or verdict.status is Status.BROKEN]

    @property
    def failing(self) -> list[Verdict]:
        """On trunk. A branch's failures are its author's business."""
        timeline, histories = self.evidence.timeline, self.evidence.histories
        trunk = timeline.started_since(self.at - self.window) & timeline.trunk
        jobs = trunk & timeline.regular & timeline.usable
        failing = self._with(Status.FAILING)
        return [verdict for verdict in failing if unmended_failure(histories[verdict.test], jobs, timeline)]

    def _with(self, *statuses: Status) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.status in statuses]


def overview_of(repo: StoredRepo, intake: Intake) -> Overview:
    known, policy, now = issue_cache.cached_issues(repo), repo.policy, repo.clock()
    evidence = gather(repo, known.issues, now)
    window = window_length(evidence.timeline, evidence.window_start or now, policy, now)
    start = now - window
    verdicts = decide(evidence, known.issues, policy, now).verdicts
    job_flakes = JobFlakes(evidence.timeline, start)
    muted, reran = saved_by_muting(evidence, start), saved_by_reruns(repo, job_flakes, start)
    return Overview(
        now,
        window,
        {issue.number: issue for issue in known.issues},
        evidence,
        verdicts,
        job_flakes,
        losses(evidence, verdicts, job_flakes, start, now, muted=muted, reran=reran),
        _first_whole_day(start, now, intake, has_stretched=window > policy.disable.window),
        spells_in(known.issues),
        health(evidence, known, start, len(repo.store.backlog.unread(start)), intake.problems(start)),
    )


def _first_whole_day(start: datetime, now: datetime, intake: Intake, *, has_stretched: bool) -> date:
    """A window begins in the middle of a day. One that has stretched may begin with that day's first job."""
    first = day_of(start)
    if has_stretched and not intake.has_jobs(datetime.combine(first, time(), UTC), start):
        return first
    return min(first + timedelta(days=1), day_of(now))
