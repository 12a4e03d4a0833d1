"""Reads the finished attempts of one run: its jobs, the reports in its artifacts, and some logs."""

from collections.abc import Callable, Mapping

from flakewarden.collect.provider import CiProvider
from flakewarden.collect.pulled import RUN_DELETED, Pulled
from flakewarden.collect.read_artifacts import RunArtifacts
from flakewarden.collect.read_logs import RunLogs
from flakewarden.collect.sample import is_urgent
from flakewarden.collect.storing import note_jobs
from flakewarden.context import StoredRepo
from flakewarden.db.backlog import Unread
from flakewarden.github.errors import BlockedError, GitHubError, GoneError
from flakewarden.model.jobs import Conclusion, Job

LeftOut = Callable[[Mapping[Job, int]], set[Job]]  # of green jobs, each with its number of artifacts


def read_run(
    repo: StoredRepo, ci: CiProvider, run: Unread, pulled: Pulled, left_out: LeftOut = lambda costs: set()
) -> bool:
    """Whether the run is dealt with. If not, what was stored stays, and the next sync tries the rest."""
    status, is_whole = run.status, True
    try:
        is_whole = _read(repo, ci, run, pulled, left_out)
    except BlockedError:
        raise
    except GoneError:
        pulled.warn(RUN_DELETED, status.url)
    except GitHubError as error:
        pulled.warn(f"A run is not fully read yet. {error}", status.url)
        repo.store.backlog.mark_failing(status, repo.clock())
        return False
    repo.store.backlog.mark_read(status, whole=is_whole)
    pulled.runs += 1
    pulled.sampled += not is_whole
    return True


def _read(repo: StoredRepo, ci: CiProvider, run: Unread, pulled: Pulled, left_out: LeftOut) -> bool:
    """Whether it was read whole."""
    status = run.status
    listed = ci.jobs(status.run)
    jobs = {job_id: job for job_id, job in listed.items() if job.began}
    artifacts = RunArtifacts(repo, ci, status, jobs, pulled)
    batches = artifacts.unread()

    can_wait = {
        batch.writer: len(batch.artifacts)
        for batch in batches
        if batch.writer and not any(is_urgent(job, jobs.values()) for job in batch.candidates)
    }
    unsampled = left_out(can_wait) if can_wait else set()
    new = [job for job in listed.values() if run.read < job.attempt <= status.finished]
    note_jobs(
        repo, status.run, new, unread={job for job in unsampled if job.conclusion is Conclusion.SUCCESS}
    )

    artifacts.read([batch for batch in batches if batch.writer not in unsampled])
    heard_from = artifacts.possible_writers
    if repo.policy.jobs.logs:
        heard_from |= set(RunLogs(repo, ci, status, jobs, pulled).read_red_and_rerun())
    if status.run.trusted:
        pulled.silent_jobs += [job for job in new if job.began and job not in heard_from]
    return not unsampled
