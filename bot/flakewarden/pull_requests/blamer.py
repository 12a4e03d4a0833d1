"""Sorts a commit's failures into its own and those that something else explains. In doubt, its own."""

from collections.abc import Sequence
from dataclasses import replace

from flakewarden.model.guards import is_caught
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Conclusion, Job
from flakewarden.model.platforms import covers
from flakewarden.model.pull_requests import Excerpt, PullRequest
from flakewarden.model.results import Doubt, Result, without_parents
from flakewarden.pull_requests.blame import Blame, Failure, Group, Remark
from flakewarden.pull_requests.commit_jobs import current_jobs, kept_from_running, unexplained_runs
from flakewarden.pull_requests.job_names import covers_job
from flakewarden.pull_requests.tips import BranchTip
from flakewarden.pull_requests.trials import trial_of
from flakewarden.pull_requests.trunk import Trunk
from flakewarden.rules.knowledge import IssueListing, Knowledge
from flakewarden.rules.steps import failed_besides_tests, skipped_after_failure
from flakewarden.rules.verdicts import Status
from flakewarden.runners.registry import UNKNOWN_DIALECT
from flakewarden_shared.failures import shape
from flakewarden_shared.guard import Guard


class Blamer:
    """For one commit of a pull request. `excerpts` are its jobs, in every attempt."""

    def __init__(
        self, pull: PullRequest, excerpts: Sequence[Excerpt], knowledge: Knowledge, trunk: Trunk
    ) -> None:
        self._pull, self._excerpts, self._knowledge, self._trunk = pull, excerpts, knowledge, trunk
        self._turned_on = knowledge.fixed_by(pull.fixes)
        self._trials = [trial_of(listing, excerpts, knowledge) for listing in self._turned_on]

    def blame(self, tip: BranchTip) -> Blame:
        current = current_jobs(self._excerpts)
        failures = [failure for excerpt in current for failure in self._of_job(excerpt)]
        if not any(failure.fails_check for failure in failures):  # else it is red as it is
            for job in kept_from_running(self._excerpts, current):
                failures += self._unless_unstable(job, [Failure(Group.NEW, job, remark=Remark.SKIPPED_JOB)])
        if not tip.pending:  # else a run's jobs may just be unread
            for status in unexplained_runs(tip, current):
                failures.append(Failure(Group.NEW, status, remark=Remark.NO_FAILED_JOB))
        return Blame(tip.sha, tip.pending, tuple(failures), tuple(self._trials))

    def _of_job(self, excerpt: Excerpt) -> list[Failure]:
        job, results = excerpt.job, self._failed_tests(excerpt)
        listings = self._knowledge.listings(results)
        of_tests = (self._of_test(test, result, job, listings[test]) for test, result in results.items())
        failures = list(filter(None, of_tests))

        a_test_failed = any(self._fails_job(result, listings[test]) for test, result in results.items())
        if flake := self._knowledge.job_flakes.explaining(job):
            failures.append(Failure(Group.JOB_FLAKE, job, job_flake=flake))
        elif remark := _doubt_about(job, a_test_failed=a_test_failed):
            failures.append(Failure(Group.NEW, job, remark=remark))
        elif not any(failure.fails_check for failure in failures):  # else it is red as it is
            failures += _of_steps(job)
        return self._unless_unstable(job, failures) if failures else []

    def _failed_tests(self, excerpt: Excerpt) -> dict[TestId, Result]:
        if self._knowledge.timeline.lane_of(excerpt.job).rerun_disabled:
            return {}  # it is there to run what fails
        failures = self._knowledge.names.as_reported(excerpt.failures, excerpt.job)
        # A parent may have failed an assertion of its own, for which no subtest speaks.
        is_own = UNKNOWN_DIALECT.shows_own_failure
        own = {test: result for test, result in failures.items() if is_own(result.message)}
        return without_parents(failures) | own

    def _fails_job(self, result: Result, listings: Sequence[IssueListing]) -> bool:
        """A test that is turned on is repeated, and fails its job whatever passes came before."""
        is_turned_on = any(listing in self._turned_on for listing in listings)
        return result.has_unmuted_failure if is_turned_on else result.fails_job

    def _of_test(
        self, test: TestId, result: Result, job: Job, listings: Sequence[IssueListing]
    ) -> Failure | None:
        """None for a test that passed on a retry, unless its author should hear of that."""
        record = self._trunk.record(test, job, self._pull.base)
        failure = Failure(Group.NEW, job, test, result.message, trunk_record=record)
        if fixed := next(filter(self._has_to_pass, listings), None):
            return replace(failure, remark=Remark.BEING_FIXED, issue=fixed.issue)
        if result.doubt is Doubt.PSEUDO_TEST:
            return replace(failure, remark=Remark.PSEUDO_TEST)
        # Some reports do not mark a retry, and then only the job's success shows it.
        was_let_off = job.conclusion is Conclusion.SUCCESS or not self._fails_job(result, listings)
        if not (result.passes and was_let_off):
            return self._explained(failure, test, result, job, listings)
        disabled = self._disabled_in(job, listings)
        if disabled and _is_a_new_way(result, disabled.guard):
            return replace(failure, group=Group.NEW_FLAKE, remark=Remark.RETRIED, issue=disabled.issue)
        return None

    def _has_to_pass(self, listing: IssueListing) -> bool:
        """A pull request that names none of a group's tests may mean just those that pass."""
        if listing not in self._turned_on:
            return False
        of_its_issue = (trial for trial in self._trials if trial.issue is listing.issue)
        has_mended_some = any(trial.passed and not trial.failed for trial in of_its_issue)
        return not has_mended_some or bool(self._pull.fixes.named([listing.entry.test.name]))

    def _explained(
        self, failure: Failure, test: TestId, result: Result, job: Job, listings: Sequence[IssueListing]
    ) -> Failure:
        disabled = self._disabled_in(job, listings)
        issue = disabled.issue if disabled else None
        on_trunk = None if result.doubt else self._trunk.failure(test, job, self._pull.base)
        alike_on_trunk = on_trunk.job if on_trunk and on_trunk.shape == shape(result.message) else None

        # `gate` leaves a failure as it is in the report, and lets the job pass.
        if disabled and (result.muted or job.conclusion is Conclusion.SUCCESS):
            return replace(failure, group=Group.MUTED, issue=issue, on_trunk=alike_on_trunk)
        if alike_on_trunk:
            return replace(failure, group=Group.TRUNK, issue=issue, on_trunk=alike_on_trunk)
        if disabled and (is_caught(result, disabled.guard) or _is_a_new_way(result, disabled.guard)):
            return replace(failure, remark=Remark.GUARDED, issue=issue)
        if disabled or (not result.doubt and self._awaits_an_issue(test, job)):
            return replace(failure, group=Group.FLAKY, issue=issue)

        # Nothing explains it, so say why what comes nearest does not.
        if on_trunk:
            return replace(failure, remark=Remark.OTHER_ERROR, on_trunk=on_trunk.job)
        if listings:
            return replace(failure, remark=Remark.OTHER_PLATFORM, issue=listings[0].issue)
        verdict = self._knowledge.verdicts.get(test)
        if verdict and any(flake.on_trunk for flake in verdict.flakes):
            return replace(failure, remark=Remark.SUSPECT)
        return failure

    def _disabled_in(self, job: Job, listings: Sequence[IssueListing]) -> IssueListing | None:
        platforms = self._knowledge.timeline.lane_of(job).platforms
        return next((listing for listing in listings if covers(listing.entry.platforms, platforms)), None)

    def _awaits_an_issue(self, test: TestId, job: Job) -> bool:
        """Whether only a cap keeps it on. One that people chose to keep on has to pass."""
        verdict = self._knowledge.verdicts.get(test)
        if not verdict or verdict.status not in (Status.DUE, Status.WITHHELD):
            return False
        is_kept_on = verdict.issue is not None or self._knowledge.policy.disable.protects(test)
        return not is_kept_on and covers(verdict.platforms, self._knowledge.timeline.lane_of(job).platforms)

    def _unless_unstable(self, job: Job, failures: list[Failure]) -> list[Failure]:
        """An issue for the whole job excuses its failures, except in what the pull request says it fixes."""
        issues = [
            issue
            for issue in self._knowledge.open_issues
            if issue.job and covers_job(issue.job.name, job, self._knowledge.policy.jobs)
        ]
        is_being_fixed = any(issue.number in self._pull.fixes.issues for issue in issues)
        if not issues or is_being_fixed or not job.attributed:
            return failures
        return [
            Failure(Group.UNSTABLE, job, failure.test, issue=issues[0])
            if failure.fails_check and failure.remark is not Remark.BEING_FIXED
            else failure
            for failure in failures
        ]


def _is_a_new_way(result: Result, guard: Guard | None) -> bool:
    """A guard that has learnt no shape yet knows no old way."""
    return bool(guard and guard.shapes and result.fails_unlike(guard.shapes))


def _doubt_about(job: Job, *, a_test_failed: bool) -> Remark | None:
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


def _of_steps(job: Job) -> list[Failure]:
    """What a red job's steps show besides its failed tests."""
    if failed := failed_besides_tests(job):
        return [Failure(Group.NEW, job, remark=Remark.OTHER_STEP, step=failed[0].name)]
    if skipped := skipped_after_failure(job):
        return [Failure(Group.NEW, job, remark=Remark.SKIPPED_STEP, step=skipped[0].name)]
    return []
