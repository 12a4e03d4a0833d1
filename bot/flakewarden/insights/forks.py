"""What pull requests from forks have met. Their logs prove nothing, and are never quoted."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from flakewarden.context import StoredRepo
from flakewarden.insights.overview import Overview
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job, Run
from flakewarden.model.pull_requests import Excerpt
from flakewarden.rules.job_flakes import recoveries
from flakewarden_shared.matching import stem_of


@dataclass(frozen=True)
class ForkCost:
    jobs: int  # that failed, and passed when re-run
    minutes: float
    known: int  # those of them that failed only on flakes that our own runs have proved


def failures_in_forks(repo: StoredRepo, tests: Collection[TestId], since: datetime) -> list[Job]:
    """The untrusted jobs in which any of `tests`, which share a stem, failed. Oldest first."""
    excerpts, matching = repo.store.excerpts, repo.policy.tests.matching
    run_ids = excerpts.untrusted_runs_naming(stem_of(min(tests).name), since)
    runs = [status.run for status in repo.store.runs.among(run_ids)]
    failed = [
        excerpt.job
        for excerpt in excerpts.of(runs, (), matching)
        if any(matching.covers(test, other) for other in excerpt.failures for test in tests)
    ]
    return sorted(failed, key=lambda job: job.ended_at)


def fork_cost(repo: StoredRepo, overview: Overview, runs: Iterable[Run]) -> ForkCost:
    flaky = {verdict.test for verdict in overview.verdicts if verdict.flakes}

    def is_known(excerpt: Excerpt) -> bool:
        if failed := {test for test, result in excerpt.failures.items() if result.fails_job}:
            return failed <= flaky
        return overview.job_flakes.explaining(excerpt.job) is not None

    excerpts = repo.store.excerpts.of(runs, (), repo.policy.tests.matching)
    recovered = recoveries(excerpt.job for excerpt in excerpts)
    lost = [excerpt for excerpt in excerpts if excerpt.job in recovered]
    return ForkCost(len(lost), sum(excerpt.job.minutes for excerpt in lost), sum(map(is_known, lost)))
