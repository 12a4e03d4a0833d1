"""`disable` and `enable`: a person's word, under no cap and needing no evidence."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from flakewarden.errors import ConfigError
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue, State
from flakewarden.model.platforms import EVERYWHERE, covers, where
from flakewarden.model.policy import Policy
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.grouping import MAX_NAME_BYTES, fit
from flakewarden.rules.verdicts import Kind


def disable(
    issues: Sequence[Issue],
    entry: Entry,
    state: State,
    now: datetime,
    *,
    reason: str = "",
    hold: bool = False,
) -> list[IssueEdit]:
    if not fit([entry.test]):
        raise ConfigError(
            f"That name passes {MAX_NAME_BYTES:,} bytes, too long for an issue. Rename the test."
        )
    entry = replace(entry, test=_as_listed(entry.test, issues))
    by_hand = f"by hand: {reason}" if reason else "by hand."
    edits = []
    for issue in issues:
        # A group's state is not one test's, so the test moves to an issue of its own.
        if issue.is_open and issue.group and issue.state is not state and (member := issue.entry(entry.test)):
            edits.append(IssueEdit.of(issue))
            edits[-1].release({entry.test: f"{state.capitalize()} on its own, {by_hand}"}, now)
            entry = entry.widened(member.platforms)
    edit = _issue_for(issues, entry.test, state)
    edit.issue = edit.issue.marked(auto_skipped=False)
    listed = edit.issue.entry(entry.test) if edit.issue.is_open else None
    if listed is None:
        edit.disable(entry, state, f"Disabled on {where(entry.platforms)} {by_hand}", now)
    else:
        if not all(covers(listed.platforms, [platform]) for platform in entry.platforms):
            edit.issue = edit.issue.listing(listed.widened(entry.platforms), now)
            edit.note(Kind.WIDEN, f"Also disabled on {where(entry.platforms)} {by_hand}", entry.test)
        if edit.issue.state is not state:
            edit.move(state, now)
            edit.note(
                Kind.MUTE if state is State.MUTED else Kind.SKIP,
                f"{state.capitalize()} wherever it is disabled, {by_hand}",
            )
    if state is State.MUTED:
        _drop_guard(edit, entry.test, by_hand)
    if hold and not edit.issue.held:
        edit.issue = replace(edit.issue, held=True)
        edit.note(Kind.HOLD, "Put on hold by hand.")
    return [edit, *edits]


def _drop_guard(edit: IssueEdit, test: TestId, by_hand: str) -> None:
    memory = edit.issue.memory(test)
    if memory.is_guardable:
        edit.issue = edit.issue.remembering(test, memory.without_guard())
        edit.note(Kind.MUTE, f"Every failure is now forgiven. Its guard was dropped {by_hand}", test)


def enable(
    issues: Sequence[Issue], test: TestId, platforms: tuple[str, ...], policy: Policy, now: datetime
) -> list[IssueEdit]:
    includes = policy.tests.matching.covers
    edits = []
    for issue in (issue for issue in issues if issue.is_open):
        edit = IssueEdit.of(issue)
        for entry in issue.entries:
            target = issue.target(entry.test)
            has_others = target.name != test.name or (test.scope and not target.scope)
            if includes(target, test) and has_others:
                raise ConfigError(
                    f"Issue {issue.number} disables it as {entry.test}, with others. Enable that name."
                )
            if includes(target, test) or includes(test, target):
                _narrow(edit, entry, platforms, policy, now)
        edits.append(edit)
    return [edit for edit in edits if edit.changes]


def _narrow(edit: IssueEdit, entry: Entry, platforms: tuple[str, ...], policy: Policy, now: datetime) -> None:
    everywhere = EVERYWHERE in entry.platforms
    named = [rule.name for rule in policy.platforms.rules] if everywhere else entry.platforms
    rest = tuple(platform for platform in named if not covers(platforms, [platform]))
    if not rest:
        edit.release({entry.test: "Enabled by hand."}, now)
    elif len(rest) < len(named):
        kept = tuple(word for word in entry.spelling if policy.platforms.named(word) in rest)
        edit.issue = edit.issue.listing(Entry(entry.test, rest, rest if everywhere else kept), now)
        stays = f"It stays disabled in every job that is on {' or '.join(rest)}."
        edit.note(Kind.NARROW, f"{where(platforms)} was taken off by hand. {stays}", entry.test)


def _as_listed(test: TestId, issues: Sequence[Issue]) -> TestId:
    """An issue from before the test had a namesake shows no scope."""
    names = (entry.test for issue in issues for entry in issue.entries if issue.target(entry.test) == test)
    return next(names, test)


def _issue_for(issues: Sequence[Issue], test: TestId, state: State) -> IssueEdit:
    """The test's open issue, else its last closed one, else a new one."""
    listing = [issue for issue in issues if issue.entry(test)]
    if usable := [issue for issue in listing if issue.is_open and (not issue.group or issue.state is state)]:
        return IssueEdit.of(min(usable, key=lambda issue: issue.number))
    closed = [issue for issue in listing if not issue.is_open and not issue.group]
    last = max(closed, key=lambda issue: issue.changed_at, default=None)
    if last is None or last.locked:
        return IssueEdit.new(follows=last.number if last else None)
    return IssueEdit.of(last)
