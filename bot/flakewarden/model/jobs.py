"""Runs, their jobs and their artifacts, and how far each is to be trusted."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, StrEnum, auto

from flakewarden.model.policy import JobsPolicy

OUTAGE_TESTS = 10
OUTAGE_SHARE = 0.3

_MERGE_QUEUE = "gh-readonly-queue/"
_OWN_WORKFLOWS = (".github/workflows/flakewarden.yml", ".github/workflows/flakewarden.yaml")


class Trigger(Enum):
    """What started a run."""

    PUSH = auto()
    PULL_REQUEST = auto()
    PULL_REQUEST_TARGET = auto()  # a pull request, run with its base's workflow and secrets
    MERGE_QUEUE = auto()
    SCHEDULE = auto()
    MANUAL = auto()
    OTHER = auto()  # a comment or another run, say

    @property
    def is_trusted(self) -> bool:
        """The others may check out a stranger's code in a run that is listed on our own branch."""
        return self not in (Trigger.PULL_REQUEST_TARGET, Trigger.OTHER)

    @property
    def is_pull_request(self) -> bool:
        return self in (Trigger.PULL_REQUEST, Trigger.PULL_REQUEST_TARGET)


class Conclusion(StrEnum):
    """How a job or a run ended. The values are stored."""

    NONE = ""  # it has not ended, or its reports were uploaded and no one said
    SUCCESS = "success"
    NEUTRAL = "neutral"
    SKIPPED = "skipped"
    FAILURE = "failure"
    TIMED_OUT = "timed_out"
    CANCELLED = "cancelled"
    STARTUP_FAILURE = "startup_failure"
    STALE = "stale"
    AWAITS_APPROVAL = "action_required"
    OTHER = "other"

    @classmethod
    def _missing_(cls, value: object) -> "Conclusion":
        return cls.OTHER

    @property
    def has_failed(self) -> bool:
        """By itself, unlike one that was cancelled."""
        return self in (Conclusion.FAILURE, Conclusion.TIMED_OUT)

    @property
    def is_red(self) -> bool:
        """It ended, and not well. One that we do not know is red, as it may stand for a failure."""
        return self not in (Conclusion.NONE, Conclusion.SUCCESS, Conclusion.NEUTRAL, Conclusion.SKIPPED)


class Origin(StrEnum):
    TRUNK = "trunk"
    QUEUE = "merge queue"  # trunk, for all but blips
    BRANCH = "branch"
    UNTRUSTED = "untrusted"  # a stranger may have written its reports


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    workflow: str
    trigger: Trigger
    branch: str
    sha: str
    created_at: datetime  # of the first attempt
    from_fork: bool = False
    workflow_name: str = ""  # as GitHub shows it; `workflow` is the file
    owner: str = ""  # of the repository that holds the branch

    @property
    def base(self) -> str:
        """The branch, or for a merge queue the branch that it feeds."""
        if self.branch.startswith(_MERGE_QUEUE):
            return self.branch.removeprefix(_MERGE_QUEUE).rpartition("/")[0]
        return self.branch

    @property
    def trusted(self) -> bool:
        return not self.from_fork and bool(self.branch) and self.trigger.is_trusted

    def matters(self, policy: JobsPolicy) -> bool:
        """Whether it is evidence, or a pull request's. The runs in which we sync are neither."""
        is_own = self.workflow in _OWN_WORKFLOWS and self.trigger in (Trigger.SCHEDULE, Trigger.MANUAL)
        return not is_own and (self.trusted or self.is_proposal(policy))

    def is_proposal(self, policy: JobsPolicy) -> bool:
        """Whether it tests a change that is not yet on trunk."""
        return self.trigger.is_pull_request or self.origin(policy) in (Origin.BRANCH, Origin.QUEUE)

    def origin(self, policy: JobsPolicy) -> Origin:
        if not self.trusted:
            return Origin.UNTRUSTED
        if self.trigger is Trigger.PULL_REQUEST or not policy.is_trunk(self.base):
            return Origin.BRANCH
        if self.base == self.branch:
            return Origin.TRUNK
        # Anyone who can push may name a branch like the queue's; only the queue itself has this trigger.
        return Origin.QUEUE if self.trigger is Trigger.MERGE_QUEUE else Origin.BRANCH


@dataclass(frozen=True, slots=True)
class RunStatus:
    """How far a run has come. A re-run changes this, and nothing in `Run`."""

    run: Run
    attempt: int
    finished: int  # the last attempt that has ended; 0 if none has
    started_at: datetime  # of `attempt`
    updated_at: datetime
    url: str = ""
    idle: bool = False  # it started no job, or waits for a person
    conclusion: Conclusion = Conclusion.NONE  # of `attempt`


@dataclass(frozen=True, slots=True)
class Reading:
    """What a job's reports said of the job as a whole."""

    ran: int = 0
    failed: int = 0  # tests with a failure that was not muted
    platforms: tuple[str, ...] = ()
    rerun_disabled: bool = False
    incomplete: bool = False
    tested_at: datetime | None = None  # as in `Report`
    from_log: bool = False  # it had no report

    @property
    def is_outage(self) -> bool:
        return self.failed >= OUTAGE_TESTS and self.failed >= OUTAGE_SHARE * self.ran


@dataclass(frozen=True, slots=True)
class Step:
    number: int
    name: str
    conclusion: Conclusion
    started_at: datetime | None = None
    ended_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class StepError:
    """Why a job failed outside any test, as its log tells it."""

    step: str  # as GitHub names it, or else as the log heads it
    headline: str  # with secrets cut
    shape: str  # a hash; empty if the log gives nothing to know the error by


@dataclass(frozen=True, slots=True)
class Job:
    run: Run
    attempt: int
    name: str
    started_at: datetime
    ended_at: datetime
    key: str = ""  # tells apart the jobs of one attempt that share a name
    labels: tuple[str, ...] = ()
    url: str = ""
    conclusion: Conclusion = Conclusion.NONE
    attributed: bool = True  # false: its reports may be a similar job's, so they prove only retries
    reading: Reading | None = None  # none: no report, which is a gap and never a pass
    steps: tuple[Step, ...] = field(default=(), compare=False)  # stored only if the job is red
    step_error: StepError | None = field(default=None, compare=False)
    # If it is not attributed, each job that may have written its reports: the name, then the labels.
    stands_for: tuple[tuple[str, ...], ...] = field(default=(), compare=False)

    @property
    def minutes(self) -> float:
        return (self.ended_at - self.started_at).total_seconds() / 60

    @property
    def began(self) -> bool:
        return self.conclusion is not Conclusion.SKIPPED

    @property
    def has_report(self) -> bool:
        return self.reading is not None and not self.reading.from_log

    @property
    def lacks_report(self) -> bool:
        """A cancelled job never had a result, so it lacks none."""
        return not self.reading and self.conclusion is not Conclusion.CANCELLED


def reporting_jobs(jobs: Iterable[Job]) -> set[tuple[str, str]]:
    """The (workflow, name) of those that are known to write reports."""
    return {(job.run.workflow, job.name) for job in jobs if job.has_report and job.attributed}


def find_gaps(jobs: Iterable[Job], reporting: Container[tuple[str, str]]) -> list[Job]:
    """The jobs that lack a report, though they are known to write one. A linter's job is no gap."""
    return [job for job in jobs if job.lacks_report and (job.run.workflow, job.name) in reporting]


@dataclass(frozen=True)
class Artifact:
    id: int
    name: str
    created_at: datetime
    size: int = 0
    expired: bool = False
    digest: str | None = None
