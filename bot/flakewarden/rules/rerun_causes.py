"""Whether a run's jobs failed only on what a re-run is for. One job that did not is enough to say no."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property

from flakewarden.model.guards import is_caught
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue
from flakewarden.model.jobs import Conclusion, Job, Origin
from flakewarden.model.platforms import covers
from flakewarden.model.policy import Policy
from flakewarden.model.pull_requests import Excerpt
from flakewarden.model.reruns import Ruling
from flakewarden.model.results import Doubt, Result
from flakewarden.model.wording import counted
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.flakes import Proof, broken_jobs
from flakewarden.rules.job_flakes import JobFlakes, follows_failure
from flakewarden.rules.report_names import ReportNames
from flakewarden.rules.steps import failed_besides_tests, failed_up_to_tests, steps_up_to_failure
from flakewarden.rules.verdicts import Status, Verdict
from flakewarden_shared.fixes import NO_FIXES, Fixes
from flakewarden_shared.guard import Guard

FEW = 5  # tests in one job, of which nothing is known

_SKEW = timedelta(seconds=5)
_WINDING_DOWN = timedelta(minutes=10)  # a cancelled job may still upload its reports
_DEPLOYS = re.compile(r"(?<![a-z])(deploy|publish(?!.*(test|report|result|coverage)))", re.IGNORECASE)

_TO_LEARN = "failed on trunk, and a re-run will show whether it is flaky"


class RerunCauses:
    """One repository's issues and evidence, for any number of runs."""

    def __init__(
        self,
        evidence: Evidence,
        verdicts: Iterable[Verdict],
        issues: Iterable[Issue],
        policy: Policy,
        now: datetime,
    ) -> None:
        self._policy, self.now = policy, now
        self._evidence, self._timeline = evidence, evidence.timeline
        self._verdicts = {verdict.test: verdict for verdict in verdicts}
        self._entries = [(issue, entry) for issue in issues if issue.is_open for entry in issue.entries]
        self._window = self._timeline.started_since(evidence.window_start or now - policy.disable.window)

    def judge(self, excerpts: Sequence[Excerpt], fixes: Fixes = NO_FIXES) -> Ruling:
        """`excerpts` are the jobs of one attempt."""
        red = [excerpt for excerpt in excerpts if excerpt.job.attributed and excerpt.job.conclusion.is_red]
        failed = [excerpt.job for excerpt in red if excerpt.job.conclusion is not Conclusion.CANCELLED]
        culprits = [excerpt for excerpt in red if not self._only_followed(excerpt, failed)]
        rulings = [self._of_job(excerpt, failed, fixes) for excerpt in culprits]
        if not rulings:
            return Ruling(False, "None of its jobs shows why it failed.")
        if refusal := next((ruling for ruling in rulings if not ruling.rerun), None):
            return refusal
        more = f" Likewise in {counted(len(rulings) - 1, 'more job')}." if len(rulings) > 1 else ""
        return Ruling(True, rulings[0].reason + more)

    def _only_followed(self, excerpt: Excerpt, failed: Sequence[Job]) -> bool:
        """Whether fail-fast cancelled it, or it is the job that checks that the others are green."""
        job = excerpt.job
        if _fatal(excerpt) or _deploys(job):
            return False
        if job.conclusion is Conclusion.CANCELLED:
            return _was_cut_short(job, failed)
        return follows_failure(job, failed) and self._has_only_ever_followed(job)

    def _has_only_ever_followed(self, job: Job) -> bool:
        timeline = self._timeline
        for position in timeline.named(job.run.workflow, timeline.lane_of(job).name):
            past = timeline.jobs[position]
            if past.reading:
                return False
            if past.conclusion is Conclusion.FAILURE:
                on_commit = (timeline.jobs[other] for other in timeline.on_commit(past.run.sha))
                if not follows_failure(past, on_commit):
                    return False
        return True

    def _of_job(self, excerpt: Excerpt, failed: Sequence[Job], fixes: Fixes) -> Ruling:
        job, fatal = excerpt.job, self._names.as_reported(_fatal(excerpt), excerpt.job)
        if self._timeline.lane_of(job).rerun_disabled:
            return Ruling(False, f"{job.name} is there to run disabled tests, which may fail.")
        if _deploys(job):
            return Ruling(False, f"{job.name} may deploy or publish, by its name or a step's.")
        if job.reading and job.reading.is_outage:
            return Ruling(False, f"In {job.name}, {job.reading.failed:,} tests failed, as in an outage.")
        if not fatal:
            return self._of_job_alone(job)
        if doubt := _doubt_about(job, fatal.values(), failed):
            return Ruling(False, f"{job.name} {doubt}.")

        rulings = {test: self._of_test(test, result, job, fixes) for test, result in fatal.items()}
        unknown = sum(ruling.reason == _TO_LEARN for ruling in rulings.values())
        if unknown > FEW:
            return Ruling(False, f"In {job.name}, {unknown} tests failed that are not known to be flaky.")
        test, ruling = min(rulings.items(), key=lambda pair: (pair[1].rerun, pair[0]))
        more = f", like {counted(len(fatal) - 1, 'other')}" if ruling.rerun and len(fatal) > 1 else ""
        return Ruling(ruling.rerun, f"In {job.name}, {test.name}{more and more + ','} {ruling.reason}.")

    def _of_job_alone(self, job: Job) -> Ruling:
        flake = self._job_flakes.explaining(job)
        if not flake:
            return Ruling(False, f"{job.name} failed outside any test, and like no job flake.")
        if not flake.is_established:
            return Ruling(False, f"{job.name} failed like a job flake that only one run has proved.")
        if not failed_up_to_tests(job):
            return Ruling(False, f"{job.name} failed like a job flake, but not on its way to run tests.")
        return Ruling(True, f'{job.name} failed like a job flake of the step "{flake.step}".')

    def _of_test(self, test: TestId, result: Result, job: Job, fixes: Fixes) -> Ruling:
        """The reason follows the test's name."""
        listed = self._listed(test)
        if fixed := [issue.number for issue, entry in listed if entry in issue.fixed_by(fixes)]:
            return Ruling(False, f"failed, though the pull request says that it fixes #{fixed[0]}")
        if result.doubt:
            return Ruling(False, f"failed as a {result.doubt}, which is never a flake")
        if self._is_broken(test, job):
            return Ruling(False, "is broken on trunk")

        on_trunk = self._is_on_trunk(job)
        platforms = self._timeline.lane_of(job).platforms
        guards = [issue.guard(entry.test) for issue, entry in listed if covers(entry.platforms, platforms)]
        # A change may have made the test fail in a new way, and only now and then. Trunk's code is settled.
        if objection := next(filter(None, (_objection(guard, result, job) for guard in guards)), ""):
            return Ruling(on_trunk, _TO_LEARN if on_trunk else objection)
        if guards:
            return Ruling(True, "is disabled as flaky")
        if any(self._has_flaked(name, job) for name in (test, test.within(""), *(e.test for _, e in listed))):
            return Ruling(True, "has flaked before")
        return Ruling(on_trunk, _TO_LEARN if on_trunk else "is not known to be flaky")

    @cached_property
    def _job_flakes(self) -> JobFlakes:
        return JobFlakes(self._timeline, self.now - self._policy.disable.window)

    @cached_property
    def _names(self) -> ReportNames:
        return ReportNames(self._evidence, self._policy.tests.matching)

    def _listed(self, test: TestId) -> list[tuple[Issue, Entry]]:
        return [(issue, entry) for issue, entry in self._entries if self._names.covered(issue, entry, [test])]

    def _is_on_trunk(self, job: Job) -> bool:
        return job.run.origin(self._policy.jobs) is Origin.TRUNK

    def _is_broken(self, test: TestId, job: Job) -> bool:
        history, timeline = self._evidence.history_of(test), self._timeline
        in_job = timeline.named(job.run.workflow, timeline.lane_of(job).name) & timeline.usable & self._window
        return history is not None and next(broken_jobs(history, in_job, self._evidence), None) is not None

    def _has_flaked(self, test: TestId, job: Job) -> bool:
        """A flake on this branch alone may be the branch's own bug."""
        if not (verdict := self._verdicts.get(test)):
            return False
        proved = [flake for flake in verdict.flakes if flake.proof is not Proof.BLIP]
        elsewhere = any(flake.on_trunk or flake.job.run.branch != job.run.branch for flake in proved)
        return elsewhere or verdict.status in (Status.DUE, Status.WITHHELD)


def _fatal(excerpt: Excerpt) -> dict[TestId, Result]:
    """The failures that made a job red. A subtest speaks for the tests around it."""
    fatal = {test: result for test, result in excerpt.failures.items() if result.fails_job}
    return {test: result for test, result in fatal.items() if result.doubt is not Doubt.PARENT} or fatal


def _objection(guard: Guard | None, result: Result, job: Job) -> str:
    """Why a failure that the guard catches is no known flake. Empty if it is one."""
    if guard is None or not is_caught(result, guard):
        return ""
    if any(shape and shape not in guard.shapes for shape in result.shapes):
        return "failed in a way that it has never flaked"
    # If the re-run passes, the guard learns that retries do not always cure this. A fork teaches nothing.
    mends_guard = job.run.trusted and all(result.shapes)
    return "" if result.failures == 1 or mends_guard else "failed every try"


def _doubt_about(job: Job, fatal: Iterable[Result], failed: Sequence[Job]) -> str:
    """What went wrong besides its failed tests. Those left unrun do not count, as a re-run runs them."""
    if job.conclusion is Conclusion.CANCELLED and _was_cut_short(job, failed):
        return ""
    if job.conclusion is not Conclusion.FAILURE and not any(result.crashed for result in fatal):
        return "was stopped before its end"
    steps = failed_besides_tests(job)
    return f'also failed in the step "{steps[0].name}"' if steps else ""


def _deploys(job: Job) -> bool:
    """By its name, or that of a step that it got to."""
    steps = (step for step in steps_up_to_failure(job) if step.conclusion is not Conclusion.SKIPPED)
    return any(map(_DEPLOYS.search, (job.name, *(step.name for step in steps))))


def _was_cut_short(job: Job, failed: Iterable[Job]) -> bool:
    """GitHub also calls a job cancelled that ran out of time, which it may do at any moment."""
    return any(-_SKEW <= job.ended_at - failure.ended_at <= _WINDING_DOWN for failure in failed)
