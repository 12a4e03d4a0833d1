"""Tells each pull request whose its failures are, in one comment and a check run.

Verdicts are derived from the database, and GitHub is asked only about a branch whose verdict has changed.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum
from functools import cached_property
from typing import TypeVar

from flakewarden.context import ConnectedRepo
from flakewarden.db.advice import Advice
from flakewarden.db.repositories import RepositoryRow
from flakewarden.errors import FlakewardenError
from flakewarden.github.checks import Checks
from flakewarden.github.errors import BlockedError, GitHubError, RateLimitedError
from flakewarden.github.pulls import Listed, Pulls
from flakewarden.model.pull_requests import Excerpt, PullRequest
from flakewarden.pull_requests import messages
from flakewarden.pull_requests.blame import Blame, Blamer
from flakewarden.pull_requests.tips import BranchTip, branch_tips
from flakewarden.quarantine import issue_cache
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.verdicts import Verdict

_T = TypeVar("_T")

MOST_A_SYNC = 40  # GitHub allows 500 new posts an hour, and the issues need their share
_RESERVE = 15  # requests kept for publishing the list
_GIVE_UP_AFTER = 3  # failures of one step
_NEEDS_AN_APP = (
    "No check run was written, because a personal token cannot write one. "
    "Use a GitHub App or a workflow's GITHUB_TOKEN, or set pull_requests.check = false."
)


class _Step(Enum):
    """What its failure is called, and the permission that it needs."""

    LOOK_UP = "A pull request could not be looked up.", "pull-requests: write"
    CHECK = "A check run was not written.", "checks: write"
    COMMENT = "A pull request got no comment.", "pull-requests: write"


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


def advise(repo: ConnectedRepo, evidence: Evidence, verdicts: Iterable[Verdict]) -> Advised:
    """The caller holds the writer's lock. What fails here stops nothing else, and is tried again."""
    advised, rules = Advised(), repo.policy.pull_requests
    if rules.comment or rules.check:
        try:
            _Adviser(repo, evidence, verdicts, advised).tend_all()
        except FlakewardenError as error:
            advised.errors.append(f"Pull requests were not told. {error}")
    return advised


def is_watched(tip: BranchTip, given: Advice | None, state: RepositoryRow, now: datetime) -> bool:
    """However old it is, it may have been put off, or be red until an issue explains it."""
    waits = given is not None and (not given.digest or (not given.passed and _is_open(given, state)))
    return waits or tip.is_recent(state.synced_at, now)


def _is_open(given: Advice, state: RepositoryRow) -> bool:
    return given.pull is not None and given.pull.number in state.open_numbers


class _Adviser:
    def __init__(
        self, repo: ConnectedRepo, evidence: Evidence, verdicts: Iterable[Verdict], advised: Advised
    ) -> None:
        self._repo, self._evidence, self._verdicts, self._advised = repo, evidence, verdicts, advised
        self._rules, self._log = repo.policy.pull_requests, repo.store.runs.advice
        self._state, self._since = repo.store.repository(), repo.clock() - repo.policy.reach
        self._failures: Counter[_Step] = Counter()
        self._pulls = Pulls(repo.remote.api, repo.name)
        self._checks = Checks(repo.remote.api, repo.name, repo.login)
        self._checking = self._rules.check and self._checks.allowed
        self._newest = self._state.open_numbers.max() if self._state.open_numbers else 0

    def tend_all(self) -> None:
        if self._rules.check and not self._checking:
            self._advised.errors.append(_NEEDS_AN_APP)
        given = self._log.all()
        found = branch_tips(self._repo.store.runs.listed(self._since), self._repo.policy.jobs)
        # A comment has to be remembered for as long as a push may outdate it.
        kept = {label for label, it in given.items() if _is_open(it, self._state)}
        for label in given.keys() - kept - {tip.label for tip in found}:
            self._log.forget(label)

        for tip in found:
            if is_watched(tip, given.get(tip.label), self._state, self._repo.clock()):
                # With nothing on record, the database may have been lost since a comment was written.
                self._tend(tip, given.get(tip.label) or Advice(commented=tip.has_a_past))

    def _tend(self, tip: BranchTip, old: Advice) -> None:
        excerpts, blame = self._blame(tip, old.pull)
        unchanged = self._digest(blame) == old.digest
        if unchanged and (old.pull or self._newest <= old.newest or tip.in_merge_queue):
            return
        owed = replace(old, newest=self._newest, digest="")
        troubled = old.commented or blame.failures or any(excerpt.failures for excerpt in excerpts)
        steps = [_Step.CHECK] if self._checking else []
        steps += [_Step.COMMENT] if self._rules.comment and troubled and not tip.in_merge_queue else []
        self._log.save(tip.label, owed if steps or tip.unread else self._settled(owed, blame))
        if any(map(self._works, steps)) and self._has_room():
            self._attempt(_Step.LOOK_UP, lambda: self._visit(tip, blame, owed, again=unchanged))

    def _has_room(self) -> bool:
        remaining = self._repo.remote.api.remaining
        if len(self._advised.told) == MOST_A_SYNC or (remaining is not None and remaining < _RESERVE):
            self._advised.waiting = "That keeps within GitHub's limits."
        return not self._advised.waiting

    def _works(self, step: _Step) -> bool:
        return not self._advised.waiting and self._failures[step] < _GIVE_UP_AFTER

    def _visit(self, tip: BranchTip, blame: Blame, owed: Advice, *, again: bool) -> None:
        listed = None if tip.in_merge_queue else self._find(tip, again=again)
        given = replace(owed, pull=listed.pull if listed else None)
        if given.pull != owed.pull:
            _, blame = self._blame(tip, given.pull)
        if listed or tip.in_merge_queue:
            said = self._confirmed(tip, given.pull) if blame.passed else blame
            given, done = self._tell(tip, listed, said, given)
            if not done or said.pending != blame.pending:
                return
        self._log.save(tip.label, self._settled(given, blame))

    def _confirmed(self, tip: BranchTip, pull: PullRequest | None) -> Blame:
        """Good news holds only if the commit has no run that the database lacks."""
        on_github = self._repo.remote.actions.runs_on(tip.sha)
        whole = tip.with_runs(on_github, self._repo.policy.jobs, self._since)
        return self._blame(whole, pull)[1]

    def _tell(
        self, tip: BranchTip, listed: Listed | None, blame: Blame, given: Advice
    ) -> tuple[Advice, bool]:
        """Gives what is now on record, and whether all of it is on GitHub."""
        pull = listed.pull if listed and self._rules.comment and not listed.locked else None
        given = replace(given, commented=given.commented or (pull is not None and blame.is_news))
        self._log.save(tip.label, given)  # before the writes, whose answers may be lost

        checked = self._checking and self._attempt(_Step.CHECK, lambda: self._check(blame))
        commented: bool | None = False
        if pull and given.commented:
            kept = self._attempt(_Step.COMMENT, lambda: self._comment(pull, blame))
            exists, commented = kept or (True, None)
            given = replace(given, commented=exists)
        if checked or commented:
            number, verdict = listed.pull.number if listed else None, messages.title(blame)
            self._advised.told.append(Told(number, tip.sha, verdict, bool(commented), bool(checked)))
        return given, None not in (checked, commented)

    def _settled(self, given: Advice, blame: Blame) -> Advice:
        return replace(given, digest=self._digest(blame), passed=blame.passed)

    def _blame(self, tip: BranchTip, pull: PullRequest | None) -> tuple[list[Excerpt], Blame]:
        pull = pull or PullRequest(0, base=tip.runs[-1].run.base)
        excerpts = self._repo.store.jobs.excerpts.of(
            (status.run for status in tip.runs),
            self._blamer.turned_on(pull),
            self._repo.policy.tests.matching,
        )
        return excerpts, self._blamer.blame(tip, pull, excerpts)

    def _digest(self, blame: Blame) -> str:
        said = (blame.sha, messages.summary(blame), self._rules.comment, self._checking)
        return hashlib.sha256(ascii(said).encode()).hexdigest()[:20]

    def _find(self, tip: BranchTip, *, again: bool) -> Listed | None:
        """Branches that had no pull request share one look at those opened since."""
        listed = self._lately_opened if again else self._pulls.newest(tip.label)
        return next((it for it in listed if (it.head.lower(), it.sha) == (tip.label.lower(), tip.sha)), None)

    def _check(self, blame: Blame) -> bool:
        conclusion = None if blame.pending else "success" if blame.passed else "failure"
        title, summary = messages.title(blame), messages.summary(blame)
        return self._checks.keep(blame.sha, conclusion, title=title, summary=summary)

    def _comment(self, pull: PullRequest, blame: Blame) -> tuple[bool, bool]:
        """Whether it now has one, and whether that took a write. Good news only ever replaces bad."""
        tracker = self._repo.remote.tracker
        old = tracker.find_comment(pull.number, author=self._repo.login, holding=messages.COMMENT_TAG)
        if not (old or blame.is_news):
            return False, False
        return True, tracker.comment(pull.number, messages.comment(blame), replaces=old)

    def _attempt(self, step: _Step, action: Callable[[], _T]) -> _T | None:
        """None if it failed, or has failed too often to try."""
        try:
            return action() if self._works(step) else None
        except RateLimitedError as error:
            self._advised.waiting = str(error)
        except GitHubError as error:
            failure, permission = step.value
            cure = f"Give the token the permission {permission}, or turn this off under [pull_requests]."
            blocked = isinstance(error, BlockedError)
            refused = error.status in (403, 404) and not blocked
            self._advised.errors.append(f"{failure} {cure if refused else error}")
            self._failures.update(dict.fromkeys(_Step, _GIVE_UP_AFTER) if blocked else [step])
        return None

    @cached_property
    def _lately_opened(self) -> list[Listed]:
        return self._pulls.newest()

    @cached_property
    def _blamer(self) -> Blamer:
        issues = issue_cache.cached_issues(self._repo).issues  # with what this sync has done
        return Blamer(self._evidence, self._verdicts, issues, self._repo.policy)
