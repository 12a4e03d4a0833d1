"""Tells each pull request whose its failures are, in one comment and a check run.

Verdicts are derived from the database, and GitHub is asked only about a branch whose verdict has changed.
"""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from functools import cached_property, partial

from flakewarden.context import ConnectedRepo
from flakewarden.db.advice import Advice
from flakewarden.db.repositories import RepositoryRow
from flakewarden.errors import FlakewardenError
from flakewarden.github.pulls import Listed
from flakewarden.model.pull_requests import Excerpt, PullRequest
from flakewarden.model.reruns import Answer, Rerun
from flakewarden.pull_requests import messages
from flakewarden.pull_requests.blame import Blame
from flakewarden.pull_requests.blamer import Blamer
from flakewarden.pull_requests.messenger import Advised, Delivery, Errand, Messenger, Told
from flakewarden.pull_requests.tips import BranchTip, branch_tips
from flakewarden.pull_requests.trunk import Trunk
from flakewarden.rules.knowledge import Knowledge

_NEEDS_AN_APP = (
    "No check run was written, because a personal token cannot write one. "
    "Use a GitHub App or a workflow's GITHUB_TOKEN, or set pull_requests.check = false."
)


class _Stage(Enum):
    """How far a branch has got in this sync. One step leads from each stage to a later one."""

    BLAMED = auto()  # by the database alone
    OUTDATED = auto()  # GitHub may not show that verdict
    FOUND = auto()  # it has a pull request, or is in the merge queue
    CONFIRMED = auto()  # the verdict is fit to tell
    CURRENT = auto()  # nothing is left to tell
    SETTLED = auto()  # the end: no sync asks GitHub about it until something changes
    PUT_OFF = auto()  # the other end: the next sync tries again


@dataclass
class _Branch:
    tip: BranchTip
    record: Advice
    blame: Blame
    has_failures: bool  # even muted or retried ones
    was_settled: bool = False  # on this very verdict, but with no pull request to tell
    listed: Listed | None = None
    confirmed: Blame | None = None  # `blame`, with the runs that only GitHub knows of


def advise(repo: ConnectedRepo, knowledge: Knowledge, fixing: Iterable[Listed]) -> Advised:
    """The caller holds the writer's lock. What fails here stops nothing else, and is tried again."""
    advised, rules = Advised(), repo.policy.pull_requests
    if rules.comment or rules.check:
        try:
            _Adviser(repo, knowledge, advised).tend_all(fixing)
        except FlakewardenError as error:
            advised.errors.append(f"Pull requests were not told. {error}")
    return advised


def is_watched(tip: BranchTip, record: Advice | None, state: RepositoryRow, now: datetime) -> bool:
    """However old it is, it may have been put off, or be red until an issue explains it."""
    waits = record is not None and (not record.digest or (not record.passed and _is_open(record, state)))
    return waits or tip.is_recent(state.synced_at, now)


def _is_open(record: Advice, state: RepositoryRow) -> bool:
    return record.pull is not None and record.pull.number in state.open_numbers


class _Adviser:
    def __init__(self, repo: ConnectedRepo, knowledge: Knowledge, advised: Advised) -> None:
        self._repo, self._knowledge, self._advised = repo, knowledge, advised
        self._trunk = Trunk(knowledge.evidence)
        self._rules, self._log = repo.policy.pull_requests, repo.store.advice
        self._state, self._since = repo.store.repository(), repo.clock() - repo.policy.reach
        self._messenger = Messenger(repo, advised)
        self._checking = self._rules.check and self._messenger.may_check
        self._newest = self._state.open_numbers.max() if self._state.open_numbers else 0

    def tend_all(self, fixing: Iterable[Listed]) -> None:
        """`fixing` are the pull requests that get a comment even if nothing fails."""
        known = {(listed.head.lower(), listed.sha): listed.pull for listed in fixing}
        if self._rules.check and not self._checking:
            self._advised.errors.append(_NEEDS_AN_APP)
        records = self._log.all()
        tips = branch_tips(self._repo.store.runs.listed(self._since), self._repo.policy.jobs)
        # A comment has to be remembered for as long as a push may outdate it.
        still_open = {label for label, record in records.items() if _is_open(record, self._state)}
        for label in records.keys() - still_open - {tip.label for tip in tips}:
            self._log.forget(label)

        for tip in tips:
            record = records.get(tip.label)
            if is_watched(tip, record, self._state, self._repo.clock()) or self._awaits_pull(tip, record):
                # With nothing on record, the database may have been lost since a comment was written.
                record = record or Advice(commented=tip.has_a_past)
                self._tend(tip, replace(record, pull=known.get((tip.label.lower(), tip.sha), record.pull)))

    def _awaits_pull(self, tip: BranchTip, record: Advice | None) -> bool:
        """A branch may get its pull request days after its run, and that need start no other."""
        if record is None or (record.passed and not self._checking):
            return False
        return self._may_have_new_pull(tip, record)

    def _may_have_new_pull(self, tip: BranchTip, record: Advice) -> bool:
        return not record.pull and not tip.in_merge_queue and self._newest > record.newest

    def _tend(self, tip: BranchTip, record: Advice) -> None:
        excerpts, blame = self._blame(tip, record.pull)
        has_failures = bool(blame.failures) or any(excerpt.failures for excerpt in excerpts)
        branch, stage = _Branch(tip, record, blame, has_failures), _Stage.BLAMED
        steps: dict[_Stage, Callable[[_Branch], _Stage]] = {
            _Stage.BLAMED: self._compare,
            _Stage.OUTDATED: partial(self._asking_github, self._look_up),
            _Stage.FOUND: partial(self._asking_github, self._confirm),
            _Stage.CONFIRMED: self._tell,
            _Stage.CURRENT: self._settle,
        }
        while stage not in (_Stage.SETTLED, _Stage.PUT_OFF):
            stage = steps[stage](branch)

    def _compare(self, branch: _Branch) -> _Stage:
        tip, record = branch.tip, branch.record
        branch.was_settled = self._digest(branch.blame) == record.digest
        if branch.was_settled and not self._may_have_new_pull(tip, record):
            return _Stage.SETTLED

        branch.record = replace(record, newest=self._newest, digest="")
        errands = self._errands(branch)
        if not errands and not tip.unread:
            return _Stage.CURRENT
        self._log.save(tip.label, branch.record)
        can_go_on = any(map(self._messenger.will_try, errands)) and self._messenger.has_room()
        return _Stage.OUTDATED if can_go_on else _Stage.PUT_OFF

    def _look_up(self, branch: _Branch) -> _Stage:
        tip = branch.tip
        if not tip.in_merge_queue:
            branch.listed = self._messenger.find(tip, again=branch.was_settled)
        pull = branch.listed.pull if branch.listed else None
        if pull != branch.record.pull:
            branch.record = replace(branch.record, pull=pull)
            _, branch.blame = self._blame(tip, pull)
        return _Stage.FOUND if pull or tip.in_merge_queue else _Stage.CURRENT

    def _confirm(self, branch: _Branch) -> _Stage:
        """Good news holds only if the commit has no run that the database lacks."""
        if branch.blame.passed:
            on_github = self._repo.remote.actions.runs_on(branch.tip.sha)
            whole = branch.tip.with_runs(on_github, self._repo.policy.jobs, self._since)
            _, branch.confirmed = self._blame(whole, branch.record.pull)
        return _Stage.CONFIRMED

    def _tell(self, branch: _Branch) -> _Stage:
        listed, blame = branch.listed, branch.confirmed or branch.blame
        to_comment_on = listed.pull if listed and self._rules.comment and not listed.locked else None
        if to_comment_on and blame.is_news:
            branch.record = replace(branch.record, commented=True)
        self._log.save(branch.tip.label, branch.record)  # before the writes, whose answers may be lost

        check = self._messenger.check(blame) if self._checking else Delivery.NOT_NEEDED
        comment = Delivery.NOT_NEEDED
        if to_comment_on and branch.record.commented:
            comment = self._messenger.comment(to_comment_on, blame)
            branch.record = replace(branch.record, commented=comment is not Delivery.NOT_NEEDED)
        self._note_writes(branch, blame, comment=comment, check=check)

        awaits_unseen_run = blame.pending != branch.blame.pending
        return _Stage.PUT_OFF if Delivery.FAILED in (check, comment) or awaits_unseen_run else _Stage.CURRENT

    def _settle(self, branch: _Branch) -> _Stage:
        record = replace(branch.record, digest=self._digest(branch.blame), passed=branch.blame.passed)
        self._log.save(branch.tip.label, record)
        return _Stage.SETTLED

    def _asking_github(self, step: Callable[[_Branch], _Stage], branch: _Branch) -> _Stage:
        return self._messenger.attempt(Errand.LOOK_UP, lambda: step(branch), otherwise=_Stage.PUT_OFF)

    def _errands(self, branch: _Branch) -> list[Errand]:
        """The writes that it may need."""
        errands = [Errand.CHECK] if self._checking else []
        has_something_to_say = branch.has_failures or branch.blame.is_news or branch.record.commented
        if self._rules.comment and has_something_to_say and not branch.tip.in_merge_queue:
            errands.append(Errand.COMMENT)
        return errands

    def _note_writes(self, branch: _Branch, blame: Blame, *, comment: Delivery, check: Delivery) -> None:
        commented, checked = comment is Delivery.WRITTEN, check is Delivery.WRITTEN
        if commented or checked:
            number = branch.listed.pull.number if branch.listed else None
            self._advised.told.append(Told(number, branch.tip.sha, messages.title(blame), commented, checked))

    def _blame(self, tip: BranchTip, pull: PullRequest | None) -> tuple[list[Excerpt], Blame]:
        pull = pull or PullRequest(0, base=tip.runs[-1].run.base)
        knowledge, runs = self._knowledge, [status.run for status in tip.runs]
        turned_on = [
            spelling  # a log's, and a report's
            for issue, entry in knowledge.fixed_by(pull.fixes)
            for spelling in (entry.test, knowledge.names.target(issue, entry))
        ]
        excerpts = self._repo.store.excerpts.of(runs, turned_on, knowledge.policy.tests.matching)
        reruns = [
            (status, self._reruns[status.run.id])
            for status in tip.runs
            if status.attempt > 1 and status.run.id in self._reruns
        ]
        return excerpts, Blamer(pull, excerpts, knowledge, self._trunk).blame(tip).with_reruns(reruns)

    def _digest(self, blame: Blame) -> str:
        contents = (blame.sha, messages.summary(blame), self._rules.comment, self._checking)
        return hashlib.sha256(ascii(contents).encode()).hexdigest()[:20]

    @cached_property
    def _reruns(self) -> dict[int, Rerun]:
        asked = self._repo.store.reruns.since(self._since)
        return {rerun.run_id: rerun for rerun in asked if rerun.answer is not Answer.REFUSED}
