"""The stored runs that failed, each with what its jobs failed on."""

from collections import defaultdict

from flakewarden.context import StoredRepo
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Run
from flakewarden.model.pull_requests import Excerpt
from flakewarden.model.results import Result
from flakewarden.rules.evidence import Evidence


def first_attempt(repo: StoredRepo, evidence: Evidence, run: Run) -> list[Excerpt]:
    """A fork's jobs are kept only as excerpts, and trunk's only as evidence."""
    if run.is_proposal(repo.policy.jobs):
        excerpts = repo.store.excerpts.of([run], (), repo.policy.tests.matching)
    else:
        excerpts = _from_evidence(evidence, run)
    return [excerpt for excerpt in excerpts if excerpt.job.attempt == 1]


def _from_evidence(evidence: Evidence, run: Run) -> list[Excerpt]:
    timeline = evidence.timeline
    on_commit = timeline.on_commit(run.sha)
    failures: defaultdict[int, dict[TestId, Result]] = defaultdict(dict)
    for test, history in evidence.histories.items():
        for position in history.failed & on_commit:
            failures[position][test] = history.results[position]
    own = (position for position in on_commit if timeline.jobs[position].run.id == run.id)
    return [Excerpt(timeline.jobs[position], failures[position]) for position in own]
