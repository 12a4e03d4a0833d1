"""What a sync did about a failed run."""

from typing import Any

from flakewarden.reruns.stage import Considered, RerunFate

_VERBS = {
    RerunFate.STARTED: "Re-ran",
    RerunFate.UNCONFIRMED: "Asked, with no answer, to re-run",
    RerunFate.PLANNED: "Would re-run",
    RerunFate.REFUSED: "Could not re-run",
    RerunFate.DECLINED: "Left",
}


def as_text(considered: Considered) -> str:
    status, run = considered.status, considered.status.run
    branch = f"{run.owner}:{run.branch}" if run.from_fork else run.branch
    subject = f"{run.workflow_name or run.workflow} on {branch} ({status.url})"
    return f"{_VERBS[considered.fate]} {subject}\n  {considered.reason}"


def as_json(considered: Considered) -> dict[str, Any]:
    run = considered.status.run
    return {
        "run_id": run.id,
        "url": considered.status.url,
        "workflow": run.workflow,
        "branch": run.branch,
        "sha": run.sha,
        "fate": considered.fate,
        "reason": considered.reason,
    }
