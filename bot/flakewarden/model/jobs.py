"""Runs, their jobs and their artifacts, and how far each is to be trusted."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from flakewarden.model.policy import JobsPolicy

OUTAGE_TESTS = 10
OUTAGE_SHARE = 0.3

_MERGE_QUEUE = "gh-readonly-queue/"
_TRUSTED_EVENTS = ("push", "schedule", "workflow_dispatch", "merge_group", "pull_request")
_PULL_EVENTS = ("pull_request", "pull_request_target")

AWAITS_APPROVAL = "action_required"


class Origin(StrEnum):
    TRUNK = "trunk"
    QUEUE = "merge queue"  # trunk, for all but blips
    BRANCH = "branch"
    UNTRUSTED = "untrusted"  # a stranger may have written its reports


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    workflow: str
    event: str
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
        return not self.from_fork and bool(self.branch) and self.event in _TRUSTED_EVENTS

    def is_proposal(self, policy: JobsPolicy) -> bool:
        """Whether it tests a change that is not yet on trunk."""
        return self.event in _PULL_EVENTS or self.origin(policy) in (Origin.BRANCH, Origin.QUEUE)

    def origin(self, policy: JobsPolicy) -> Origin:
        if not self.trusted:
            return Origin.UNTRUSTED
        if self.event == "pull_request" or not policy.is_trunk(self.base):
            return Origin.BRANCH
        if self.base == self.branch:
            return Origin.TRUNK
        # Anyone who can push may name a branch like the queue's; only GitHub sends this event.
        return Origin.QUEUE if self.event == "merge_group" else Origin.BRANCH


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
    conclusion: str = ""  # of `attempt`


@dataclass(frozen=True, slots=True)
class Reading:
    """What a job's reports said of the job as a whole."""

    ran: int = 0
    failed: int = 0  # tests with a failure that was not muted
    platforms: tuple[str, ...] = ()
    rerun_disabled: bool = False
    incomplete: bool = False

    @property
    def is_outage(self) -> bool:
        return self.failed >= OUTAGE_TESTS and self.failed >= OUTAGE_SHARE * self.ran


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
    conclusion: str = ""
    attributed: bool = (
        True  # false: the reports came from this job or one like it, so they prove only retries
    )
    reading: Reading | None = None  # none: no report, which is a gap and never a pass


@dataclass(frozen=True)
class Artifact:
    id: int
    name: str
    created_at: datetime
    size: int = 0
    expired: bool = False
    digest: str | None = None
