"""What `decide` gives: a verdict on each test, and the actions that follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from flakewarden.model.guards import describe_guard
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue
from flakewarden.model.jobs import Job
from flakewarden.rules.breakages import Breakage
from flakewarden.rules.failure_rates import Rate
from flakewarden.rules.flakes import Flake, Proof
from flakewarden.rules.recovery import Need
from flakewarden_shared.guard import Guard


class Status(StrEnum):
    HEALTHY = "healthy"
    UNTESTED = "untested"  # no regular job ran it
    FAILING = "failing"  # it has not passed since it failed, but is not yet known to be broken
    SUSPECT = "suspect"  # it looks flaky, but too little is proved
    BROKEN = "broken"
    DUE = "due"
    WITHHELD = "withheld"  # due, but a cap, a hold or `disable.never` keeps it on
    SKIPPED = "skipped"
    MUTED = "muted"


@dataclass(frozen=True)
class Verdict:
    test: TestId
    status: Status
    reason: str
    platforms: tuple[str, ...] = ()  # where it is disabled, or would be
    flakes: tuple[Flake, ...] = ()  # those that count, oldest first
    rates: tuple[Rate, ...] = ()
    needs: tuple[Need, ...] = ()  # to recover
    notices: tuple[str, ...] = ()
    last_failure: Job | None = None
    message: str = ""  # of its last failure
    issue: int | None = None
    guard: Guard | None = None
    breakages: tuple[Breakage, ...] = ()  # where it runs, and is broken on trunk
    disabled_since: datetime | None = None
    closed_at: datetime | None = None  # of its last issue, if `rates` count from then
    owners: tuple[str, ...] = ()

    @property
    def forgiveness(self) -> str:
        """What a failure of a muted test does to its job."""
        if self.status is not Status.MUTED or not self.platforms:
            return ""
        return describe_guard(self.guard)

    @property
    def flake_message(self) -> str:
        """Its last failure may be a real bug's."""
        return (self.flakes[-1].result.message if self.flakes else "") or self.message

    @property
    def score(self) -> int:
        return len(self.flakes)

    @property
    def has_only_blips(self) -> bool:
        """And too few to tell it from a test that some commits broke, and the next ones mended."""
        is_unproved = all(flake.proof is Proof.BLIP for flake in self.flakes)
        return self.status is Status.SUSPECT and bool(self.flakes) and is_unproved

    @property
    def rank(self) -> tuple[int, int, TestId]:
        """Sorts the worst first."""
        return -self.score, -sum(rate.failed for rate in self.rates), self.test


@dataclass(frozen=True)
class Diagnosis:
    """What a rerun-disabled job found by experiment. Its words are the job's, and not ours."""

    job: Job
    explanation: str
    command: str


@dataclass(frozen=True)
class FixHints:
    failures: tuple[tuple[str, int], ...] = ()  # one example of each kind, and how many jobs had it
    first_flaky: Job | None = None
    last_clean: Job | None = None  # on the commit before
    passes_alone: bool = False
    file: str = ""
    node_id: str = ""
    latest_failure: str = ""  # in full
    runner: str = ""
    scope: str = ""  # one in which it failed: an issue need not name any
    diagnosis: Diagnosis | None = None


class Kind(StrEnum):
    OPEN = "open"
    REOPEN = "reopen"
    JOIN = "join"  # tests are added to an open group
    WIDEN = "widen"
    NARROW = "narrow"
    SKIP = "skip"
    MUTE = "mute"
    LEAVE = "leave"  # some members of a group are let back in
    CLOSE = "close"
    DUPLICATE = "duplicate"
    HOLD = "hold"
    NOTICE = "notice"
    REMIND = "remind"
    ANSWER = "answer"  # tell a person what their issue disables
    UPDATE = "update"  # only the bot's part of the body changes


@dataclass(frozen=True)
class Change:
    kind: Kind
    reason: str
    test: TestId | None = None  # none: the issue as a whole


@dataclass(frozen=True)
class Action:
    """All that is to happen to one issue."""

    before: Issue | None
    after: Issue
    changes: tuple[Change, ...]
    verdicts: Mapping[TestId, Verdict] = field(default_factory=dict)  # on its tests, once it is done
    fix_hints: Mapping[TestId, FixHints] = field(default_factory=dict)

    @property
    def kind(self) -> Kind:
        return self.changes[0].kind


@dataclass(frozen=True)
class Decision:
    actions: tuple[Action, ...]
    verdicts: tuple[Verdict, ...]  # worst first, on every test that failed in the window or is disabled
