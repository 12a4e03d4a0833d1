"""Which of a workflow's jobs are to run, given the `DISABLED workflow / job` issues on the list."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from flakewarden.errors import ConfigError
from flakewarden.model.policy import JobsPolicy
from flakewarden.pull_requests.job_names import covers_name, workflow_spellings
from flakewarden_shared.disabled_list import read_list
from flakewarden_shared.event import fixed_in_event
from flakewarden_shared.fixes import NO_FIXES


def disabled_jobs(source: str, environ: Mapping[str, str]) -> list[str]:
    """Their names, less those whose issue the pull request closes."""
    listed, event = read_list(source, (), environ), environ.get("GITHUB_EVENT_PATH")
    fixes = fixed_in_event(Path(event), listed.repository) if event else NO_FIXES
    return [job.name for job in listed.disabled_jobs if job.issue not in fixes.issues]


def plan_jobs(
    asked: Sequence[str], disabled: Sequence[str], environ: Mapping[str, str], policy: JobsPolicy
) -> dict[str, bool | list[str]]:
    """For `docs`, whether it runs. For `test=a,b`, the matrix values that do."""
    file = environ.get("GITHUB_WORKFLOW_REF", "").partition("@")[0]
    if not (workflows := workflow_spellings(environ.get("GITHUB_WORKFLOW", ""), file)):
        raise ConfigError(
            "The workflow is not known. Outside GitHub Actions, set GITHUB_WORKFLOW to its name."
        )

    def runs(job: str) -> bool:
        return not any(covers_name(listed, workflows, job, policy) for listed in disabled)

    plan: dict[str, bool | list[str]] = {}
    for text in asked:
        job, has_matrix, matrix = map(str.strip, text.partition("="))
        values = list(filter(None, map(str.strip, matrix.split(","))))
        if not job or (has_matrix and not values):
            raise ConfigError(f'"{text}" names no job to plan. Write JOB, or JOB=VALUE,VALUE for a matrix.')
        plan[job] = [value for value in values if runs(f"{job} ({value})")] if values else runs(job)
    return plan
