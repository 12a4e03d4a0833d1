"""One way to run the test under study, and what came of it."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple


class TrialOutcome(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_RUN = "did not run"  # it was skipped, or its process ended first


class Experiment(NamedTuple):
    hash_seed: int
    random_seed: int | None  # None leaves `random` to chance
    before: tuple[str, ...] = ()  # the tests that run first
    files: tuple[str, ...] = ()  # to collect, in order, whether or not a test in them runs

    @property
    def alone(self) -> Experiment:
        return self._replace(before=(), files=())


class CollectedSuite(NamedTuple):
    """What the user's own command collects."""

    tests: tuple[str, ...]
    files: tuple[str, ...]


def files_of(node_ids: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(node_id.partition("::")[0] for node_id in node_ids))
