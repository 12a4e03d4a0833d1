"""The jobs that would have stayed red without the bot."""

from datetime import datetime

from pyroaring import BitMap

from flakewarden.context import StoredRepo
from flakewarden.model.jobs import Job
from flakewarden.model.reruns import Answer
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.job_flakes import JobFlakes, recoveries


def saved_by_muting(evidence: Evidence, start: datetime) -> list[Job]:
    """Regular jobs in which a muted test failed, and that were not red."""
    timeline = evidence.timeline
    window = timeline.started_since(start) & timeline.regular & timeline.usable
    forgiving, failing = BitMap(), BitMap()
    for history in evidence.histories.values():
        for position in history.failed & window:
            if history.results[position].muted:
                forgiving.add(position)
            if history.results[position].fails_job:
                failing.add(position)
    jobs = (timeline.jobs[position] for position in forgiving - failing)
    return [job for job in jobs if not job.conclusion.is_red]


def saved_by_reruns(repo: StoredRepo, job_flakes: JobFlakes, start: datetime) -> list[Job]:
    """Red jobs that passed in a re-run which the bot asked for, forks' too."""
    reruns = [rerun for rerun in repo.store.runs.reruns.since(start) if rerun.answer is not Answer.REFUSED]
    asked = {rerun.run_id for rerun in reruns}
    untrusted = [status.run for status in repo.store.runs.among(asked) if not status.run.trusted]
    excerpts = repo.store.jobs.excerpts.of(untrusted, (), repo.policy.tests.matching)
    recovered = job_flakes.recoveries | recoveries(excerpt.job for excerpt in excerpts)
    # The bot asks only for a second attempt. A later one was a person's.
    return [job for job, passed in recovered.items() if job.run.id in asked and passed.attempt == 2]
