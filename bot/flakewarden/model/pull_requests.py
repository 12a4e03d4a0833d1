"""A pull request, and what is kept of the jobs that ran on it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job
from flakewarden.model.results import Result
from flakewarden_shared.fixes import NO_FIXES, Fixes


@dataclass(frozen=True)
class PullRequest:
    number: int
    base: str
    fixes: Fixes = NO_FIXES


@dataclass(frozen=True)
class FixingPull:
    """An open or merged pull request that closes some issues."""

    number: int
    fixes: Fixes
    merged_at: datetime | None = None


@dataclass(frozen=True)
class Excerpt:
    """What the author of a commit may need to know of one job."""

    job: Job
    failures: Mapping[TestId, Result] = field(default_factory=dict)  # muted and retried ones too
    passed: Collection[TestId] = ()  # of the tests that were asked for
    repeats: Mapping[TestId, int] = field(default_factory=dict)  # passes, where several and no failure
