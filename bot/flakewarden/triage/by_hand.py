"""`disable` and `enable`: a person's word, under no cap and needing no evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from flakewarden.errors import ConfigError
from flakewarden.triage.drafts import Draft
from flakewarden.triage.grouping import MAX_NAME_BYTES, fit
from flakewarden.triage.identity import TestId
from flakewarden.triage.ledger import Entry, Issue, State
from flakewarden.triage.platforms import EVERYWHERE, covers
from flakewarden.triage.policy import Policy
from flakewarden.triage.verdicts import Kind
from flakewarden.triage.wording import where


def disable(
    issues: Sequence[Issue],
    entry: Entry,
    state: State,
    now: datetime,
    *,
    reason: str = "",
    hold: bool = False,
) -> list[Draft]:
    if not fit([entry.test]):
        raise ConfigError(
            f"That name passes {MAX_NAME_BYTES:,} bytes, too long for an issue. Rename the test."
        )
    by_hand = f"by hand: {reason}" if reason else "by hand."
    draft = _issue_for(issues, entry.test, state)
    listed = draft.issue.entry(entry.test) if draft.issue.is_open else None
    if listed is None:
        draft.disable(entry, state, f"Disabled on {where(entry.platforms)} {by_hand}", now)
    else:
        if not all(covers(listed.platforms, [platform]) for platform in entry.platforms):
            draft.issue = draft.issue.listing(listed.widened(entry.platforms), now)
            draft.note(Kind.WIDEN, f"Also disabled on {where(entry.platforms)} {by_hand}", entry.test)
        if draft.issue.state is not state:
            draft.move(state, now)
            draft.note(Kind.MUTE if state is State.MUTED else Kind.SKIP, f"{state.capitalize()} {by_hand}")
    if hold and not draft.issue.held:
        draft.issue = replace(draft.issue, held=True)
        draft.note(Kind.HOLD, "Put on hold by hand.")
    return [draft]


def enable(
    issues: Sequence[Issue], test: TestId, platforms: tuple[str, ...], policy: Policy, now: datetime
) -> list[Draft]:
    drafts = []
    for issue, listed in _entries_for(issues, test, policy):
        everywhere = EVERYWHERE in listed.platforms
        named = [rule.name for rule in policy.platforms.rules] if everywhere else listed.platforms
        rest = tuple(platform for platform in named if not covers(platforms, [platform]))
        draft = Draft.of(issue)
        if not rest:
            draft.release({listed.test: "Enabled by hand."}, now)
        elif len(rest) < len(named):
            kept = tuple(word for word in listed.spelling if policy.platforms.named(word) in rest)
            draft.issue = draft.issue.listing(Entry(listed.test, rest, rest if everywhere else kept), now)
            draft.note(Kind.NARROW, f"Enabled on {where(platforms)} by hand.", listed.test)
        drafts.append(draft)
    return drafts


def _entries_for(issues: Sequence[Issue], test: TestId, policy: Policy) -> Iterator[tuple[Issue, Entry]]:
    for issue in (issue for issue in issues if issue.is_open):
        covering = [entry for entry in issue.entries if policy.tests.matching.covers(entry.test, test)]
        if wider := next((entry for entry in covering if entry.test.name != test.name), None):
            raise ConfigError(
                f"Issue {issue.number} disables it as {wider.test}, with others. Enable that name."
            )
        if covering:
            yield issue, issue.entry(test) or covering[0]


def _issue_for(issues: Sequence[Issue], test: TestId, state: State) -> Draft:
    """The test's open issue, else its last closed one, else a new one. A group's state is not one test's."""
    listing = [issue for issue in issues if issue.entry(test)]
    if open_ones := [it for it in listing if it.is_open and (not it.group or it.state is state)]:
        return Draft.of(min(open_ones, key=lambda issue: issue.number))
    if group := next((issue for issue in listing if issue.is_open and issue.state is State.SKIPPED), None):
        raise ConfigError(f"Issue {group.number} skips {test} with a group. Enable it first, then mute it.")
    last = max(
        (it for it in listing if not it.is_open and not it.group), key=lambda it: it.changed_at, default=None
    )
    if last is None or last.locked:
        return Draft.new(follows=last.number if last else None)
    return Draft.of(last)
