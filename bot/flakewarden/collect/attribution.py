"""Which job wrote an artifact. GitHub's API does not say."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import timedelta

from flakewarden.model.jobs import Artifact, Conclusion, Job
from flakewarden.model.platforms import Platforms
from flakewarden.model.policy import Policy
from flakewarden.model.results import Report

# The artifact service and the job's clock are different machines.
_SKEW = timedelta(seconds=10)
_SYSTEMS = Platforms(())
_ID = re.compile(r"(?<!\d)(?<!\d\.)\d{1,19}(?!\.?\d)")
_WORD = re.compile(r"[a-z]+|\d+(?:\.\d+)*")


def candidates(
    artifact: Artifact, jobs: Mapping[int, Job], policy: Policy, report: Report | None = None
) -> list[Job]:
    """The jobs that may have written `artifact`. Its `report`, once it is read, knows best."""
    report = report or Report()
    for ids in (report.job_ids, {int(number) for number in _ID.findall(artifact.name)}):
        if named := [jobs[job_id] for job_id in sorted(ids) if job_id in jobs]:
            return named
    running = _running(artifact, jobs.values(), timedelta(0)) or _running(artifact, jobs.values(), _SKEW)
    running = [job for job in running if not _on_another_system(job, report)] or running
    wanted = _words(artifact.name, policy)
    shared = [len(wanted & _words(job.name, policy)) for job in running]
    return [job for job, count in zip(running, shared, strict=True) if count == max(shared)]


def attribute(artifact: Artifact, possible: list[Job], policy: Policy, report: Report) -> Job | None:
    """The one job, or a stand-in for several that agree in platform and mode."""
    if len(possible) == 1:
        return possible[0]
    kinds = {
        (
            policy.platforms.of_job(job.name, job.labels, report.platforms),
            report.rerun_disabled or policy.jobs.is_rerun_disabled(job.name),
        )
        for job in possible
    }
    if len(kinds) != 1:
        return None
    first = min(possible, key=lambda job: (job.attempt, job.name))
    return replace(first, key=f"artifact {artifact.id}", attributed=False, conclusion=Conclusion.NONE)


def _running(artifact: Artifact, jobs: Collection[Job], slack: timedelta) -> list[Job]:
    return [job for job in jobs if job.started_at - slack <= artifact.created_at <= job.ended_at + slack]


def _on_another_system(job: Job, report: Report) -> bool:
    said, own = set(_SYSTEMS.in_order(report.platforms)), _SYSTEMS.of_job(job.name, job.labels)
    return bool(said and own) and said.isdisjoint(own)


def _words(name: str, policy: Policy) -> set[str]:
    # With its platforms, `junit-linux` shares a word with `test (ubuntu-latest)`.
    return {*_WORD.findall(name.lower()), *policy.platforms.of_job(name)}
