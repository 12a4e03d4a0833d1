"""Runs, jobs, artifacts and logs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from flakewarden.github import OVERLAP
from flakewarden.github.api import Api, PagedReply, stamp
from flakewarden.github.downloads import Downloader, too_large
from flakewarden.github.workflow_run import WorkflowRuns
from flakewarden.model.jobs import Artifact, Conclusion, Job, Run, RunStatus, Step

_NEWEST_PAGES = 3  # searched for a commit's runs that the index lacks
_DISORDER = timedelta(hours=1)  # the list of artifacts is only roughly in the order of their dates
_LIGHT = {"exclude_pull_requests": "true"}  # GitHub makes such a page of runs sooner
_UNENDING = timedelta(days=3650)


class _Id(BaseModel):
    id: int | None = None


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

    @property
    def attempt(self) -> int:
        return self.run_attempt or 1

    def job(self, run: Run, key: str, last_end: datetime) -> Job:
        """One that ended with no start counts as skipped."""
        started_at = self.started_at or self.completed_at or last_end
        return Job(
            run,
            self.attempt,
            self.name,
            started_at,
            self.completed_at or started_at + (timedelta(0) if self.conclusion else _UNENDING),
            key=key,
            labels=tuple(self.labels),
            url=self.html_url or "",
            conclusion=Conclusion(self.conclusion or "") if self.started_at else Conclusion.SKIPPED,
            steps=tuple(step.step() for step in self.steps or ()),
        )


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

    @property
    def run_id(self) -> int | None:
        return self.workflow_run.id if self.workflow_run else None

    def artifact(self, run: Run) -> Artifact:
        created_at = self.created_at or run.created_at
        return Artifact(self.id, self.name, created_at, self.size_in_bytes, self.expired, self.digest)


class _Artifacts(BaseModel):
    artifacts: list[_Artifact]


_RUNS, _JOBS, _ARTIFACTS = TypeAdapter(WorkflowRuns), TypeAdapter(_Jobs), TypeAdapter(_Artifacts)


def _statuses(page: PagedReply) -> list[RunStatus]:
    return [run.status_of_run() for run in page.as_(_RUNS).workflow_runs]


def _artifacts(page: PagedReply) -> list[_Artifact]:
    return page.as_(_ARTIFACTS).artifacts


def _without_copies(jobs: Iterable[_Job]) -> list[_Job]:
    """In order. A re-run of the failed jobs copies the others into its attempt, old times and all."""
    first_attempts: dict[object, int] = {}
    originals = []
    for job in sorted(jobs, key=lambda job: (job.attempt, job.id)):
        identity = job.name, job.started_at, job.completed_at, job.conclusion
        if first_attempts.setdefault(identity, job.attempt) == job.attempt:
            originals.append(job)
    return originals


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
        """The jobs of every attempt, by id."""
        pages = self._api.pages(f"{self._path}/runs/{run.id}/jobs", {"filter": "all"})
        listed = {job.id: job for page in pages for job in page.as_(_JOBS).jobs}.values()
        last_end = max((job.completed_at for job in listed if job.completed_at), default=run.created_at)
        jobs, namesakes = {}, Counter[tuple[int, str]]()
        for job in _without_copies(listed):
            if (job.started_at or job.conclusion) and not job.is_check_run:
                jobs[job.id] = job.job(run, str(namesakes[job.attempt, job.name] or ""), last_end)
                namesakes[job.attempt, job.name] += 1
        return jobs

    def artifacts(self, run: Run) -> list[Artifact]:
        """Oldest first. Ids do not follow time."""
        pages = self._api.pages(f"{self._path}/runs/{run.id}/artifacts")
        found = {listed.id: listed.artifact(run) for page in pages for listed in _artifacts(page)}
        return sorted(found.values(), key=lambda artifact: (artifact.created_at, artifact.id))

    def uploads(self, since: datetime, *, pages: int) -> dict[int, datetime]:
        """For each run with an artifact made after `since`, when it made its last."""
        latest: dict[int, datetime] = {}
        for page in islice(self._api.pages(f"{self._path}/artifacts"), pages):
            dated = [(listed.run_id, listed.created_at) for listed in _artifacts(page) if listed.created_at]
            for run_id, created_at in dated:
                if run_id and created_at > latest.get(run_id, since):
                    latest[run_id] = created_at
            if any(created_at <= since for _, created_at in dated):
                break
        return latest

    def artifact_names(self, since: datetime, *, pages: int) -> tuple[dict[int, set[str]], datetime]:
        """By run, with the moment from which that is whole: `since`, unless the pages ran out."""
        names, reached = defaultdict(set), datetime.max.replace(tzinfo=UTC)
        for page in islice(self._api.pages(f"{self._path}/artifacts"), pages):
            for artifact in _artifacts(page):
                reached = artifact.created_at or reached
                if artifact.run_id:
                    names[artifact.run_id].add(artifact.name)
            if reached < since - _DISORDER or not page.has_next:
                return dict(names), since
        return dict(names), max(reached, since) + _DISORDER if names else reached

    def download_log(self, job_id: int, target: Path, *, limit: int) -> None:
        self._downloader.fetch(f"{self._path}/jobs/{job_id}/logs", target, limit=limit, digest=None)

    def download(self, artifact: Artifact, target: Path, *, limit: int) -> None:
        if artifact.size > limit:
            raise too_large(limit)
        path = f"{self._path}/artifacts/{artifact.id}/zip"
        self._downloader.fetch(path, target, limit=limit, digest=artifact.digest)
