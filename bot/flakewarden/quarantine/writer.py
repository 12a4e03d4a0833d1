"""The one path that writes to issues. Any step may be cut short and done again."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import StrEnum

from flakewarden.context import ConnectedRepo
from flakewarden.db.database import StorageError
from flakewarden.errors import FlakewardenError
from flakewarden.github.budget import Priority
from flakewarden.github.errors import BlockedError, GitHubError, UnavailableError
from flakewarden.github.tracker import may_be
from flakewarden.issues import links, marker, messages, names
from flakewarden.issues.reading import former_title
from flakewarden.issues.writing import Text, owned, write_issue
from flakewarden.model.identity import TestId
from flakewarden.model.raw_issue import MUTED, RawIssue
from flakewarden.quarantine import issue_cache
from flakewarden.quarantine.owners import OwnerFinder
from flakewarden.rules.verdicts import Action, Kind

_RESEND_FOR = timedelta(days=1)
_REQUESTS_AN_ACTION = 6  # at most, as a rule
_ARRIVALS = (Kind.OPEN, Kind.REOPEN, Kind.JOIN)
_CAN_WAIT = {
    Kind.ANSWER: Priority.COMMENTS,
    Kind.NOTICE: Priority.COMMENTS,
    Kind.REMIND: Priority.COMMENTS,
    Kind.UPDATE: Priority.HOUSEKEEPING,
}


class Fate(StrEnum):
    DONE = "done"
    PLANNED = "planned"  # a dry run
    DROPPED = "dropped"  # an issue changed meanwhile; the next sync decides again
    WAITING = "waiting"  # it changes no test's state, and no request can be spared
    FAILED = "failed"


@dataclass(frozen=True)
class Applied:
    action: Action
    fate: Fate
    issue: RawIssue | None = None
    error: str = ""


def apply(
    repo: ConnectedRepo, actions: Sequence[Action], raws: Mapping[int, RawIssue], *, dry_run: bool = False
) -> list[Applied]:
    """The caller holds the writer's lock. One failed action does not stop the rest."""
    if dry_run:
        return [Applied(action, Fate.PLANNED, raws.get(action.after.number)) for action in actions]
    _resend_comments(repo)
    writer = _Writer(repo, raws, creates=any(action.before is None for action in actions))
    return [writer.apply(action) for action in sorted(actions, key=_priority)]


class _Writer:
    def __init__(self, repo: ConnectedRepo, raws: Mapping[int, RawIssue], *, creates: bool) -> None:
        self._repo, self._raws, self._owners = repo, raws, OwnerFinder(repo)
        self._ignored = issue_cache.cached_issues(repo).ignored if creates else []
        self._may_create = creates and not issue_cache.has_news(repo, raws)
        self._blocked: BlockedError | None = None  # so no later write can succeed

    def apply(self, action: Action) -> Applied:
        raw, priority = self._raws.get(action.after.number), _priority(action)
        if priority > Priority.ISSUES and self._repo.remote.api.budget.spare(priority) < _REQUESTS_AN_ACTION:
            return Applied(action, Fate.WAITING, raw)
        if self._blocked:
            return Applied(action, Fate.FAILED, raw, str(self._blocked))
        applied = None
        try:
            if not raw:
                return self._open(action)
            text = self._text(action, raw)
            applied = _edit(self._repo, action, raw, text)
            if applied.fate is Fate.DONE and text.comment and not raw.locked:
                self._repo.remote.tracker.comment(raw.number, text.comment)
                self._repo.store.issues.set_unsent_comment(raw.number, None)
            return applied
        except StorageError:
            raise  # the writer's lock may have gone with the connection
        except FlakewardenError as error:
            self._blocked = error if isinstance(error, BlockedError) else None
            if applied:
                return replace(applied, error="GitHub did not confirm its comment. A later sync sends it.")
            return Applied(action, Fate.FAILED, raw, str(error))

    def _open(self, action: Action) -> Applied:
        if not self._may_create:
            return Applied(action, Fate.DROPPED)
        _check_for_rivals(action, self._ignored)
        return _create(self._repo, action, self._text(action, None))

    def _text(self, action: Action, raw: RawIssue | None) -> Text:
        arrivals = {change.test for change in action.changes if change.kind in _ARRIVALS}
        looked_up = dict(action.after.marker.test_owners)
        to_look_up = {
            test: hints
            for test, hints in action.fix_hints.items()
            if test in arrivals or str(test) not in looked_up
        }
        return write_issue(owned(action, self._owners.of(to_look_up)), raw, self._repo.policy, self._page_of)

    def _page_of(self, test: TestId) -> str:
        repo = self._repo
        return links.test_page(repo.public_url, repo.name, test) if repo.public_url else ""


def _priority(action: Action) -> Priority:
    return min(_CAN_WAIT.get(change.kind, Priority.ISSUES) for change in action.changes)


def _resend_comments(repo: ConnectedRepo) -> None:
    """Those whose edit landed, and is still the issue's last change. One may have landed too, unanswered."""
    tracker, unsent = repo.remote.tracker, repo.store.issues.unsent_comments()
    issues = {issue.number: issue for issue in issue_cache.cached_issues(repo).issues} if unsent else {}
    for number, body in unsent.items():
        issue = issues.get(number)
        if issue and issue.digest == issue.marker.seen and (tag := messages.change_tag(issue)) in body:
            try:
                barred = issue.locked or issue.held
                if not barred and not tracker.find_comment(number, author=repo.login, holding=tag):
                    tracker.comment(number, body)
            except BlockedError:
                return
            except GitHubError:
                if repo.clock() - issue.marker.written_at < _RESEND_FOR:
                    continue
        repo.store.issues.set_unsent_comment(number, None)


def _create(repo: ConnectedRepo, action: Action, text: Text) -> Applied:
    tracker = repo.remote.tracker
    tracker.ensure_labels(text.labels)
    issue_cache.claim_account(repo, repo.login)
    try:
        created = tracker.create(text.title, text.body, text.labels)
    except UnavailableError:
        time.sleep(max(repo.remote.api.patience.pauses, default=0))
        landed = [
            raw for raw in tracker.newest() if may_be(repo.login, raw.author) and _has_marker(raw, text)
        ]
        if not landed:
            raise
        created = landed[0]
    issue_cache.claim_account(repo, created.author)
    issue_cache.remember(repo, created, None)
    return _done(action, created, text)


def _check_for_rivals(action: Action, ignored: Sequence[RawIssue]) -> None:
    """flakewarden under another account may have the issue already. That is not obeyed, nor is it doubled."""
    titles = {f"DISABLED {names.shown(entry.test)}" for entry in action.after.entries}
    for raw in ignored:
        if raw.author.endswith("[bot]") and former_title(raw) in titles:
            raise FlakewardenError(
                f"{raw.author} has issue {raw.number} open for it. If that is flakewarden too, "
                f'add "{raw.author}" to issues.trusted_authors.'
            )


def _edit(repo: ConnectedRepo, action: Action, raw: RawIssue, text: Text) -> Applied:
    tracker = repo.remote.tracker
    tracker.ensure_labels(set(text.labels) - set(raw.labels))
    if any(change.kind is Kind.ANSWER for change in action.changes) and not raw.locked:
        if _has_changed(repo, raw):
            return Applied(action, Fate.DROPPED, raw)
        # Before the marker says that it was given. Giving it again changes nothing.
        old = tracker.find_comment(raw.number, author=repo.login, holding=messages.ANSWER_TAG)
        tracker.comment(raw.number, messages.answer(action), replaces=old)
    if text.comment:  # first, as the process may stop between the edit and the comment
        repo.store.issues.set_unsent_comment(raw.number, text.comment)
    if _has_changed(repo, raw):  # last: GitHub has no conditional edit, so nothing may wait after this look
        return Applied(action, Fate.DROPPED, raw)
    try:
        edited = tracker.edit(raw.number, **_differences(action, raw, text))
    except UnavailableError:
        after = tracker.issue(raw.number)
        if not after or not _has_marker(after, text):
            raise
        edited = after
    issue_cache.remember(repo, edited, raw)
    return _done(action, edited, text)


def _has_changed(repo: ConnectedRepo, raw: RawIssue) -> bool:
    repo.remote.api.wait_to_write()  # now, and not between the look and the write
    fresh = repo.remote.tracker.issue(raw.number)
    if changed := not raw.says_the_same_as(fresh):
        issue_cache.remember(repo, fresh, raw)
    return changed


def _differences(action: Action, raw: RawIssue, text: Text) -> dict[str, str | list[str]]:
    fields: dict[str, str | list[str]] = {"body": text.body}
    if set(text.labels) != set(raw.labels):
        fields["labels"] = list(text.labels)
    if action.after.is_open and not raw.is_open:
        fields["state"] = "open"
    elif raw.is_open and not action.after.is_open:
        duplicate = any(change.kind is Kind.DUPLICATE for change in action.changes)
        fields |= {"state": "closed", "state_reason": "not_planned" if duplicate else "completed"}
    return fields


def _has_marker(raw: RawIssue, text: Text) -> bool:
    """A marker holds the time of its writing, so no other write has the same one."""
    return marker.PATTERN.findall(raw.body)[-1:] == marker.PATTERN.findall(text.body)[-1:]


def _done(action: Action, raw: RawIssue, text: Text) -> Applied:
    if MUTED in text.labels and not raw.has_label(MUTED):
        cause = f"GitHub dropped the label {MUTED}, so the issue skips. Give the token write access."
        return Applied(action, Fate.FAILED, raw, cause)
    return Applied(action, Fate.DONE, raw)
