"""The one path that writes to issues. Any step may be cut short and done again."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from flakewarden import mirror
from flakewarden.errors import FlakewardenError
from flakewarden.github.errors import BlockedError, GitHubError, UnavailableError
from flakewarden.issues import links, marker, messages
from flakewarden.issues.raw import MUTED, RawIssue
from flakewarden.issues.writing import Text, owned, write_issue
from flakewarden.owners import OwnerFinder
from flakewarden.triage.identity import TestId
from flakewarden.triage.verdicts import Action, Kind
from flakewarden.workspace import Online


class Fate(StrEnum):
    DONE = "done"
    PLANNED = "planned"  # a dry run
    DROPPED = "dropped"  # an issue changed meanwhile; the next sync decides again
    FAILED = "failed"


@dataclass(frozen=True)
class Applied:
    action: Action
    fate: Fate
    issue: RawIssue | None = None
    error: str = ""


def apply(
    space: Online, actions: Sequence[Action], raws: Mapping[int, RawIssue], *, dry_run: bool = False
) -> list[Applied]:
    """The caller holds the writer's lock. One failed action does not stop the rest."""
    if dry_run:
        return [Applied(action, Fate.PLANNED, raws.get(action.after.number)) for action in actions]
    outdated = any(action.before is None for action in actions) and mirror.has_news(space, raws)
    applied, blocked, finder = [], "", OwnerFinder(space)
    # Bookkeeping goes last, so that a rate limit falls on it and not on a change of state.
    for action in sorted(actions, key=lambda action: action.kind is Kind.UPDATE):
        raw = raws.get(action.after.number)
        if blocked or (outdated and raw is None):
            applied.append(Applied(action, Fate.FAILED if blocked else Fate.DROPPED, raw, blocked))
            continue
        try:
            text = _text(space, action, raw, finder)
            applied.append(_edit(space, action, raw, text) if raw else _create(space, action, text))
        except FlakewardenError as error:
            blocked = str(error) if isinstance(error, BlockedError) else ""
            applied.append(Applied(action, Fate.FAILED, raw, str(error)))
    return applied


def _text(space: Online, action: Action, raw: RawIssue | None, finder: OwnerFinder) -> Text:
    def dashboard(test: TestId) -> str:
        return links.test_page(space.public_url, space.name, test) if space.public_url else ""

    arrivals = (
        change.test for change in action.changes if change.kind in (Kind.OPEN, Kind.REOPEN, Kind.JOIN)
    )
    owners = finder.of({test: action.clues[test] for test in arrivals if test})
    return write_issue(owned(action, owners), raw, space.policy, dashboard)


def _create(space: Online, action: Action, text: Text) -> Applied:
    tracker = space.remote.tracker
    tracker.ensure_labels(text.labels)
    mirror.claim_account(space)
    try:
        created = tracker.create(text.title, text.body, text.labels)
    except UnavailableError:
        time.sleep(max(space.remote.api.patience.pauses, default=0))
        landed = [raw for raw in tracker.newest() if raw.author == space.login and _has_marker(raw, text)]
        if not landed:
            raise
        created = landed[0]
    mirror.remember(space, created, None)
    return _done(action, created, text)


def _edit(space: Online, action: Action, raw: RawIssue, text: Text) -> Applied:
    tracker = space.remote.tracker
    tracker.ensure_labels(set(text.labels) - set(raw.labels))
    if any(change.kind is Kind.ANSWER for change in action.changes) and not raw.locked:
        # Before the marker says that it was given. Giving it again changes nothing.
        tracker.keep_comment(raw.number, messages.answer(action), tag=messages.ANSWER_TAG, author=space.login)

    space.remote.api.wait_to_write()  # not between the look and the edit, where a person's edit could land
    fresh = tracker.issue(raw.number)
    if fresh is None or not fresh.says_the_same_as(raw):
        mirror.remember(space, fresh, raw)
        return Applied(action, Fate.DROPPED, raw)
    try:
        edited = tracker.edit(raw.number, **_differences(action, raw, text))
    except UnavailableError:
        after = tracker.issue(raw.number)
        if not after or not _has_marker(after, text):
            raise
        edited = after
    mirror.remember(space, edited, raw)

    if text.comment and not raw.locked:
        try:
            tracker.comment(raw.number, text.comment)
        except GitHubError as error:
            return Applied(action, Fate.DONE, edited, f"Its comment may be missing. {error}")
    return _done(action, edited, text)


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
