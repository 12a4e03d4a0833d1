"""The changes that move no test: answering an issue's author, and keeping its marker current."""

from dataclasses import replace
from datetime import timedelta

from flakewarden.model.guards import KnownFlakes
from flakewarden.model.identity import TestId
from flakewarden.model.issues import LONG_AGO, Issue, Progress
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.fix_hints import latest_diagnosis
from flakewarden.rules.guards import keep_guards
from flakewarden.rules.review import Review
from flakewarden.rules.verdicts import Kind

_DAY = timedelta(days=1)
_NEW_GUARD = "Its guard has changed."


def catch_up(edit: IssueEdit, review: Review) -> None:
    before, issue = edit.before, edit.issue
    if before is None or not (issue.is_open or (before.adopted and not issue.locked)):
        return
    if issue.held:
        _mend_guards(edit, review)
    elif _owes_an_answer(before, issue, review):
        edit.issue = issue.marked(answered=True)
        edit.note(Kind.ANSWER, " ".join(issue.problems) or "Its author is told what it disables.")
    elif not edit.changes and (reason := _why_update(before, issue, review)):
        edit.note(Kind.UPDATE, reason)


def _mend_guards(held: IssueEdit, review: Review) -> None:
    """All that changes on hold. Or a flake that its guard does not know would fail jobs for ever."""
    guards = _guards(held.issue)
    if held.issue.is_open:
        keep_guards(held, review)
    if _guards(held.issue) != guards:
        held.note(Kind.UPDATE, _NEW_GUARD)


def _owes_an_answer(before: Issue, issue: Issue, review: Review) -> bool:
    if issue.digest == before.marker.seen:
        return False
    is_new = issue.by_person and review.now - issue.created_at < _DAY
    was_spoilt = bool(issue.problems) and before.adopted and before.digest != before.marker.seen
    return issue.marker.answered or (issue.is_open and (is_new or was_spoilt))


def _why_update(before: Issue, issue: Issue, review: Review) -> str:
    """Empty if its marker is current enough."""
    if issue.digest != before.marker.seen:
        return "It was changed by hand." if before.adopted else "It is adopted."
    if _guards(issue) != _guards(before):
        return _NEW_GUARD
    if _has_new_diagnosis(before, review):
        return "A rerun-disabled job has found its cause."
    if review.now - before.marker.written_at < _DAY:
        return ""
    moved = (
        _has_moved(before.memory(test).progress, memory.progress, review)
        for test, memory in issue.marker.memories.items()
    )
    return "Its progress has changed." if any(moved) else ""


def _guards(issue: Issue) -> dict[TestId, KnownFlakes | None]:
    return {test: memory.known_flakes for test, memory in issue.marker.memories.items()}


def _has_new_diagnosis(issue: Issue, review: Review) -> bool:
    found = (latest_diagnosis(entry.test, review) for entry in issue.entries if issue.is_open)
    return any(issue.marker.written_at < latest.job.ended_at <= review.now for latest in found if latest)


def _has_moved(old: Progress, new: Progress, review: Review) -> bool:
    # An old `as_of` makes every sync read that far back, so it moves now and then even if no count does.
    is_stale = new.as_of - old.as_of > review.policy.disable.window
    return is_stale or replace(old, as_of=LONG_AGO) != replace(new, as_of=LONG_AGO)
