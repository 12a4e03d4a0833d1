"""Tells each pull request whose its failures are, in one comment and a check run.

Verdicts are derived from the database, and GitHub is asked only about a branch whose verdict has changed.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from flakewarden import mirror
from flakewarden.db.advice import Advice
from flakewarden.errors import FlakewardenError
from flakewarden.github.checks import Checks
from flakewarden.github.errors import BlockedError, GitHubError
from flakewarden.github.pulls import Listed, Pulls
from flakewarden.issues import pull_messages
from flakewarden.triage.blame import Blame, Blamer
from flakewarden.triage.evidence import Evidence
from flakewarden.triage.heads import Excerpt, Head, PullRequest, heads
from flakewarden.triage.verdicts import Verdict
from flakewarden.workspace import Online

MOST_A_SYNC = 40  # GitHub allows 500 new posts an hour, and the issues need their share
_RESERVE = 15  # requests kept for publishing the list
_GIVE_UP_AFTER = 3  # failed requests
_NEEDS_AN_APP = (
    "No check run was written, because a personal token cannot write one. "
    "Use a GitHub App or a workflow's GITHUB_TOKEN, or set pull_requests.check = false."
)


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
    warnings: list[str] = field(default_factory=list)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)


def advise(space: Online, evidence: Evidence, verdicts: Iterable[Verdict]) -> Advised:
    """The caller holds the writer's lock. What fails here is a warning, and the next sync tries again."""
    advised, rules = Advised(), space.policy.pull_requests
    if rules.comment or rules.check:
        try:
            _Adviser(space, evidence, verdicts, advised).tend_all()
        except FlakewardenError as error:
            advised.warn(f"Pull requests wait for the next sync. {error}")
    return advised


class _Adviser:
    def __init__(
        self, space: Online, evidence: Evidence, verdicts: Iterable[Verdict], advised: Advised
    ) -> None:
        self._space, self._evidence, self._verdicts, self._advised = space, evidence, verdicts, advised
        self._rules, self._log = space.policy.pull_requests, space.store.runs.advice
        self._state = space.store.repository()
        self._failures = 0
        self._pulls = Pulls(space.remote.api, space.name)
        self._checks = Checks(space.remote.api, space.name, space.login)
        self._checking = self._rules.check and self._checks.allowed
        self._newest = self._state.open_numbers.max() if self._state.open_numbers else 0

    def tend_all(self) -> None:
        space, given = self._space, self._log.all()
        found = heads(space.store.runs.listed(space.clock() - space.policy.reach), space.policy.jobs)
        # A comment has to be remembered for as long as a push may outdate it.
        kept = {head.label for head in found} | {label for label, it in given.items() if self._is_open(it)}
        for label in given.keys() - kept:
            self._log.forget(label)

        for head in found:
            if not self._is_watched(head, given.get(head.label)):
                continue
            remaining = space.remote.api.remaining
            if len(self._advised.told) == MOST_A_SYNC or (remaining is not None and remaining < _RESERVE):
                self._advised.warn(
                    "Some pull requests wait for the next sync, to keep within GitHub's limits."
                )
                return
            # With nothing on record, the database may have been lost since a comment was written.
            self._tend(head, given.get(head.label) or Advice(commented=head.failed_before))
            if self._failures >= _GIVE_UP_AFTER:
                return

    def _is_open(self, given: Advice) -> bool:
        return given.pull is not None and given.pull.number in self._state.open_numbers

    def _is_watched(self, head: Head, given: Advice | None) -> bool:
        """However old a red one is, an issue may yet explain it."""
        waits = given is not None and not given.passed and self._is_open(given)
        return waits or head.is_recent(self._state.synced_at, self._space.clock())

    def _tend(self, head: Head, old: Advice) -> None:
        excerpts, blame = self._blame(head, old.pull)
        unchanged = self._digest(blame) == old.digest
        if unchanged and (old.pull or self._newest <= old.newest or head.in_merge_queue):
            return
        if self._rules.check and not self._checking and not unchanged:
            self._advised.warn(_NEEDS_AN_APP)

        failures, new = self._failures, replace(old, newest=self._newest, digest="")
        troubled = blame.failures or any(excerpt.failures for excerpt in excerpts)
        if head.in_merge_queue:
            self._tell(head, None, blame, new)
        elif self._checking or (self._rules.comment and (troubled or old.commented)):
            with self._trying("A pull request could not be looked up.", "pull-requests: write"):
                listed = self._find(head, again=unchanged)
                new = replace(new, pull=listed.pull if listed else None)
                if new.pull != old.pull:
                    _, blame = self._blame(head, new.pull)
                if listed:
                    new = self._tell(head, listed, blame, new)
        if self._failures == failures:
            self._log.save(head.label, replace(new, digest=self._digest(blame), passed=blame.passed))

    def _tell(self, head: Head, listed: Listed | None, blame: Blame, given: Advice) -> Advice:
        verdict, checked, commented = pull_messages.title(blame), False, False
        may_comment = listed is not None and self._rules.comment and not listed.locked
        given = replace(given, commented=given.commented or (may_comment and blame.is_news), passed=False)
        self._log.save(head.label, given)  # before the writes, whose answers may be lost

        if self._checking:
            with self._trying("A check run was not written.", "checks: write"):
                conclusion = None if blame.pending else "success" if blame.passed else "failure"
                self._checks.keep(head.sha, conclusion, title=verdict, summary=pull_messages.summary(blame))
                checked = True
        if listed and may_comment and given.commented:
            with self._trying("A pull request got no comment.", "pull-requests: write"):
                commented = self._comment(listed.pull, blame)
                given = replace(given, commented=commented)
        if checked or commented:
            number = listed.pull.number if listed else None
            self._advised.told.append(Told(number, head.sha, verdict, commented, checked))
        return given

    def _blame(self, head: Head, pull: PullRequest | None) -> tuple[list[Excerpt], Blame]:
        pull = pull or PullRequest(0, base=head.runs[-1].run.base)
        excerpts = self._space.store.jobs.excerpts.of(
            (status.run for status in head.runs),
            self._blamer.turned_on(pull),
            self._space.policy.tests.matching,
        )
        return excerpts, self._blamer.blame(head, pull, excerpts)

    def _digest(self, blame: Blame) -> str:
        said = (blame.sha, pull_messages.summary(blame), self._rules.comment, self._checking)
        return hashlib.sha256(ascii(said).encode()).hexdigest()[:20]

    def _find(self, head: Head, *, again: bool) -> Listed | None:
        """Branches that had no pull request share one look at those opened since."""
        listed = self._lately_opened if again else self._pulls.newest(head.label)
        return next(
            (it for it in listed if (it.head.lower(), it.sha) == (head.label.lower(), head.sha)), None
        )

    def _comment(self, pull: PullRequest, blame: Blame) -> bool:
        """Whether it now has one. Good news only ever replaces bad."""
        tracker, tag, login = self._space.remote.tracker, pull_messages.COMMENT_TAG, self._space.login
        if not blame.is_news and not any(
            it.author == login and tag in it.body for it in tracker.comments(pull.number)
        ):
            return False
        tracker.keep_comment(pull.number, pull_messages.comment(blame), tag=tag, author=login)
        return True

    @contextmanager
    def _trying(self, failure: str, permission: str) -> Iterator[None]:
        try:
            yield
        except BlockedError:
            raise
        except GitHubError as error:
            cure = f"Give the token the permission {permission}, or turn this off under [pull_requests]."
            self._advised.warn(f"{failure} {cure if error.status in (403, 404) else error}")
            self._failures += 1

    @cached_property
    def _lately_opened(self) -> list[Listed]:
        return self._pulls.newest()

    @cached_property
    def _blamer(self) -> Blamer:
        issues = mirror.stored_ledger(self._space).issues  # with what this sync has done
        return Blamer(self._evidence, self._verdicts, issues, self._space.policy)
