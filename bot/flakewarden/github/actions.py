"""Runs, jobs, artifacts and logs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from flakewarden.github import OVERLAP
from flakewarden.github.api import Api, PagedReply, stamp
from flakewarden.github.downloads import Downloader, too_large
from flakewarden.model.jobs import Artifact, Conclusion, Job, Run, RunStatus, Step, Trigger

_TRIGGERS = {
    "push": Trigger.PUSH,
    "pull_request": Trigger.PULL_REQUEST,
    "pull_request_target": Trigger.PULL_REQUEST_TARGET,
    "merge_group": Trigger.MERGE_QUEUE,
    "schedule": Trigger.SCHEDULE,
    "workflow_dispatch": Trigger.MANUAL,
}
_NOT_RUNNING = ("skipped", "action_required", "startup_failure", "waiting", "pending", "requested")
_NEWEST_PAGES = 3  # searched for a commit's runs that the index lacks
_DISORDER = timedelta(hours=1)  # the list of artifacts is only roughly in the order of their dates
_LIGHT = {"exclude_pull_requests": "true"}  # GitHub makes such a page of runs sooner
_UNENDING = timedelta(days=3650)


class _Id(BaseModel):
    id: int | None = None


class _Repository(_Id):
    full_name: str = ""


class WorkflowRun(BaseModel):
    id: int
    name: str | None = None
    path: str = ""
    event: str
    status: str | None = None
    conclusion: str | None = None
    head_branch: str | None = None
    head_sha: str
    run_attempt: int | None = None
    created_at: datetime
    updated_at: datetime
    run_started_at: datetime | None = None
    html_url: str = ""
    repository: _Id
    head_repository: _Repository | None = None  # null once a fork is deleted

    def status_of_run(self) -> RunStatus:
        attempt = self.run_attempt or 1
        from_fork = not self.head_repository or self.head_repository.id != self.repository.id
        # `name` follows `run-name`, and so may differ in every run. The file's path does not.
        workflow = self.path.partition("@")[0] or self.name or ""
        run = Run(
            self.id,
            workflow,
            _TRIGGERS.get(self.event, Trigger.OTHER),
            self.head_branch or "",
            self.head_sha,
            self.created_at,
            from_fork,
            workflow_name=self.name or "",
            owner=self.head_repository.full_name.partition("/")[0] if self.head_repository else "",
        )
        conclusion = Conclusion(self.conclusion or "")
        # GitHub calls a run completed while it waits for a maintainer to let it start.
        ended = self.status == "completed" and conclusion is not Conclusion.AWAITS_APPROVAL
        return RunStatus(
            run,
            attempt,
            finished=attempt if ended else attempt - 1,
            started_at=self.run_started_at or self.created_at,
            updated_at=self.updated_at,
            url=self.html_url,
            idle=self.status in _NOT_RUNNING or self.conclusion in _NOT_RUNNING,
            conclusion=conclusion,
        )


class _Runs(BaseModel):
    workflow_runs: list[WorkflowRun]


class _Step(BaseModel):
    number: int
    name: str
    conclusion: str | None = None
    started_at: datetime | None = None
    completed_at: datetime | None = None

    def step(self) -> Step:
        conclusion = Conclusion(self.conclusion or "")
        return Step(self.number, self.name, conclusion, self.started_at, self.completed_at)


class _Job(BaseModel):
    id: int
    name: str
    run_attempt: int | None = None
    conclusion: str | None = None
    started_at: datetime | None = None
    completed_at: datetime | None = None
    labels: list[str] = []
    html_url: str | None = None
    steps: list[_Step] | None = None
    runner_name: str | None = None

    @property
    def is_check_run(self) -> bool:
        """One that a job wrote with its token is listed among the jobs. A job that never began is as bare."""
        is_bare = not (self.labels or self.steps or self.runner_name)
        return is_bare and self.conclusion not in ("skipped", "cancelled")


class _Jobs(BaseModel):
    jobs: list[_Job]


class _Artifact(BaseModel):
    id: int
    name: str
    size_in_bytes: int = 0
    expired: bool = False
    created_at: datetime | None = None
    digest: str | None = None
    workflow_run: _Id | None = None


class _Artifacts(BaseModel):
    artifacts: list[_Artifact]


_RUNS, _JOBS, _ARTIFACTS = TypeAdapter(_Runs), TypeAdapter(_Jobs), TypeAdapter(_Artifacts)


def _statuses(page: PagedReply) -> list[RunStatus]:
    return [run.status_of_run() for run in page.as_(_RUNS).workflow_runs]


class Actions:
    def __init__(self, api: Api, downloader: Downloader, repository: str) -> None:
        self._api, self._downloader, self._path = api, downloader, f"/repos/{repository}/actions"
        self.budget = api.budget

    def runs(self, since: datetime, until: datetime | None = None) -> Iterator[tuple[list[RunStatus], bool]]:
        """Pages of the runs created in that span, newest first, each with whether more follow."""
        for listed, has_next in self._search(since, until) if until else self._newest(since):
            runs = [status for status in listed if status.run.created_at >= since.replace(microsecond=0)]
            more = has_next and 0 < len(runs) == len(listed)
            yield runs, more
            if not more:
                return

    def _newest(self, since: datetime) -> Iterator[tuple[list[RunStatus], bool]]:
        """A search may lack the latest runs, so it takes over only once it finds a page's last run."""
        for page in self._api.pages(f"{self._path}/runs", _LIGHT):
            yield (listed := _statuses(page)), page.has_next
            last = listed[-1].run
            search = self._search(since, last.created_at)
            found, has_next = next(search)
            if any(status.run.id == last.id for status in found):
                yield found, has_next
                yield from search
                return

    def _search(self, since: datetime, until: datetime) -> Iterator[tuple[list[RunStatus], bool]]:
        """Each page narrows the span, so neither the cap of 1,000 results nor a shifting list loses a run."""
        start = 0
        while True:
            span = {"created": f"{stamp(since)}..{stamp(until)}"}
            page = self._api.page(f"{self._path}/runs", _LIGHT | span, start=start)
            yield (listed := _statuses(page)), page.has_next
            oldest = min(status.run.created_at for status in listed)
            start, until = page.end if oldest == until else 0, oldest

    def runs_on(self, sha: str) -> list[RunStatus]:
        """As the index has them, put right by the unfiltered list, back to when the commit first ran."""
        pages = self._api.pages(f"{self._path}/runs", _LIGHT | {"head_sha": sha})
        found = {status.run.id: status for page in pages for status in _statuses(page)}
        first_ran = min((status.run.created_at for status in found.values()), default=None)
        for page in islice(self._api.pages(f"{self._path}/runs", _LIGHT), _NEWEST_PAGES):
            listed = _statuses(page)
            found |= {status.run.id: status for status in listed if status.run.sha == sha}
            if first_ran and any(status.run.created_at < first_ran - OVERLAP for status in listed):
                break
        return list(found.values())

    def jobs(self, run: Run) -> dict[int, Job]:
        """The jobs of every attempt, by id. One that ended with no start counts as skipped."""
        pages = self._api.pages(f"{self._path}/runs/{run.id}/jobs", {"filter": "all"})
        listed = {job.id: job for page in pages for job in page.as_(_JOBS).jobs}
        jobs = {}
        last_end = max(
            (job.completed_at for job in listed.values() if job.completed_at), default=run.created_at
        )
        first_attempt: dict[object, int] = {}
        namesakes: Counter[tuple[int, str]] = Counter()
        for job in sorted(listed.values(), key=lambda job: (job.run_attempt or 1, job.id)):
            attempt = job.run_attempt or 1
            # "Re-run failed jobs" copies the other jobs into the new attempt, old times and all.
            original = first_attempt.setdefault(
                (job.name, job.started_at, job.completed_at, job.conclusion), attempt
            )
            if original != attempt or job.is_check_run or not (job.started_at or job.conclusion):
                continue
            started_at = job.started_at or job.completed_at or last_end
            jobs[job.id] = Job(
                run,
                attempt,
                job.name,
                started_at,
                job.completed_at or started_at + (timedelta(0) if job.conclusion else _UNENDING),
                key=str(namesakes[attempt, job.name] or ""),
                labels=tuple(job.labels),
                url=job.html_url or "",
                conclusion=Conclusion(job.conclusion or "") if job.started_at else Conclusion.SKIPPED,
                steps=tuple(step.step() for step in job.steps or ()),
            )
            namesakes[attempt, job.name] += 1
        return jobs

    def artifacts(self, run: Run) -> list[Artifact]:
        """Oldest first. Ids do not follow time."""
        found = {
            it.id: Artifact(
                it.id, it.name, it.created_at or run.created_at, it.size_in_bytes, it.expired, it.digest
            )
            for reply in self._api.pages(f"{self._path}/runs/{run.id}/artifacts")
            for it in reply.as_(_ARTIFACTS).artifacts
        }
        return sorted(found.values(), key=lambda artifact: (artifact.created_at, artifact.id))

    def uploads(self, since: datetime, *, pages: int) -> dict[int, datetime]:
        """For each run with an artifact made after `since`, when it made its last."""
        latest: dict[int, datetime] = {}
        for _, reply in zip(range(pages), self._api.pages(f"{self._path}/artifacts"), strict=False):
            artifacts = reply.as_(_ARTIFACTS).artifacts
            for it in artifacts:
                if it.created_at and it.created_at > since and it.workflow_run and it.workflow_run.id:
                    latest[it.workflow_run.id] = max(it.created_at, latest.get(it.workflow_run.id, since))
            if any(it.created_at and it.created_at <= since for it in artifacts):
                break
        return latest

    def artifact_names(self, since: datetime, *, pages: int) -> tuple[dict[int, set[str]], datetime]:
        """By run, with the moment from which that is whole: `since`, unless the pages ran out."""
        names, reached = defaultdict(set), datetime.max.replace(tzinfo=UTC)
        for reply in islice(self._api.pages(f"{self._path}/artifacts"), pages):
            for artifact in reply.as_(_ARTIFACTS).artifacts:
                reached = artifact.created_at or reached
                if artifact.workflow_run and artifact.workflow_run.id:
                    names[artifact.workflow_run.id].add(artifact.name)
            if reached < since - _DISORDER or not reply.has_next:
                return dict(names), since
        return dict(names), max(reached, since) + _DISORDER if names else reached

    def download_log(self, job_id: int, target: Path, *, limit: int) -> None:
        self._downloader.fetch(f"{self._path}/jobs/{job_id}/logs", target, limit=limit, digest=None)

    def download(self, artifact: Artifact, target: Path, *, limit: int) -> None:
        if artifact.size > limit:
            raise too_large(limit)
        path = f"{self._path}/artifacts/{artifact.id}/zip"
        self._downloader.fetch(path, target, limit=limit, digest=artifact.digest)
