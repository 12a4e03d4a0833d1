"""Actions on issues, and what became of them."""

from typing import Any

from flakewarden.model.wording import counted
from flakewarden.quarantine.writer import Applied, Fate
from flakewarden.rules.verdicts import Kind

_MOST_REASONS = 3
_VERBS = {
    Kind.OPEN: ("open", "Opened"),
    Kind.REOPEN: ("reopen", "Reopened"),
    Kind.JOIN: ("add tests to", "Added tests to"),
    Kind.WIDEN: ("widen", "Widened"),
    Kind.NARROW: ("narrow", "Narrowed"),
    Kind.SKIP: ("skip", "Skipped"),
    Kind.MUTE: ("mute", "Muted"),
    Kind.LEAVE: ("let tests out of", "Let tests out of"),
    Kind.CLOSE: ("close", "Closed"),
    Kind.DUPLICATE: ("close the duplicate", "Closed the duplicate"),
    Kind.HOLD: ("hold", "Held"),
    Kind.NOTICE: ("post a notice in", "Posted a notice in"),
    Kind.REMIND: ("post a reminder in", "Posted a reminder in"),
    Kind.ANSWER: ("answer", "Answered"),
    Kind.UPDATE: ("update", "Updated"),
}
_CAUSES = {
    Fate.DROPPED: "An issue changed meanwhile, so the next sync decides again.",
    Fate.WAITING: "Requests are short, so a later sync does it.",
}


def as_text(applied: Applied) -> str:
    action, issue = applied.action, applied.action.after
    verb, done = _VERBS[action.kind]
    lead = {Fate.DONE: done, Fate.PLANNED: f"Would {verb}"}.get(applied.fate, f"Did not {verb}")
    head = f"{lead} #{applied.issue.number}" if applied.issue else f"{lead} an issue"
    if action.kind in (Kind.OPEN, Kind.REOPEN):
        head += f" ({issue.state})"
    if issue.group:
        head += f": {counted(len(issue.entries), 'test')}"
    elif issue.entries:
        head += f": {issue.entries[0].test}"
    reasons = list(dict.fromkeys(change.reason for change in action.changes))[:_MOST_REASONS]
    details = [*reasons, _CAUSES.get(applied.fate, applied.error), applied.issue.url if applied.issue else ""]
    return "\n  ".join([head, *filter(None, details)])


def as_json(applied: Applied) -> dict[str, Any]:
    action = applied.action
    return {
        "action": action.kind,
        "result": applied.fate,
        "issue": applied.issue.number if applied.issue else None,
        "url": applied.issue.url if applied.issue else None,
        "state": action.after.state,
        "tests": [{**entry.test.as_fields(), "platforms": entry.platforms} for entry in action.after.entries],
        "reasons": [change.reason for change in action.changes],
        "error": applied.error or None,
    }
