"""Sorts a commit's failures into its own and those that something else explains. In doubt, its own."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto

from flakewarden.model.guards import is_caught
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue
from flakewarden.model.jobs import Conclusion, Job, RunStatus
from flakewarden.model.platforms import covers
from flakewarden.model.policy import Policy
from flakewarden.model.pull_requests import Excerpt, PullRequest
from flakewarden.model.reruns import Rerun
from flakewarden.model.results import Doubt, Result
from flakewarden.pull_requests.hidden import kept_from_running
from flakewarden.pull_requests.job_names import covers_job
from flakewarden.pull_requests.tips import BranchTip, series
from flakewarden.pull_requests.trials import Trial, Trials
from flakewarden.pull_requests.trunk import Trunk, TrunkRecord
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.job_flakes import JobFlake, JobFlakes
from flakewarden.rules.report_names import ReportNames
from flakewarden.rules.steps import failed_besides_tests, skipped_after_failure
from flakewarden.rules.verdicts import Status, Verdict
from flakewarden_shared.failures import shape

_Listed = Mapping[TestId, list[tuple[Issue, Entry]]]
_Fixed = Collection[tuple[int, TestId]]  # by issue


class Group(Enum):
    NEW = auto()
    JOB_FLAKE = auto()  # not the change's fault, but its job's work is undone
    MUTED = auto()  # it failed every attempt, and could not fail its job
    TRUNK = auto()
    FLAKY = auto()
    UNSTABLE = auto()


_RED = (Group.NEW, Group.JOB_FLAKE)


class Remark(Enum):
    """What else to say of a failure."""

    NO_REPORT = auto()
    CUT_REPORT = auto()
    NO_FAILED_TEST = auto()
    STOPPED = auto()
    OTHER_STEP = auto()
    SKIPPED_STEP = auto()
    SKIPPED_JOB = auto()
    NO_FAILED_JOB = auto()
    PSEUDO_TEST = auto()
    BEING_FIXED = auto()
    OTHER_PLATFORM = auto()
    OTHER_ERROR = auto()
    GUARDED = auto()
    SUSPECT = auto()


@dataclass(frozen=True)
class Failure:
    group: Group
    where: Job | RunStatus
    test: TestId | None = None  # none: the job or run as a whole
    message: str = ""
    remark: Remark | None = None
    issue: Issue | None = None
    on_trunk: Job | None = None
    step: str = ""
    job_flake: JobFlake | None = None
    trunk_record: TrunkRecord | None = None


@dataclass(frozen=True)
class Blame:
    sha: str
    pending: bool
    failures: tuple[Failure, ...]
    trials: tuple[Trial, ...]
    reruns: tuple[tuple[RunStatus, Rerun], ...] = ()  # that the bot started

    def with_reruns(self, reruns: Sequence[tuple[RunStatus, Rerun]]) -> "Blame":
        """A failure that is being re-run is blamed on no one yet. The verdict is pending, so none passes."""
        running = {status.run.id for status, _ in reruns if self.pending and status.finished == 1}
        failures = (it for it in self.failures if it.group not in _RED or it.where.run.id not in running)
        return replace(self, failures=tuple(failures), reruns=tuple(reruns))

    @property
    def new(self) -> list[Failure]:
        return [failure for failure in self.failures if failure.group is Group.NEW]

    @property
    def to_rerun(self) -> list[Failure]:
        return [failure for failure in self.failures if failure.group is Group.JOB_FLAKE]

    @property
    def passed(self) -> bool:
        return not self.pending and not self.new and not self.to_rerun

    @property
    def is_news(self) -> bool:
        """A muted test that is broken on trunk is not: it would put a comment on every pull request."""
        told = any(it.group is not Group.MUTED or not it.on_trunk for it in self.failures)
        tried = any(trial.failed or not self.pending for trial in self.trials)
        return told or tried or bool(self.reruns)


class Blamer:
    """One repository's issues and evidence, for any number of commits."""

    def __init__(
        self,
        evidence: Evidence,
        verdicts: Iterable[Verdict],
        issues: Iterable[Issue],
        policy: Policy,
        now: datetime,
    ) -> None:
        self._job_flakes = JobFlakes(evidence.timeline, now - policy.disable.window)
        self._trunk, self._lane_of, self._policy = Trunk(evidence), evidence.timeline.lane_of, policy
        self._names = ReportNames(evidence, policy.tests.matching)
        self._trials = Trials(evidence, self._names)
        self._verdicts = {verdict.test: verdict for verdict in verdicts}
        self._issues = [issue for issue in issues if issue.is_open]
        self._entries = [(issue, entry) for issue in self._issues for entry in issue.entries]

    def turned_on(self, pull: PullRequest) -> list[TestId]:
        """As logs and as reports name them."""
        fixed = self._fixed_by(pull)
        return [test for issue, entry in fixed for test in (entry.test, self._names.target(issue, entry))]

    def _fixed_by(self, pull: PullRequest) -> list[tuple[Issue, Entry]]:
        return [(issue, entry) for issue in self._issues for entry in issue.fixed_by(pull.fixes)]

    def blame(self, tip: BranchTip, pull: PullRequest, excerpts: Sequence[Excerpt]) -> Blame:
        current = _current([excerpt for excerpt in excerpts if excerpt.job.began])
        trials = [self._trials.of(issue, entry, excerpts) for issue, entry in self._fixed_by(pull)]
        vouched_for = _vouched_for(trials, pull)
        failures = [failure for excerpt in current for failure in self._of_job(excerpt, pull, vouched_for)]
        if not any(failure.group in _RED for failure in failures):  # else it is red as it is
            failures += self._of_skipped_jobs(excerpts, current, pull)
        if not tip.pending:  # else a run's jobs may just be unread
            unaccounted = _unaccounted(tip, [excerpt.job for excerpt in current if excerpt.job.attributed])
            failures += [Failure(Group.NEW, status, remark=Remark.NO_FAILED_JOB) for status in unaccounted]
        return Blame(tip.sha, tip.pending, tuple(failures), tuple(trials))

    def _of_skipped_jobs(
        self, every: Sequence[Excerpt], current: Sequence[Excerpt], pull: PullRequest
    ) -> Iterator[Failure]:
        for job in kept_from_running([it.job for it in every], [it.job for it in current]):
            if excuse := self._job_issue(job, pull):
                yield Failure(Group.UNSTABLE, job, issue=excuse)
            else:
                yield Failure(Group.NEW, job, remark=Remark.SKIPPED_JOB)

    def _of_job(self, excerpt: Excerpt, pull: PullRequest, vouched_for: _Fixed) -> Iterator[Failure]:
        job, lane = excerpt.job, self._lane_of(excerpt.job)
        # Rerun-disabled jobs are there to run what fails.
        results = (
            {} if lane.rerun_disabled else _without_parents(self._names.as_reported(excerpt.failures, job))
        )
        listed, failures = self._listed(results), []
        for test, result in results.items():
            record = self._trunk.record(test, job, pull.base)
            failure = Failure(Group.NEW, job, test, result.message, trunk_record=record)
            if fixed := [
                issue for issue, it in listed.get(test, ()) if (issue.number, it.test) in vouched_for
            ]:
                failures.append(replace(failure, remark=Remark.BEING_FIXED, issue=fixed[0]))
            elif result.doubt is Doubt.PSEUDO_TEST:
                failures.append(replace(failure, remark=Remark.PSEUDO_TEST))
            elif not _was_let_off(result, job):
                explained = self._explained(test, result, job, listed, pull.base)
                failures.append(replace(explained, trunk_record=record))
        # A test that is being fixed fails its job whatever passes came before.
        a_test_failed = bool(failures and self.turned_on(pull)) or any(
            it.fails_job for it in results.values()
        )
        if flake := self._job_flakes.explaining(job):
            failures.append(Failure(Group.JOB_FLAKE, job, job_flake=flake))
        elif remark := _doubt_about(job, a_test_failed):
            failures.append(Failure(Group.NEW, job, remark=remark))
        elif not any(failure.group is Group.NEW for failure in failures):  # else it is red as it is
            failures += _of_steps(job)

        excuse = self._job_issue(job, pull) if failures else None
        for failure in failures:
            excused = excuse and failure.group in _RED and failure.remark is not Remark.BEING_FIXED
            yield Failure(Group.UNSTABLE, job, failure.test, issue=excuse) if excused else failure

    def _explained(self, test: TestId, result: Result, job: Job, listed: _Listed, base: str) -> Failure:
        failure, platforms = Failure(Group.NEW, job, test, result.message), self._lane_of(job).platforms
        entries, verdict = listed.get(test, []), self._verdicts.get(test)
        issue = next((issue for issue, entry in entries if covers(entry.platforms, platforms)), None)
        trunk = None if result.doubt else self._trunk.failure(test, job, base)
        same = trunk.job if trunk and trunk.shape == shape(result.message) else None

        # `gate` leaves a failure as it is in the report, and lets the job pass.
        if issue and (result.muted or job.conclusion is Conclusion.SUCCESS):
            return replace(failure, group=Group.MUTED, issue=issue, on_trunk=same)
        if same:
            return replace(failure, group=Group.TRUNK, issue=issue, on_trunk=same)
        if issue and any(is_caught(result, it.guard(entry.test)) for it, entry in entries if it is issue):
            return replace(failure, remark=Remark.GUARDED, issue=issue)
        if issue or (verdict and not result.doubt and self._is_proved_flaky(verdict, platforms)):
            return replace(failure, group=Group.FLAKY, issue=issue)
        if trunk:
            return replace(failure, remark=Remark.OTHER_ERROR, on_trunk=trunk.job)
        if entries:
            return replace(failure, remark=Remark.OTHER_PLATFORM, issue=entries[0][0])
        flaked = verdict and any(flake.on_trunk for flake in verdict.flakes)
        return replace(failure, remark=Remark.SUSPECT if flaked else None)

    def _is_proved_flaky(self, verdict: Verdict, platforms: Sequence[str]) -> bool:
        """Only a cap keeps it from an issue. One that people chose to keep on has to pass."""
        kept_on = verdict.issue is not None or self._policy.disable.protects(verdict.test)
        due = verdict.status in (Status.DUE, Status.WITHHELD)
        return due and not kept_on and covers(verdict.platforms, platforms)

    def _job_issue(self, job: Job, pull: PullRequest) -> Issue | None:
        issues = [it for it in self._issues if it.job and covers_job(it.job.name, job, self._policy.jobs)]
        being_fixed = any(issue.number in pull.fixes.issues for issue in issues)
        return issues[0] if issues and job.attributed and not being_fixed else None

    def _listed(self, tests: Collection[TestId]) -> _Listed:
        if not tests:
            return {}
        targets = [self._names.target(issue, entry, tests) for issue, entry in self._entries]
        covered = self._policy.tests.matching.covered(targets, tests)
        listed: dict[TestId, list[tuple[Issue, Entry]]] = {}
        for (issue, entry), target in zip(self._entries, targets, strict=True):
            for test in covered.get(target, ()):
                listed.setdefault(test, []).append((issue, entry))
        return listed


def _vouched_for(trials: Sequence[Trial], pull: PullRequest) -> _Fixed:
    """The tests that have no excuse. If it names none of a group, it may mean just those that pass."""
    with_a_pass = {trial.issue.number for trial in trials if trial.passed and not trial.failed}
    return {
        (trial.issue.number, trial.test)
        for trial in trials
        if trial.issue.number not in with_a_pass or pull.fixes.named([trial.test.name])
    }


def _current(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """The last time that each job ran, and the reports that may be those of a red one."""
    ordered = sorted(excerpts, key=lambda it: (it.job.run.created_at, it.job.run.id, it.job.attempt))
    last = {(*series(it.job.run), it.job.name, it.job.key): it for it in ordered if it.job.attributed}
    current = [excerpt for _, excerpt in sorted(last.items())]
    red = {(it.job.run.id, it.job.attempt) for it in current if it.job.conclusion is not Conclusion.SUCCESS}
    return current + [
        it for it in ordered if not it.job.attributed and (it.job.run.id, it.job.attempt) in red
    ]


def _unaccounted(tip: BranchTip, jobs: Sequence[Job]) -> list[RunStatus]:
    """Red runs whose own jobs do not say why. One that was stopped may have jobs that never began."""

    def is_accounted(status: RunStatus) -> bool:
        ends = {job.conclusion for job in jobs if job.run.id == status.run.id}
        red = {end for end in ends if end.is_red}
        causes = red if status.conclusion is Conclusion.FAILURE else red - {Conclusion.FAILURE}
        return Conclusion.NONE not in ends and bool(causes)

    last = {series(status.run): status for status in tip.runs if status.conclusion is not Conclusion.SKIPPED}
    return [status for status in last.values() if status.conclusion.is_red and not is_accounted(status)]


def _without_parents(results: Mapping[TestId, Result]) -> dict[TestId, Result]:
    """A subtest that failed speaks for the tests around it."""
    parents = {
        (test.suite, test.name[:index])
        for test, result in results.items()
        if result.fails_job or not result.passes
        for index, character in enumerate(test.name)
        if character == "/"
    }
    return {test: it for test, it in results.items() if it.doubt is not Doubt.PARENT or test not in parents}


def _was_let_off(result: Result, job: Job) -> bool:
    """It passed on a retry: one that the report shows, or one that only the job's success does."""
    return bool(result.passes) and (not result.fails_job or job.conclusion is Conclusion.SUCCESS)


def _of_steps(job: Job) -> list[Failure]:
    """What a red job's steps show besides its failed tests."""
    if failed := failed_besides_tests(job):
        return [Failure(Group.NEW, job, remark=Remark.OTHER_STEP, step=failed[0].name)]
    if skipped := skipped_after_failure(job):
        return [Failure(Group.NEW, job, remark=Remark.SKIPPED_STEP, step=skipped[0].name)]
    return []


def _doubt_about(job: Job, a_test_failed: bool) -> Remark | None:
    """Why a red job's tests, however well explained, do not explain the job."""
    if not job.attributed or not job.conclusion.is_red:
        return None
    if job.conclusion is not Conclusion.FAILURE:
        return Remark.STOPPED
    if not job.reading:
        return Remark.NO_REPORT
    if job.reading.incomplete:
        return Remark.CUT_REPORT
    return None if a_test_failed else Remark.NO_FAILED_TEST
