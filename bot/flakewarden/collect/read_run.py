"""Reads the finished attempts of one run: its jobs, the reports in its artifacts, and some logs."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from flakewarden.collect.attribution import attribute, by_writer, candidates
from flakewarden.collect.copies import FROM_A_CACHE, is_all_replayed, narrowed, select_own
from flakewarden.collect.provider import CiProvider
from flakewarden.collect.pulled import Pulled
from flakewarden.collect.read_logs import RunLogs
from flakewarden.collect.sample import is_urgent
from flakewarden.collect.strangers import disabled_passes
from flakewarden.context import StoredRepo
from flakewarden.db.runs import Unread
from flakewarden.github.errors import (
    BlockedError,
    GitHubError,
    GoneError,
    TooLargeError,
    UnavailableError,
)
from flakewarden.model.jobs import Artifact, Conclusion, Job, Reading
from flakewarden.model.results import Report
from flakewarden.reports import MAX_DOWNLOAD_BYTES, JobReport, Source, read_reports
from flakewarden.rules.lanes import LaneFinder

GIVE_UP_AFTER = 3  # failures in a row, after which the rest would only wait for their own timeouts
_HOW_TO_NAME = "Put ${{ job.check_run_id }}, or the job's matrix values, in the artifact's name."

LeftOut = Callable[[Mapping[Job, int]], set[Job]]  # of green jobs, each with its number of artifacts


def read_run(
    repo: StoredRepo, ci: CiProvider, run: Unread, pulled: Pulled, left_out: LeftOut = lambda costs: set()
) -> bool:
    """Whether the run is dealt with. If not, what was stored stays, and the next sync tries the rest."""
    status, is_whole = run.status, True
    try:
        if not (status.idle and status.attempt == 1):
            is_whole = _RunReader(repo, ci, run, pulled).read(left_out)
    except BlockedError:
        raise
    except GoneError:
        pulled.warn("A run was deleted before it was read, so it is a gap.", status.url)
    except GitHubError as error:
        pulled.warn(f"A run is not fully read yet. {error}", status.url)
        repo.store.runs.mark_failing(status, repo.clock())
        return False
    repo.store.runs.mark_read(status, whole=is_whole)
    pulled.runs += 1
    pulled.sampled += not is_whole
    return True


class _RunReader:
    def __init__(self, repo: StoredRepo, ci: CiProvider, run: Unread, pulled: Pulled) -> None:
        self._repo, self._status, self._read, self._pulled = repo, run.status, run.read, pulled
        self._ci = ci
        self._listed = ci.jobs(run.status.run)
        self._jobs = {job_id: job for job_id, job in self._listed.items() if job.began}
        self._accounted: set[Job] = set()  # jobs that an artifact may have come from
        self._trusted = run.status.run.trusted
        self._excerpts = repo.store.jobs.excerpts if run.status.run.is_proposal(repo.policy.jobs) else None

    def read(self, left_out: LeftOut) -> bool:
        """Whether it was read whole."""
        batches = self._batches()
        writers = {self._writer_of(artifacts): artifacts for artifacts in batches}
        green = {
            job: len(artifacts) for job, artifacts in writers.items() if job and self._can_wait(artifacts)
        }
        unsampled = left_out(green) if green else set()
        listed = [job for job in self._listed.values() if self._read < job.attempt <= self._status.finished]
        new = [job for job in listed if job.began]
        if self._trusted:
            # Noted with no report, a green job would stand between a failure and the next pass.
            unknown = {job for job in unsampled if job.conclusion is Conclusion.SUCCESS}
            self._repo.store.jobs.note(job for job in new if job not in unknown)
        if self._excerpts:
            self._excerpts.note(listed)
        failure, in_a_row = None, 0
        missing: list[Artifact] = []
        for artifacts in (batch for batch in batches if self._writer_of(batch) not in unsampled):
            if any(self._may_hold_copy(artifacts, original) for original in missing):
                break  # it would count for the wrong job
            try:
                self._read_batch(artifacts)
                in_a_row = 0
            except BlockedError:
                raise
            except GitHubError as error:
                failure, in_a_row = GitHubError(f'Artifact "{artifacts[0].name}": {error}'), in_a_row + 1
                missing += artifacts
                if in_a_row >= GIVE_UP_AFTER:
                    break
        if failure:
            raise failure
        if self._repo.policy.jobs.logs:
            self._accounted.update(
                RunLogs(self._repo, self._ci, self._status, self._jobs, self._pulled).read_red_and_rerun()
            )
        if self._trusted:
            self._pulled.silent_jobs += [job for job in new if job not in self._accounted]
        return not unsampled

    def _writer_of(self, artifacts: list[Artifact]) -> Job | None:
        return attribute(artifacts[0], candidates(artifacts[0], self._jobs))

    def _can_wait(self, artifacts: list[Artifact]) -> bool:
        possible = candidates(artifacts[0], self._jobs)
        return not any(is_urgent(job, self._jobs.values()) for job in possible)

    def _batches(self) -> list[list[Artifact]]:
        """The new artifacts, those of one job together: a test's attempts may lie in several."""
        repo, run = self._repo, self._status.run
        stored, batches = repo.store.runs.sources(run), defaultdict(list)
        for artifact in self._ci.artifacts(run):
            if not repo.policy.jobs.holds_reports(artifact.name):
                self._pulled.ignored_artifacts.add(artifact.name)
                continue
            if not self._jobs:
                raise UnavailableError("GitHub lists its artifacts, but none of its jobs.")
            possible = candidates(artifact, self._jobs)
            self._accounted.update(possible)
            if str(artifact.id) not in stored and all(
                job.attempt <= self._status.finished for job in possible
            ):
                batches[possible[0] if len(possible) == 1 else artifact].append(artifact)
        # A file counts for the first job to bring it, and later ones may upload it again.
        return sorted(batches.values(), key=self._start_of)

    def _may_hold_copy(self, artifacts: list[Artifact], original: Artifact) -> bool:
        began = self._start_of(artifacts)
        return any(job.started_at < job.ended_at <= began for job in candidates(original, self._jobs))

    def _start_of(self, artifacts: list[Artifact]) -> datetime:
        possible = candidates(artifacts[0], self._jobs)
        return min((job.started_at for job in possible), default=artifacts[0].created_at)

    def _read_batch(self, artifacts: list[Artifact]) -> None:
        with TemporaryDirectory(prefix="flakewarden-") as folder:
            files = {it: source for it in artifacts if (source := self._download(it, Path(folder)))}
            writers = candidates(artifacts[0], self._jobs)
            succeeded = bool(writers) and all(job.conclusion is Conclusion.SUCCESS for job in writers)
            report = read_reports(files.values(), succeeded=succeeded)
            if len(report.job_ids) > 1 and len(files) > 1:  # they were not of one job after all
                for artifact, source in files.items():
                    self._store({artifact: source}, read_reports([source], succeeded=succeeded))
            elif files:
                self._store(files, report)

    def _download(self, artifact: Artifact, folder: Path) -> Source | None:
        target = folder / str(artifact.id)
        problem = "It has expired. Sync more often, or keep artifacts longer."
        try:
            if not artifact.expired:
                self._ci.download(artifact, target, limit=MAX_DOWNLOAD_BYTES)
                return Source(target, artifact.name)
        except GoneError:
            pass
        except TooLargeError as error:
            problem = str(error)
        self._give_up([artifact], [f'Artifact "{artifact.name}" is a gap. {problem}'], lost=True)
        return None

    def _store(self, files: dict[Artifact, Source], report: JobReport) -> None:
        artifacts = list(files)
        first = artifacts[0]
        if not report.files:
            self._give_up(artifacts, report.warnings, lost=report.incomplete)
            return
        uploader = attribute(first, candidates(first, self._jobs, report.platforms))
        shares = by_writer(report.provenances, uploader, self._jobs)
        problems, own_reports = list(report.warnings), {}
        for job, share in shares.items():
            if job is None:
                problems.append(self._unplaced(first))
                continue
            others = self._jobs.values()
            selection = select_own(
                self._repo, share, job, source=str(first.id), began=job.started_at, others=others
            )
            self._accounted.add(job)
            if selection.files:
                own_reports[job] = narrowed(report, files.values(), selection)
                problems += self._doubts(first, job, own_reports[job])
                problems += [f'Artifact "{first.name}": {FROM_A_CACHE}'] * is_all_replayed(share, selection)

        origins = self._noted(artifacts, problems)
        for index, (job, own) in enumerate(own_reports.items(), start=1):
            # The artifacts count as read only with the last of their jobs.
            self._add(
                job, own, str(first.id), origins if index == len(own_reports) else {f"{first.id} {index}": ""}
            )
        if own_reports:
            self._pulled.reports += len(artifacts)
        if not (own_reports and self._trusted):
            self._repo.store.jobs.add_sources(self._status.run, origins)

    def _add(self, job: Job, report: Report, source: str, origins: dict[str, str]) -> None:
        if self._excerpts:  # before the artifacts count as read
            self._excerpts.add_report(job, report, source, disabled_passes(self._repo, job.run, report))
        if not self._trusted or self._repo.store.jobs.add_report(job, report, origins):
            self._pulled.results += report.size

    def _doubts(self, artifact: Artifact, job: Job, report: Report) -> list[str]:
        if job.attributed:
            return []
        reading = Reading(platforms=tuple(report.platforms), rerun_disabled=report.rerun_disabled)
        if LaneFinder(self._repo.policy).is_unclear(replace(job, reading=reading)):
            return [self._unplaced(artifact)]
        return [f'Artifact "{artifact.name}" fits several jobs, so it proves only retries. {_HOW_TO_NAME}']

    def _unplaced(self, artifact: Artifact) -> str:
        self._mark_lost(artifact)
        return f'Artifact "{artifact.name}" is no evidence: nothing shows which job wrote it. {_HOW_TO_NAME}'

    def _mark_lost(self, artifact: Artifact) -> None:
        """A job's other reports cannot vouch for it."""
        if self._excerpts:
            for job in candidates(artifact, self._jobs):
                self._excerpts.add_report(job, Report(incomplete=True), str(artifact.id))

    def _give_up(self, artifacts: list[Artifact], problems: list[str], *, lost: bool) -> None:
        if lost:
            self._mark_lost(artifacts[0])
        self._repo.store.jobs.add_sources(self._status.run, self._noted(artifacts, problems))

    def _noted(self, artifacts: list[Artifact], problems: list[str]) -> dict[str, str]:
        if not self._trusted:  # its flaws are told to its pull request, and leave no gap in the evidence
            problems = []
        for problem in problems:
            self._pulled.warn(problem, self._status.url)
        return {str(artifact.id): " ".join(problems[:3]) for artifact in artifacts}
