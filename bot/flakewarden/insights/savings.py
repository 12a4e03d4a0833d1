"""The jobs that would have stayed red without the bot."""

from datetime import datetime

from pyroaring import BitMap

from flakewarden.context import StoredRepo
from flakewarden.model.jobs import Job
from flakewarden.model.reruns import Answer
from flakewarden.model.results import Outcome
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.job_flakes import JobFlakes, recoveries


def saved_by_muting(evidence: Evidence, start: datetime) -> list[Job]:
    """Regular jobs that were not red, and in which only a mute let a test off."""
    timeline = evidence.timeline
    failures = [
        (position, history.results[position])
        for history in evidence.histories.values()
        for position in history.failed & timeline.regular
    ]
    # There a muted test that passed on another try would have done so without the bot.
    lanes_with_retries = {
        timeline.lanes[position]
        for position, result in failures
        if result.outcome is Outcome.FLAKY and not result.muted
    }
    forgiving, failing = BitMap(), BitMap()
    for position, result in failures:
        if result.fails_job:
            failing.add(position)
        elif result.muted and not (result.passes and timeline.lanes[position] in lanes_with_retries):
            forgiving.add(position)
    window = timeline.started_since(start) & timeline.usable
    jobs = (timeline.jobs[position] for position in (forgiving - failing) & window)
    return [job for job in jobs if not job.conclusion.is_red]


def saved_by_reruns(repo: StoredRepo, job_flakes: JobFlakes, start: datetime) -> list[Job]:
    """Red jobs that passed in a re-run which the bot asked for, forks' too."""
    reruns = [rerun for rerun in repo.store.reruns.since(start) if rerun.answer is not Answer.REFUSED]
    asked = {rerun.run_id for rerun in reruns}
    untrusted = [status.run for status in repo.store.runs.among(asked) if not status.run.trusted]
    excerpts = repo.store.excerpts.of(untrusted, (), repo.policy.tests.matching)
    recovered = job_flakes.recoveries | recoveries(excerpt.job for excerpt in excerpts)
    # The bot asks only for a second attempt. A later one was a person's.
    return [job for job, passed in recovered.items() if job.run.id in asked and passed.attempt == 2]
