"""Workflow runs, with their attempts, jobs and artifacts."""

from __future__ import annotations

import hashlib
import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import datetime, timedelta
from enum import Enum, auto

from .issues import IssueHolder, SandboxPullRequest
from .profile import RepositoryProfile
from .world import as_bytes


@dataclass(frozen=True)
class SandboxArtifact:
    """What a job uploads: files, which are zipped, or bytes, which are served as they are.

    `{job_id}` in the name becomes the job's id. An expired artifact is listed but cannot be downloaded.
    One from upload-artifact `v3` has no digest, and is dated at the end of its attempt.
    """

    name: str
    files: Mapping[str, str | bytes] | bytes
    _: KW_ONLY
    expired: bool = False
    v3: bool = False
    id: int | None = None

    def pack(self) -> bytes:
        if isinstance(self.files, bytes):
            return self.files
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, content in self.files.items():
                archive.writestr(path, as_bytes(content))
        return buffer.getvalue()


@dataclass(frozen=True)
class SandboxStep:
    """A job's steps share its time evenly."""

    name: str
    conclusion: str = "success"


class LostLog(Enum):
    DELETED = auto()  # 404
    EXPIRED = auto()  # 410
    NOT_IN_STORAGE = auto()  # a redirect to a 404


@dataclass(frozen=True)
class SandboxJob:
    """A job to run, in any number of runs. It lasts for its own `duration`, or else its attempt's.

    It starts `after` its attempt did, as one that needs other jobs does. Its `log` is served as it is.
    """

    name: str
    conclusion: str = "success"
    labels: Sequence[str] = ("ubuntu-latest",)
    artifacts: Sequence[SandboxArtifact] = ()
    _: KW_ONLY
    steps: Sequence[SandboxStep] = ()
    log: str | bytes | LostLog = ""
    runner: str | None = "GitHub Actions 1"
    after: timedelta = timedelta()
    duration: timedelta | None = None
    id: int | None = None


@dataclass(eq=False, kw_only=True)
class Attempt:
    number: int
    status: str
    started_at: datetime
    updated_at: datetime
    asked_by: str | None = None  # through the API


@dataclass(eq=False, kw_only=True)
class StoredJob:
    run: SandboxRun = field(repr=False)
    attempt: Attempt
    id: int
    name: str
    conclusion: str
    labels: Sequence[str]
    steps: Sequence[SandboxStep]
    log: str | bytes | LostLog = field(repr=False)
    runner: str | None
    started_at: datetime
    completed_at: datetime

    @property
    def ended(self) -> bool:
        return self.attempt.status == "completed" or self.completed_at <= self.run.repo.world.now()

    @property
    def html_url(self) -> str:
        return f"{self.run.html_url}/job/{self.id}"


@dataclass(eq=False, kw_only=True)
class StoredArtifact:
    job: StoredJob = field(repr=False)
    id: int
    name: str
    content: bytes = field(repr=False)
    digest: str | None
    expired: bool
    created_at: datetime


@dataclass(eq=False, kw_only=True)
class SandboxRun:
    """A workflow run. `jobs` and `artifacts` span its attempts; change them to change what the API says."""

    repo: IssueHolder = field(repr=False)
    head_repo: RepositoryProfile = field(repr=False)
    id: int
    number: int
    workflow: str
    event: str
    branch: str
    sha: str
    created_at: datetime
    attempts: list[Attempt] = field(default_factory=list)
    jobs: list[StoredJob] = field(default_factory=list)
    artifacts: list[StoredArtifact] = field(default_factory=list)

    @property
    def latest(self) -> Attempt:
        return self.attempts[-1]

    @property
    def updated_at(self) -> datetime:
        return self.latest.updated_at

    @property
    def html_url(self) -> str:
        return f"{self.repo.html_url}/actions/runs/{self.id}"

    @property
    def pull_requests(self) -> list[SandboxPullRequest]:
        """The open pull requests of the run's branch. GitHub names none for a fork."""
        return [
            pull
            for pull in self.repo.pulls.values()
            if pull.state == "open"
            and pull.branch == self.branch
            and pull.head_repo is self.head_repo is self.repo
        ]

    def jobs_of(self, attempt: Attempt) -> list[StoredJob]:
        return [job for job in self.jobs if job.attempt is attempt]

    def conclusion_of(self, attempt: Attempt) -> str | None:
        if attempt.status != "completed":
            return None
        conclusions = {job.conclusion for job in self.jobs_of(attempt)}
        if conclusions & {"failure", "timed_out"}:
            return "failure"
        if conclusions == {"skipped"}:
            return "skipped"
        return "cancelled" if "cancelled" in conclusions else "success"

    def queue_rerun(self, login: str) -> None:
        """The new attempt has no jobs until `rerun` gives them."""
        self.start_attempt([], at=self.repo.world.now(), duration=timedelta(), status="queued")
        self.latest.asked_by = login

    def rerun(
        self,
        jobs: Sequence[SandboxJob],
        *,
        all_jobs: bool = False,
        at: datetime | None = None,
        duration: timedelta = timedelta(),
        status: str = "completed",
    ) -> None:
        """Run `jobs` in a new attempt, or in the one that the API was asked for.

        As on GitHub, the jobs left out are copied into it under new ids, with their old times.
        With `all_jobs` nothing is copied, and the earlier attempts' artifacts vanish.
        """
        world = self.repo.world
        with world.lock:
            if all_jobs:
                self.artifacts.clear()
            is_queued = self.latest.asked_by and self.latest.status == "queued"
            asked_by = self.attempts.pop().asked_by if is_queued else None
            names = {job.name for job in jobs}
            kept = [] if all_jobs else [job for job in self.jobs_of(self.latest) if job.name not in names]
            self.start_attempt(jobs, at=at or world.now(), duration=duration, status=status)
            self.latest.asked_by = asked_by
            self.jobs += [replace(job, id=world.next_id(), attempt=self.latest) for job in kept]

    def finish(self) -> None:
        """Complete the latest attempt now, with any job that is still running."""
        with self.repo.world.lock:
            now = self.repo.world.now()
            for artifact in self.artifacts:
                if not artifact.job.ended:
                    artifact.created_at = now
            for job in self.jobs:
                if not job.ended:
                    job.started_at, job.completed_at = min(job.started_at, now), now
            self.latest.status, self.latest.updated_at = "completed", now
            self._date_v3_artifacts()

    def start_attempt(
        self, jobs: Sequence[SandboxJob], *, at: datetime, duration: timedelta, status: str
    ) -> None:
        attempt = Attempt(number=len(self.attempts) + 1, status=status, started_at=at, updated_at=at)
        self.attempts.append(attempt)
        for job in jobs:
            self._start_job(job, duration if job.duration is None else job.duration)
        if status == "completed":
            attempt.updated_at = max((job.completed_at for job in self.jobs_of(attempt)), default=at)
            self._date_v3_artifacts()

    def _date_v3_artifacts(self) -> None:
        for artifact in self.artifacts:
            if not artifact.digest and artifact.job.attempt is self.latest:
                artifact.created_at = self.updated_at

    def _start_job(self, job: SandboxJob, duration: timedelta) -> None:
        started_at = self.latest.started_at + job.after
        stored = StoredJob(
            run=self,
            attempt=self.latest,
            id=job.id or self.repo.world.next_id(),
            name=job.name,
            conclusion=job.conclusion,
            labels=job.labels,
            steps=job.steps,
            log=job.log,
            runner=job.runner,
            started_at=started_at,
            completed_at=started_at + duration,
        )
        self.jobs.append(stored)
        for artifact in job.artifacts:
            content = artifact.pack()
            self.artifacts.append(
                StoredArtifact(
                    job=stored,
                    id=artifact.id or self.repo.world.next_id(),
                    name=artifact.name.replace("{job_id}", str(stored.id)),
                    content=content,
                    digest=None if artifact.v3 else f"sha256:{hashlib.sha256(content).hexdigest()}",
                    expired=artifact.expired,
                    created_at=stored.completed_at,
                )
            )
