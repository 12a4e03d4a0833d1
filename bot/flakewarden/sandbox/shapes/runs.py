"""Workflows, runs, jobs and artifacts."""

from datetime import timedelta

from ..state.checks import CheckRun
from ..state.profile import MAINTAINER
from ..state.runs import LostLog, SandboxRun, StoredArtifact, StoredJob
from .accounts import minimal_repository, user
from .pulls import minimal_pull
from .scalars import Json, id_from_name, ids, links, timestamp

RETENTION = timedelta(days=90)


def workflow(run: SandboxRun) -> Json:
    id, path = id_from_name(run.workflow), f".github/workflows/{run.workflow.lower().replace(' ', '-')}.yml"
    return {
        **ids("W", id),
        "name": run.workflow,
        "path": path,
        "state": "active",
        "url": f"{run.repo.url}/actions/workflows/{id}",
        **links(f"{run.repo.html_url}/actions/workflows/{id}", "badge html"),
        **dict.fromkeys(("created_at", "updated_at"), timestamp(run.repo.created_at)),
    }


def workflow_run(run: SandboxRun) -> Json:
    attempt = run.latest
    url, definition = f"{run.repo.url}/actions/runs/{run.id}", workflow(run)
    login = run.head_repo.owner if run.head_repo.is_fork else MAINTAINER
    title = f"Commit {run.sha[:7]}"
    return {
        **ids("WFR", run.id),
        "name": run.workflow,
        "display_title": title,
        "path": definition["path"],
        "workflow_id": definition["id"],
        "workflow_url": definition["url"],
        "event": run.event,
        "head_branch": run.branch,
        "head_sha": run.sha,
        "run_number": run.number,
        "run_attempt": attempt.number,
        "status": attempt.status,
        "conclusion": run.conclusion_of(attempt),
        "created_at": timestamp(run.created_at),
        "run_started_at": timestamp(attempt.started_at),
        "updated_at": timestamp(attempt.updated_at),
        "check_suite_id": run.id,
        "check_suite_node_id": f"CS_{run.id}",
        "url": url,
        "html_url": run.html_url,
        "previous_attempt_url": f"{url}/attempts/{attempt.number - 1}" if attempt.number > 1 else None,
        **links(url, "artifacts cancel check_suite jobs logs rerun"),
        "actor": user(run.repo.world, login),
        "triggering_actor": user(run.repo.world, attempt.asked_by or login),
        "head_commit": {
            "id": run.sha,
            "tree_id": run.sha,
            "message": title,
            "timestamp": timestamp(run.created_at),
            **{role: {"name": login, "email": f"{login}@example.com"} for role in ("author", "committer")},
        },
        "pull_requests": [minimal_pull(pull) for pull in run.pull_requests],
        "repository": minimal_repository(run.repo),
        "head_repository": minimal_repository(run.head_repo),
    }


def job(job: StoredJob) -> Json:
    run, ended = job.run, job.ended
    return {
        **ids("CR", job.id),
        "name": job.name,
        "run_id": run.id,
        "run_attempt": job.attempt.number,
        "workflow_name": run.workflow,
        "head_branch": run.branch,
        "head_sha": run.sha,
        "status": "completed" if ended else "in_progress",
        "conclusion": job.conclusion if ended else None,
        "created_at": timestamp(job.attempt.started_at),
        "started_at": timestamp(job.started_at),
        "completed_at": timestamp(job.completed_at) if ended else None,
        "labels": list(job.labels),
        "steps": [step(job, index) for index in range(len(job.steps))] if ended else [],
        "runner_name": job.runner,
        "url": f"{run.repo.url}/actions/jobs/{job.id}",
        "html_url": job.html_url,
        "run_url": f"{run.repo.url}/actions/runs/{run.id}",
        "check_run_url": f"{run.repo.url}/check-runs/{job.id}",
        **dict.fromkeys(("runner_id", "runner_group_id", "runner_group_name")),
    }


def check_as_job(check: CheckRun, run: SandboxRun) -> Json:
    bare = StoredJob(
        run=run,
        attempt=run.latest,
        id=check.id,
        name=check.name,
        conclusion="",
        labels=(),
        steps=(),
        log=LostLog.DELETED,
        runner=None,
        started_at=check.started_at,
        completed_at=check.started_at,
    )
    ended_at = check.completed_at and timestamp(check.completed_at)
    return job(bare) | {"status": check.status, "conclusion": check.conclusion, "completed_at": ended_at}


def step(job: StoredJob, index: int) -> Json:
    share = (job.completed_at - job.started_at) / len(job.steps)
    return {
        "number": index + 1,
        "name": job.steps[index].name,
        "status": "completed",
        "conclusion": job.steps[index].conclusion,
        "started_at": timestamp(job.started_at + share * index),
        "completed_at": timestamp(job.started_at + share * (index + 1)),
    }


def artifact(artifact: StoredArtifact) -> Json:
    run = artifact.job.run
    url = f"{run.repo.url}/actions/artifacts/{artifact.id}"
    return {
        **ids("A", artifact.id),
        "name": artifact.name,
        "size_in_bytes": len(artifact.content),
        "digest": artifact.digest,
        "expired": artifact.expired,
        "created_at": timestamp(artifact.created_at),
        "updated_at": timestamp(artifact.created_at),
        "expires_at": timestamp(artifact.created_at + RETENTION),
        "url": url,
        "archive_download_url": f"{url}/zip",
        "workflow_run": {
            "id": run.id,
            "repository_id": run.repo.id,
            "head_repository_id": run.head_repo.id,
            "head_branch": run.branch,
            "head_sha": run.sha,
        },
    }
