"""One scan, and all that it found."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from flakewarden.context import StoredRepo, Warden
from flakewarden.db.intake import Intake, Problem
from flakewarden.github.errors import GitHubError, RateLimitedError
from flakewarden.insights.forks import ForkCost, fork_cost
from flakewarden.insights.overview import Overview, overview_of
from flakewarden.model.jobs import RunStatus
from flakewarden.model.reruns import Rerun
from flakewarden.quarantine.queries import worst
from flakewarden.reruns.hindsight import would_have_rerun
from flakewarden.rules.knowledge import Knowledge
from flakewarden.rules.verdicts import Status, Verdict
from flakewarden.scan import access
from flakewarden.scan.reading import OnProgress, ScanProgress, Worth, cause_of, read, unread, worth


@dataclass(frozen=True)
class ScanResult:
    repository: str
    window: timedelta
    overview: Overview
    runs: list[RunStatus]
    forks: ForkCost
    reruns: list[tuple[RunStatus, Rerun]]  # that the bot would have asked for
    progress: ScanProgress
    unread_runs: int
    listed_from: datetime | None  # set if the window's older runs are not even listed
    problems: list[Problem]  # with what it read

    @property
    def tests(self) -> list[Verdict]:
        return worst(self.overview.verdicts)

    @property
    def flaky(self) -> list[Verdict]:
        return [test for test in self.tests if test.status is not Status.BROKEN and not test.has_only_blips]

    @property
    def suspects(self) -> list[Verdict]:
        return [verdict for verdict in self.tests if verdict.has_only_blips]

    @property
    def broken(self) -> list[Verdict]:
        """Green runs are read last, and until then any test that failed often would look broken."""
        return self.overview.broken if self.is_whole else []

    @property
    def red_jobs(self) -> int:
        return sum(day.red for day in self.overview.days)

    @property
    def lost_jobs(self) -> int:
        return sum(day.lost for day in self.overview.days)

    @property
    def lost_minutes(self) -> float:
        return sum(day.minutes for day in self.overview.days)

    @property
    def unexplained_jobs(self) -> int:
        return sum(day.unexplained for day in self.overview.days)

    @property
    def fork_runs(self) -> int:
        return sum(status.run.from_fork for status in self.runs)

    @property
    def is_whole(self) -> bool:
        return not (self.progress.stopped or self.unread_runs or self.listed_from)

    def count(self, kind: Worth) -> int:
        return sum(worth(status) is kind for status in self.runs)


def scan_repository(warden: Warden, name: str, window: timedelta, on_progress: OnProgress) -> ScanResult:
    try:
        with access.opened(warden, name, window) as (repo, ci):
            progress = read(repo, ci, on_progress)
    except RateLimitedError as error:
        progress = ScanProgress(stopped=cause_of(str(error)))
        if not warden.storage.repositories.find(name):
            raise GitHubError(f"{progress.stopped} Scan again after that.") from None
        repo = access.over(warden.stored(name), window)
    return _of_stored(repo, Intake(warden.database, repo.store.repository().id), progress)


def _of_stored(repo: StoredRepo, intake: Intake, progress: ScanProgress) -> ScanResult:
    overview = overview_of(repo, intake)
    start = overview.at - repo.policy.reach
    runs = list(repo.store.runs.listed(start))
    re_run_forks = [status.run for status in runs if worth(status) is Worth.FORKS_RE_RUN]
    listed_from = repo.store.repository().listed_from or overview.at
    just_now = {text: Problem(text, len(urls), urls[0]) for text, urls in progress.pulled.warnings.items()}
    stored = {problem.text: problem for problem in intake.problems(start)}
    knowledge = Knowledge(
        overview.evidence, overview.verdicts, overview.issues.values(), repo.policy, overview.at
    )
    return ScanResult(
        repo.name,
        repo.policy.reach,
        overview,
        runs,
        fork_cost(repo, overview, re_run_forks),
        would_have_rerun(repo, runs, knowledge),
        progress,
        len(unread(repo)),
        listed_from if listed_from > start else None,
        sorted((just_now | stored).values(), key=lambda problem: -problem.times),
    )
