"""Reads the logs of one run's jobs, where no report tells what they do. Each costs a request."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from flakewarden.collect.provider import CiProvider
from flakewarden.collect.pulled import RUN_DELETED, Pulled
from flakewarden.collect.storing import add_evidence, add_excerpt, note_jobs
from flakewarden.context import StoredRepo
from flakewarden.db.excerpts import LOG_SOURCE
from flakewarden.github.errors import GoneError, TooLargeError
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Conclusion, Job, RunStatus, StepError
from flakewarden.model.logs import JobLog
from flakewarden.model.results import Result
from flakewarden.reports import MAX_LOG_BYTES, JobReport, Source, read_reports
from flakewarden.rules.steps import failed_steps
from flakewarden_shared.failures import shape

MAX_RED_LOGS = 50  # of one attempt: when so many jobs fail, the rest would tell the same
_NOT_ITS_DOING = ("The runner has received", "The operation was canceled")
_NO_CAUSE = "Process completed with exit code"


def read_green_logs(
    repo: StoredRepo,
    ci: CiProvider,
    status: RunStatus,
    pulled: Pulled,
    *,
    choose: Callable[[Collection[Job]], Collection[str]],
    errands: set[str],
) -> None:
    """Those of the jobs that `choose` names. The `errands` are noted among the run's sources, as done."""
    with repo.store.reader_lock("green-logs"):  # any task may want the same ones
        if errands <= repo.store.sources.of(status.run):
            return
        try:
            listed = ci.jobs(status.run)
        except GoneError:
            listed = {}
            pulled.warn(RUN_DELETED, status.url)
        finished = {job_id: job for job_id, job in listed.items() if job.attempt <= status.finished}
        note_jobs(repo, status.run, finished.values())
        jobs = {job_id: job for job_id, job in finished.items() if job.began}
        RunLogs(repo, ci, status, jobs, pulled).read_named(choose(jobs.values()))
        repo.store.sources.add(status.run, dict.fromkeys(errands, ""))


class RunLogs:
    def __init__(
        self, repo: StoredRepo, ci: CiProvider, status: RunStatus, jobs: Mapping[int, Job], pulled: Pulled
    ) -> None:
        """`jobs` have been noted, and the run's artifacts read."""
        self._repo, self._ci, self._pulled, self._run = repo, ci, pulled, status.run
        self._jobs = {job_id: job for job_id, job in jobs.items() if job.attempt <= status.finished}
        self._with_results: list[Job] = []

    def read_red_and_rerun(self) -> list[Job]:
        """The failed jobs, then the re-runs that may prove a flake. Gives those whose logs had results."""
        red = {job_id: job for job_id, job in self._jobs.items() if job.conclusion.has_failed}
        if not red:
            return []
        explained = self._with_failed_tests()
        unexplained = {job_id: job for job_id, job in red.items() if not _is_among(job, explained)}
        for attempt in sorted({job.attempt for job in unexplained.values()}):
            ids = [job_id for job_id, job in unexplained.items() if job.attempt == attempt]
            self._read(ids[:MAX_RED_LOGS])
            if ids[MAX_RED_LOGS:]:
                self._warn(f"Only {MAX_RED_LOGS} logs of one attempt's failed jobs are read.", red[ids[-1]])
        if self._run.trusted:
            failed = self._with_failed_tests()
            self._read_green([job for job in self._jobs.values() if _repeats_any(job, failed)])
        return self._with_results

    def read_named(self, names: Collection[str]) -> None:
        self._read_green([job for job in self._jobs.values() if job.name in names])

    def _read_green(self, wanted: Collection[Job]) -> None:
        if not wanted:
            return
        reported = self._with_readings()
        green = [
            job for job in wanted if job.conclusion is Conclusion.SUCCESS and not _is_among(job, reported)
        ]
        if green and not self._repo.store.uploads.any_for(self._run):
            self._read([job_id for job_id, job in self._jobs.items() if job in green])

    def _with_readings(self) -> list[Job]:
        return [job for job, _ in self._stored() if job.reading]

    def _with_failed_tests(self) -> list[Job]:
        return [job for job, a_test_failed in self._stored() if a_test_failed]

    def _stored(self) -> list[tuple[Job, bool]]:
        """Each job as it is stored, with whether a test failed in it."""
        store = self._repo.store
        if self._run.trusted:
            return [(job, bool(job.reading and job.reading.failed)) for job in store.jobs.of_run(self._run)]
        excerpts = store.excerpts.of([self._run], (), self._repo.policy.tests.matching)
        return [(each.job, any(result.fails_job for result in each.failures.values())) for each in excerpts]

    def _read(self, job_ids: Collection[int]) -> None:
        done, reported = self._repo.store.sources.of(self._run), self._with_readings()
        is_uploaded = self._run.trusted and self._repo.store.uploads.any_for(self._run)
        for job_id in job_ids:
            job, source = self._jobs[job_id], f"{LOG_SOURCE}{job_id}"
            if source in done:
                continue
            report, problem = self._fetch(job_id)
            if problem:
                self._warn(problem, job)
            if report.log and job.conclusion.has_failed:
                self._explain_failure(job, report, report.log)
            if report.log and report.log.runs and not (is_uploaded or _is_among(job, reported)):
                self._store(job, report, source)
            else:
                self._repo.store.sources.add(self._run, {source: problem})

    def _fetch(self, job_id: int) -> tuple[JobReport, str]:
        gap = f'The log of job "{self._jobs[job_id].name}" is a gap.'
        with TemporaryDirectory(prefix="flakewarden-") as folder:
            target = Path(folder, "log")
            try:
                self._ci.download_log(job_id, target, limit=MAX_LOG_BYTES)
            except GoneError:
                return JobReport(), f"{gap} It has expired, or was deleted."
            except TooLargeError:
                return JobReport(), f"{gap} It passes the limit of {MAX_LOG_BYTES:,} bytes."
            report = read_reports([Source(target, "The log")])
            if report.log is None and target.stat().st_size:
                return JobReport(), f"{gap} It is not the text of a log."
        return report, ""

    def _explain_failure(self, job: Job, report: JobReport, log: JobLog) -> None:
        _pin_crashes(log, report)
        has_crashed = any(result.crashed for result in report.results.values())
        if not has_crashed and (error := _step_error(job, log)):
            self._repo.store.jobs.add_step_error(replace(job, step_error=error))

    def _store(self, job: Job, report: JobReport, source: str) -> None:
        if report.incomplete:  # the passes of a run that is not whole show nothing
            report.passed.clear()
        add_excerpt(self._repo, job, report, source)
        if add_evidence(self._repo, job, report, {source: ""}, report.log):
            self._pulled.logs += 1
            self._pulled.results += report.size
        self._with_results.append(job)

    def _warn(self, problem: str, job: Job) -> None:
        if self._run.trusted:  # a stranger's run leaves no gap in the evidence
            self._pulled.warn(problem, job.url)


def _is_among(job: Job, stored: Collection[Job]) -> bool:
    """A report that may be one of several jobs' counts for each of them."""
    return any(
        (other.attempt, other.name, other.key) == (job.attempt, job.name, job.key)
        or (other.attempt == job.attempt and (job.name, *job.labels) in other.stands_for)
        for other in stored
    )


def _repeats_any(job: Job, failed: Collection[Job]) -> bool:
    return any(other.name == job.name and other.attempt < job.attempt for other in failed)


def _pin_crashes(log: JobLog, report: JobReport) -> None:
    """The test that was running when its process died has failed, unless the machine itself went away."""
    if any(step.error.startswith(_NOT_ITS_DOING) for step in log.failed_steps):
        return
    for run in log.runs:
        if run.died_in and run.died_in not in run.tests:
            crash = Result(failures=1, crashed=True, message="It was running when its process ended.")
            run.tests[run.died_in] = report.results[TestId(*run.died_in)] = crash


def _step_error(job: Job, log: JobLog) -> StepError | None:
    """Of the step that failed the job, unless tests did. Earlier ones may have been allowed to fail."""
    if not log.failed_steps or any(step.in_tests for step in log.failed_steps):
        return None
    # GitHub lists as failed only those that were not allowed to, and they come last but for tidying up.
    listed = failed_steps(job)
    failed = log.failed_steps[max(len(log.failed_steps) - len(listed), 0) if listed else 0]
    lines = failed.error.splitlines()
    masked = "\n".join(map(shape, lines))
    has_cause = not lines[-1].startswith(_NO_CAUSE) or len(lines) > 1
    digest = hashlib.sha256(masked.encode()).hexdigest()[:12] if has_cause else ""
    return StepError(listed[0].name if listed else failed.step, lines[0], digest)
