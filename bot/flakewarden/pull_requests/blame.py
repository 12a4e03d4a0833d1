"""Whose a commit's failures are: what the comment and the check run tell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue
from flakewarden.model.jobs import Job, RunStatus
from flakewarden.model.reruns import Rerun
from flakewarden.pull_requests.trials import Trial
from flakewarden.pull_requests.trunk import TrunkRecord
from flakewarden.rules.job_flakes import JobFlake


class Group(Enum):
    """The heading that a failure goes under."""

    NEW = auto()
    JOB_FLAKE = auto()  # not the change's fault, but its job's work is undone
    NEW_FLAKE = auto()  # a retry forgave a muted test for a failure that it had never shown
    MUTED = auto()  # it failed every attempt, and could not fail its job
    TRUNK = auto()
    FLAKY = auto()
    UNSTABLE = auto()


class Remark(Enum):
    """What else to say of a failure."""

    NO_REPORT = auto()
    CUT_REPORT = auto()
    NO_FAILED_TEST = auto()
    STOPPED = auto()
    OTHER_STEP = auto()
    SKIPPED_STEP = auto()
    SKIPPED_JOB = auto()
    NO_FAILED_JOB = auto()
    PSEUDO_TEST = auto()
    BEING_FIXED = auto()
    OTHER_PLATFORM = auto()
    OTHER_ERROR = auto()
    GUARDED = auto()
    RETRIED = auto()
    SUSPECT = auto()


@dataclass(frozen=True)
class Failure:
    group: Group
    where: Job | RunStatus
    test: TestId | None = None  # none: the job or run as a whole
    message: str = ""
    remark: Remark | None = None
    issue: Issue | None = None
    on_trunk: Job | None = None
    step: str = ""
    job_flake: JobFlake | None = None
    trunk_record: TrunkRecord | None = None

    @property
    def fails_check(self) -> bool:
        return self.group in (Group.NEW, Group.JOB_FLAKE)

    @property
    def is_news(self) -> bool:
        """A muted test that is broken on trunk is not: it would put a comment on every pull request."""
        return not (self.group is Group.MUTED and self.on_trunk)


@dataclass(frozen=True)
class Blame:
    sha: str
    pending: bool
    failures: tuple[Failure, ...]
    trials: tuple[Trial, ...]
    reruns: tuple[tuple[RunStatus, Rerun], ...] = ()  # that the bot started

    def with_reruns(self, reruns: Sequence[tuple[RunStatus, Rerun]]) -> "Blame":
        """A failure that is being re-run is blamed on no one yet. The verdict is pending, so none passes."""
        running = {status.run.id for status, _ in reruns if self.pending and status.finished == 1}
        settled = (
            failure
            for failure in self.failures
            if not (failure.fails_check and failure.where.run.id in running)
        )
        return replace(self, failures=tuple(settled), reruns=tuple(reruns))

    def under(self, group: Group) -> list[Failure]:
        return [failure for failure in self.failures if failure.group is group]

    @property
    def passed(self) -> bool:
        return not self.pending and not any(failure.fails_check for failure in self.failures)

    @property
    def is_news(self) -> bool:
        """Whether it is worth a first comment."""
        has_trial_result = any(trial.failed or not self.pending for trial in self.trials)
        return any(failure.is_news for failure in self.failures) or has_trial_result or bool(self.reruns)
