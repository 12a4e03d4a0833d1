"""The requests that tell pull requests, within GitHub's limits. One that keeps failing is given up."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import TypeVar

from flakewarden.context import ConnectedRepo
from flakewarden.github.checks import Checks
from flakewarden.github.errors import BlockedError, GitHubError, RateLimitedError
from flakewarden.github.pulls import Listed, Pulls
from flakewarden.model.pull_requests import PullRequest
from flakewarden.pull_requests import messages
from flakewarden.pull_requests.blame import Blame
from flakewarden.pull_requests.tips import BranchTip

_T = TypeVar("_T")

MOST_A_SYNC = 40  # GitHub allows 500 new posts an hour, and the issues need their share
_GIVE_UP_AFTER = 3  # failures of one kind of request


class Errand(Enum):
    """What its failure is called, and the permission that it needs."""

    LOOK_UP = "A pull request could not be looked up.", "pull-requests: write"
    CHECK = "A check run was not written.", "checks: write"
    COMMENT = "A pull request got no comment.", "pull-requests: write"


class Delivery(Enum):
    """What became of a comment or a check run."""

    NOT_NEEDED = auto()  # there is none
    UNCHANGED = auto()
    WRITTEN = auto()
    FAILED = auto()  # though GitHub may have taken it


@dataclass(frozen=True)
class Told:
    pull_request: int | None  # none: a commit in the merge queue
    sha: str
    verdict: str
    comment: bool
    check: bool


@dataclass
class Advised:
    told: list[Told] = field(default_factory=list)
    waiting: str = ""  # why some pull requests are left to the next sync
    errors: list[str] = field(default_factory=list)


class Messenger:
    """For one sync. It notes in `advised` what went wrong, and why it stopped."""

    def __init__(self, repo: ConnectedRepo, advised: Advised) -> None:
        self._repo, self._advised = repo, advised
        self._failures: Counter[Errand] = Counter()
        self._pulls = Pulls(repo.remote.api, repo.name)
        self._checks = Checks(repo.remote.api, repo.name, repo.login)

    @property
    def may_check(self) -> bool:
        return self._checks.allowed

    def has_room(self) -> bool:
        if len(self._advised.told) == MOST_A_SYNC:
            self._advised.waiting = "That keeps within GitHub's limits."
        return not self._advised.waiting

    def will_try(self, errand: Errand) -> bool:
        return not self._advised.waiting and self._failures[errand] < _GIVE_UP_AFTER

    def attempt(self, errand: Errand, action: Callable[[], _T], *, otherwise: _T) -> _T:
        """Gives `otherwise` if it fails, or has failed too often to try."""
        try:
            if self.will_try(errand):
                return action()
        except RateLimitedError as error:
            self._advised.waiting = str(error)
        except GitHubError as error:
            self._note_failure(errand, error)
        return otherwise

    def find(self, tip: BranchTip, *, again: bool) -> Listed | None:
        """Branches that had no pull request share one look at those opened since."""
        candidates = self._lately_opened if again else self._pulls.newest(tip.label)
        wanted = tip.label.lower(), tip.sha
        return next((listed for listed in candidates if (listed.head.lower(), listed.sha) == wanted), None)

    def check(self, blame: Blame) -> Delivery:
        return self.attempt(Errand.CHECK, lambda: self._check(blame), otherwise=Delivery.FAILED)

    def comment(self, pull: PullRequest, blame: Blame) -> Delivery:
        return self.attempt(Errand.COMMENT, lambda: self._comment(pull, blame), otherwise=Delivery.FAILED)

    def _check(self, blame: Blame) -> Delivery:
        conclusion = None if blame.pending else "success" if blame.passed else "failure"
        title, summary = messages.title(blame), messages.summary(blame)
        wrote = self._checks.keep(blame.sha, conclusion, title=title, summary=summary)
        return Delivery.WRITTEN if wrote else Delivery.UNCHANGED

    def _comment(self, pull: PullRequest, blame: Blame) -> Delivery:
        """Good news only ever replaces bad."""
        tracker = self._repo.remote.tracker
        old = tracker.find_comment(pull.number, author=self._repo.login, holding=messages.COMMENT_TAG)
        if not (old or blame.is_news):
            return Delivery.NOT_NEEDED
        wrote = tracker.comment(pull.number, messages.comment(blame), replaces=old)
        return Delivery.WRITTEN if wrote else Delivery.UNCHANGED

    def _note_failure(self, errand: Errand, error: GitHubError) -> None:
        failure, permission = errand.value
        cure = f"Give the token the permission {permission}, or turn this off under [pull_requests]."
        blocked = isinstance(error, BlockedError)
        refused = error.status in (403, 404) and not blocked
        self._advised.errors.append(f"{failure} {cure if refused else error}")
        self._failures.update(dict.fromkeys(Errand, _GIVE_UP_AFTER) if blocked else [errand])

    @cached_property
    def _lately_opened(self) -> list[Listed]:
        return self._pulls.newest()
