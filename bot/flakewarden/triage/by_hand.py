"""`disable` and `enable`: a person's word, under no cap and needing no evidence."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from flakewarden.errors import ConfigError
from flakewarden.triage.drafts import Draft
from flakewarden.triage.grouping import MAX_NAME_BYTES, fit
from flakewarden.triage.identity import TestId
from flakewarden.triage.ledger import Entry, Issue, State
from flakewarden.triage.platforms import EVERYWHERE, covers, where
from flakewarden.triage.policy import Policy
from flakewarden.triage.verdicts import Kind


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
    drafts = []
    for issue in issues:
        # A group's state is not one test's, so the test moves to an issue of its own.
        if issue.is_open and issue.group and issue.state is not state and (member := issue.entry(entry.test)):
            drafts.append(Draft.of(issue))
            drafts[-1].release({entry.test: f"{state.capitalize()} on its own, {by_hand}"}, now)
            entry = entry.widened(member.platforms)
    draft = _issue_for(issues, entry.test, state)
    draft.issue = draft.issue.marked(auto_skipped=False)
    listed = draft.issue.entry(entry.test) if draft.issue.is_open else None
    if listed is None:
        draft.disable(entry, state, f"Disabled on {where(entry.platforms)} {by_hand}", now)
    else:
        if not all(covers(listed.platforms, [platform]) for platform in entry.platforms):
            draft.issue = draft.issue.listing(listed.widened(entry.platforms), now)
            draft.note(Kind.WIDEN, f"Also disabled on {where(entry.platforms)} {by_hand}", entry.test)
        if draft.issue.state is not state:
            draft.move(state, now)
            draft.note(
                Kind.MUTE if state is State.MUTED else Kind.SKIP,
                f"{state.capitalize()} wherever it is disabled, {by_hand}",
            )
    if hold and not draft.issue.held:
        draft.issue = replace(draft.issue, held=True)
        draft.note(Kind.HOLD, "Put on hold by hand.")
    return [draft, *drafts]


def enable(
    issues: Sequence[Issue], test: TestId, platforms: tuple[str, ...], policy: Policy, now: datetime
) -> list[Draft]:
    names = policy.tests.matching.covers
    drafts = []
    for issue in (issue for issue in issues if issue.is_open):
        draft = Draft.of(issue)
        for entry in issue.entries:
            if names(entry.test, test) and entry.test.name != test.name:
                raise ConfigError(
                    f"Issue {issue.number} disables it as {entry.test}, with others. Enable that name."
                )
            if names(entry.test, test) or names(test, entry.test):
                _narrow(draft, entry, platforms, policy, now)
        drafts.append(draft)
    return [draft for draft in drafts if draft.changes]


def _narrow(draft: Draft, entry: Entry, platforms: tuple[str, ...], policy: Policy, now: datetime) -> None:
    everywhere = EVERYWHERE in entry.platforms
    named = [rule.name for rule in policy.platforms.rules] if everywhere else entry.platforms
    rest = tuple(platform for platform in named if not covers(platforms, [platform]))
    if not rest:
        draft.release({entry.test: "Enabled by hand."}, now)
    elif len(rest) < len(named):
        kept = tuple(word for word in entry.spelling if policy.platforms.named(word) in rest)
        draft.issue = draft.issue.listing(Entry(entry.test, rest, rest if everywhere else kept), now)
        stays = f"It stays disabled in every job that is on {' or '.join(rest)}."
        draft.note(Kind.NARROW, f"{where(platforms)} was taken off by hand. {stays}", entry.test)


def _issue_for(issues: Sequence[Issue], test: TestId, state: State) -> Draft:
    """The test's open issue, else its last closed one, else a new one."""
    listing = [issue for issue in issues if issue.entry(test)]
    if open_ones := [it for it in listing if it.is_open and (not it.group or it.state is state)]:
        return Draft.of(min(open_ones, key=lambda issue: issue.number))
    last = max(
        (it for it in listing if not it.is_open and not it.group), key=lambda it: it.changed_at, default=None
    )
    if last is None or last.locked:
        return Draft.new(follows=last.number if last else None)
    return Draft.of(last)
