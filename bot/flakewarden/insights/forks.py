"""What re-runs have cost pull requests from forks. Their logs prove nothing, and are never quoted."""

from collections.abc import Iterable
from dataclasses import dataclass

from flakewarden.context import StoredRepo
from flakewarden.insights.overview import Overview
from flakewarden.model.jobs import Run
from flakewarden.model.pull_requests import Excerpt
from flakewarden.rules.job_flakes import recoveries


@dataclass(frozen=True)
class ForkCost:
    jobs: int  # that failed, and passed when re-run
    minutes: float
    known: int  # those of them that failed only on flakes that our own runs have proved


def fork_cost(repo: StoredRepo, overview: Overview, runs: Iterable[Run]) -> ForkCost:
    flaky = {verdict.test for verdict in overview.verdicts if verdict.flakes}

    def is_known(excerpt: Excerpt) -> bool:
        if failed := {test for test, result in excerpt.failures.items() if result.fails_job}:
            return failed <= flaky
        return overview.job_flakes.explaining(excerpt.job) is not None

    excerpts = repo.store.jobs.excerpts.of(runs, (), repo.policy.tests.matching)
    recovered = recoveries(excerpt.job for excerpt in excerpts)
    lost = [excerpt for excerpt in excerpts if excerpt.job in recovered]
    return ForkCost(len(lost), sum(excerpt.job.minutes for excerpt in lost), sum(map(is_known, lost)))
