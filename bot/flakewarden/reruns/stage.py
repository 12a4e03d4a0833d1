"""The stage of a sync that asks for re-runs: at most once for a run, whatever goes wrong."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from enum import StrEnum
from functools import partial

from flakewarden.context import ConnectedRepo
from flakewarden.github.errors import GitHubError, GoneError, RateLimitedError, UnavailableError
from flakewarden.github.pulls import Pulls
from flakewarden.github.reruns import NotRerunnableError, Rerunner
from flakewarden.model.jobs import Conclusion, Run, RunStatus, Trigger
from flakewarden.model.reruns import Answer, Rerun
from flakewarden.reruns.red_runs import first_attempt
from flakewarden.rules.knowledge import Knowledge
from flakewarden.rules.reruns import DAY, decide_rerun, obstacle, over_budget
from flakewarden_shared.fixes import NO_FIXES, Fixes

_LISTING_LAG = timedelta(hours=1)  # how far a sync's own listing may have been behind


class RerunFate(StrEnum):
    STARTED = "started"
    UNCONFIRMED = "unconfirmed"  # GitHub's answer was lost, so it may have started
    PLANNED = "planned"  # in a dry run
    REFUSED = "refused"  # by GitHub
    DECLINED = "declined"  # by the rule


@dataclass(frozen=True)
class Considered:
    status: RunStatus
    fate: RerunFate
    reason: str


@dataclass
class Reran:
    asked: list[Considered] = field(default_factory=list)  # or, in a dry run, would be
    left: list[Considered] = field(default_factory=list)
    waiting: str = ""  # why the rest are left to the next sync
    errors: list[str] = field(default_factory=list)


def rerun(repo: ConnectedRepo, knowledge: Knowledge, *, dry_run: bool) -> Reran:
    """The caller holds the writer's lock. What fails here stops nothing else."""
    reran = Reran()
    if not repo.policy.reruns.enabled:
        return reran
    stage = _Stage(repo, knowledge, dry_run=dry_run)
    try:
        for status in stage.candidates():
            considered = stage.consider(status)
            is_left = considered.fate in (RerunFate.REFUSED, RerunFate.DECLINED)
            (reran.left if is_left else reran.asked).append(considered)
            if considered.fate is RerunFate.UNCONFIRMED:
                break  # a run gets one request, so the rest wait until GitHub answers again
    except RateLimitedError as error:
        reran.waiting = str(error)
    except GitHubError as error:
        reran.errors.append(f"A run was not re-run. {error}")
    return reran


class _Stage:
    def __init__(self, repo: ConnectedRepo, knowledge: Knowledge, *, dry_run: bool) -> None:
        self._repo, self._knowledge, self._dry_run = repo, knowledge, dry_run
        self._now = now = repo.clock()
        self._github, self._log = Rerunner(repo.remote.api, repo.name), repo.store.reruns
        self._listed = repo.store.runs.listed(now - DAY)
        self._asked = self._log.since(now - DAY)

    def candidates(self) -> list[RunStatus]:
        """The failed first attempts of the last day whose reports are read. Ours go before forks'."""
        asked = {rerun.run_id for rerun in self._asked}
        found = [
            status
            for status, read in self._listed.items()
            if status.conclusion is Conclusion.FAILURE and status.attempt == read == 1
            if status.run.id not in asked
        ]
        newest_first = sorted(found, key=lambda status: (status.run.created_at, status.run.id), reverse=True)
        return sorted(newest_first, key=lambda status: status.run.from_fork)

    def consider(self, status: RunStatus) -> Considered:
        run = status.run
        if reason := obstacle(status, (listed.run for listed in self._listed), self._now):
            return Considered(status, RerunFate.DECLINED, reason)
        excerpts = first_attempt(self._repo, self._knowledge.evidence, run)
        decide = partial(decide_rerun, status, excerpts, self._knowledge, self._now, asked=self._asked)
        ruling = decide()
        # The pull request is looked up only if what it says could matter.
        every_issue = Fixes(frozenset(issue.number for issue in self._knowledge.open_issues))
        if ruling.rerun and not decide(fixes=every_issue).rerun:
            ruling = decide(fixes=self._fixes(run))
        if not ruling.rerun:
            return Considered(status, RerunFate.DECLINED, ruling.reason)
        if reason := self._obstacle_on_github(run):
            return Considered(status, RerunFate.DECLINED, reason)

        request = Rerun(run.id, self._now, run.from_fork, ruling.reason)
        if self._dry_run:
            self._asked.append(request)
            return Considered(status, RerunFate.PLANNED, ruling.reason)
        return self._ask(status, request)

    def _fixes(self, run: Run) -> Fixes:
        if not run.is_proposal(self._repo.policy.jobs):
            return NO_FIXES
        pulls = Pulls(self._repo.remote.api, self._repo.name).newest(f"{run.owner}:{run.branch}")
        issues = frozenset(number for listed in pulls for number in listed.pull.fixes.issues)
        return Fixes(issues, "\n".join(listed.pull.fixes.wording for listed in pulls))

    def _obstacle_on_github(self, run: Run) -> str:
        """The database may be minutes behind, or new."""
        repo = self._repo
        self._asked = self._asked or self._recover_log()
        if reason := over_budget(run, self._asked, repo.policy.reruns.per_day, self._now):
            return reason
        # GitHub lists a tag's push just as it does a branch's.
        may_be_tag = run.trigger is Trigger.PUSH and run.branch != repo.remote.info.default_branch
        if may_be_tag and not repo.remote.contents.has_branch(run.branch):
            return "It ran on a tag, or on a branch that is gone."

        repo.remote.api.wait_to_write()  # so that no pause comes between this look and the request
        listed_at = repo.store.repository().runs_listed_at or run.created_at
        latest = self._github.created_since(max(run.created_at, listed_at - _LISTING_LAG))
        try:
            fresh = self._github.status(run)
        except GoneError:
            return "It was deleted."
        return obstacle(fresh, (status.run for status in latest), repo.clock())

    def _recover_log(self) -> list[Rerun]:
        """So that a lost database renews no budget. A person's token leaves no sign of which are ours."""
        if not self._repo.login.endswith("[bot]"):
            return []
        ours = self._github.rerun_by(self._repo.login, created_since=self._now - 2 * DAY)
        found = [
            Rerun(status.run.id, status.started_at, status.run.from_fork, answer=Answer.STARTED)
            for status in ours
        ]
        if not self._dry_run:
            self._repo.store.runs.note(ours)
            for request in found:
                self._log.claim(request)
        return found

    def _ask(self, status: RunStatus, request: Rerun) -> Considered:
        if not self._log.claim(request):
            return Considered(status, RerunFate.DECLINED, "A re-run has been asked for already.")
        try:
            self._github.rerun_failed_jobs(status.run)
        except NotRerunnableError as error:
            self._log.note_answer(request.run_id, Answer.REFUSED)
            return Considered(status, RerunFate.REFUSED, str(error))
        except UnavailableError:
            self._asked.append(request)
            return Considered(status, RerunFate.UNCONFIRMED, request.reason)
        except GitHubError:
            self._log.withdraw(request.run_id)
            raise
        self._asked.append(request)
        self._log.note_answer(request.run_id, Answer.STARTED)
        # Listings are slow to show it. Noted as running, it is looked for by every sync until it ends.
        running = replace(status, attempt=2, started_at=self._now, conclusion=Conclusion.NONE)
        self._repo.store.runs.note([running])
        return Considered(status, RerunFate.STARTED, request.reason)
