"""Reads the reports in one run's artifacts, and gives each to the job that wrote it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from flakewarden.collect.attribution import attribute, by_writer, candidates
from flakewarden.collect.copies import FROM_A_CACHE, is_all_replayed, narrowed, select_own
from flakewarden.collect.provider import GIVE_UP_AFTER, CiProvider
from flakewarden.collect.pulled import Pulled
from flakewarden.collect.storing import add_evidence, add_excerpt
from flakewarden.context import StoredRepo
from flakewarden.github.errors import BlockedError, GitHubError, GoneError, TooLargeError, UnavailableError
from flakewarden.model.jobs import Artifact, Conclusion, Job, Reading, RunStatus
from flakewarden.model.results import Report
from flakewarden.reports import MAX_DOWNLOAD_BYTES, JobReport, Source, read_reports
from flakewarden.rules.lanes import LaneFinder

_HOW_TO_NAME = "Put ${{ job.check_run_id }}, or the job's matrix values, in the artifact's name."


@dataclass(frozen=True)
class ArtifactBatch:
    """The artifacts of one job, as a test's attempts may lie in several. Or one whose job is unclear."""

    artifacts: list[Artifact]
    candidates: list[Job]

    @property
    def writer(self) -> Job | None:
        return attribute(self.artifacts[0], self.candidates)

    @property
    def began(self) -> datetime:
        return min((job.started_at for job in self.candidates), default=self.artifacts[0].created_at)

    def may_copy(self, other: "ArtifactBatch") -> bool:
        return any(job.started_at < job.ended_at <= self.began for job in other.candidates)


class RunArtifacts:
    def __init__(
        self, repo: StoredRepo, ci: CiProvider, status: RunStatus, jobs: Mapping[int, Job], pulled: Pulled
    ) -> None:
        self._repo, self._ci, self._status, self._jobs, self._pulled = repo, ci, status, jobs, pulled
        self.possible_writers: set[Job] = set()  # of any artifact that was listed

    def unread(self) -> list[ArtifactBatch]:
        """In order, as a file counts for the first job to bring it, and later ones may upload it again."""
        done = self._repo.store.sources.of(self._status.run)
        batches: dict[Job | Artifact, ArtifactBatch] = {}
        for artifact in self._ci.artifacts(self._status.run):
            if not self._repo.policy.jobs.holds_reports(artifact.name):
                self._pulled.ignored_artifacts.add(artifact.name)
                continue
            if not self._jobs:
                raise UnavailableError("GitHub lists its artifacts, but none of its jobs.")
            possible = candidates(artifact, self._jobs)
            self.possible_writers.update(possible)
            has_ended = all(job.attempt <= self._status.finished for job in possible)
            if has_ended and str(artifact.id) not in done:
                key = possible[0] if len(possible) == 1 else artifact
                batches.setdefault(key, ArtifactBatch([], possible)).artifacts.append(artifact)
        return sorted(batches.values(), key=lambda batch: batch.began)

    def read(self, batches: Sequence[ArtifactBatch]) -> None:
        """One that fails does not stop the rest. Its error is raised at the end."""
        failure, in_a_row = None, 0
        missing: list[ArtifactBatch] = []
        for batch in batches:
            # Without the original, a copy would count for the wrong job.
            if in_a_row >= GIVE_UP_AFTER or any(map(batch.may_copy, missing)):
                break
            try:
                self._read_batch(batch)
                in_a_row = 0
            except BlockedError:
                raise
            except GitHubError as error:
                failure = GitHubError(f'Artifact "{batch.artifacts[0].name}": {error}')
                in_a_row += 1
                missing.append(batch)
        if failure:
            raise failure

    def _read_batch(self, batch: ArtifactBatch) -> None:
        succeeded = {job.conclusion for job in batch.candidates} == {Conclusion.SUCCESS}
        with TemporaryDirectory(prefix="flakewarden-") as folder:
            downloads = {artifact: self._download(artifact, Path(folder)) for artifact in batch.artifacts}
            files = {artifact: source for artifact, source in downloads.items() if source}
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
        self._mark_lost(artifact)
        gap = f'Artifact "{artifact.name}" is a gap. {problem}'
        self._repo.store.sources.add(self._status.run, self._warn([artifact], [gap]))
        return None

    def _store(self, files: dict[Artifact, Source], report: JobReport) -> None:
        artifacts = list(files)
        first = artifacts[0]
        if not report.files:
            if report.incomplete:
                self._mark_lost(first)
            self._repo.store.sources.add(self._status.run, self._warn(artifacts, report.warnings))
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
            self.possible_writers.add(job)
            if selection.files:
                own_reports[job] = narrowed(report, files.values(), selection)
                problems += self._doubts(first, job, own_reports[job])
                if is_all_replayed(share, selection):
                    problems.append(f'Artifact "{first.name}": {FROM_A_CACHE}')

        sources = self._warn(artifacts, problems)
        if not own_reports:
            self._repo.store.sources.add(self._status.run, sources)
            return
        for number, (job, own) in enumerate(own_reports.items(), start=1):
            # The artifacts count as read only with the last of their jobs.
            is_last = number == len(own_reports)
            add_excerpt(self._repo, job, own, str(first.id))
            if add_evidence(self._repo, job, own, sources if is_last else {f"{first.id} {number}": ""}):
                self._pulled.results += own.size
        self._pulled.reports += len(artifacts)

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
        for job in candidates(artifact, self._jobs):
            add_excerpt(self._repo, job, Report(incomplete=True), str(artifact.id))

    def _warn(self, artifacts: list[Artifact], problems: list[str]) -> dict[str, str]:
        """Gives the artifacts as sources, with those problems."""
        if not self._status.run.trusted:  # its pull request is told, and the evidence has no gap
            problems = []
        for problem in problems:
            self._pulled.warn(problem, self._status.url)
        return {str(artifact.id): " ".join(problems[:3]) for artifact in artifacts}
