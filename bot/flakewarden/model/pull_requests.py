"""A pull request, and what is kept of the jobs that ran on it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job
from flakewarden.model.results import Result


@dataclass(frozen=True)
class PullRequest:
    number: int
    base: str
    fixes: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Excerpt:
    """What the author of a commit may need to know of one job."""

    job: Job
    failures: Mapping[TestId, Result] = field(default_factory=dict)  # muted and retried ones too
    passed: Collection[TestId] = ()  # of the tests that were asked for
