"""The rules' one entry: from what ran and what is disabled, to what should change."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Issue, State
from flakewarden.model.policy import Policy
from flakewarden.model.wording import counted
from flakewarden.rules import upkeep
from flakewarden.rules.catch_up import catch_up
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.fix_hints import find_fix_hints
from flakewarden.rules.fixing import keep_rates, keep_the_unfixed
from flakewarden.rules.guards import keep_guards, needs_guard
from flakewarden.rules.opening import open_due
from flakewarden.rules.review import Review
from flakewarden.rules.verdicts import Action, Decision, Verdict


def decide(evidence: Evidence, issues: Iterable[Issue], policy: Policy, now: datetime) -> Decision:
    edits = [IssueEdit.of(issue) for issue in sorted(issues, key=lambda issue: issue.number)]
    for edit in edits:
        keep_the_unfixed(edit, now)
    review = _review(evidence, edits, policy, now)
    verdicts = [verdict for edit in edits for verdict in _verdicts(edit.issue, review).values()]

    upkeep.drop_duplicates(_tended(edits), now)
    upkeep.widen([edit for edit in edits if edit.issue.is_open], review)
    for edit in _tended(edits):
        edits += upkeep.skip_if_crashing(edit, review)
        keep_guards(edit, review)
        upkeep.recover(edit, review)
        upkeep.remind(edit, review)

    were_disabled = {verdict.test for verdict in verdicts}
    verdicts += [verdict for verdict in open_due(edits, review) if verdict.test not in were_disabled]
    for edit in _tended(edits):
        keep_rates(edit, review)
    for edit in edits:
        catch_up(edit, review)

    if evidence.passed_over:
        verdicts = [replace(verdict, notices=(*verdict.notices, _gaps(evidence))) for verdict in verdicts]
    return Decision(_actions(edits, review), tuple(sorted(verdicts, key=lambda verdict: verdict.rank)))


def settle(edits: list[IssueEdit], evidence: Evidence, policy: Policy, now: datetime) -> tuple[Action, ...]:
    """The actions for changes made by hand."""
    return _actions(edits, _review(evidence, edits, policy, now))


def counts_from(issues: Iterable[Issue], policy: Policy, now: datetime) -> datetime:
    """When the oldest job that `decide` may need ended."""
    starts = [now - policy.disable.window]
    for edit in _tended(map(IssueEdit.of, issues)):
        for entry in edit.issue.entries:
            memory = edit.issue.memory(entry.test)
            starts.append(memory.progress.as_of)
            if memory.first_flake and needs_guard(memory, policy) and not memory.known_flakes:
                starts.append(memory.first_flake)
    return min(starts)


def bearing_on(tests: Iterable[TestId], issues: Sequence[Issue], policy: Policy) -> list[Issue]:
    """The issues that name `tests` or once did, those that name their fellows in a group, and so on."""

    def spellings(tests: Iterable[TestId]) -> set[str]:
        return {name for test in tests for name in policy.tests.matching.spellings(test.name)}

    names, named = spellings(tests), [spellings(issue.named) for issue in issues]
    while more := {name for own in named if own & names for name in own} - names:
        names |= more
    return [issue for issue, own in zip(issues, named, strict=True) if own & names]


def _tended(edits: Iterable[IssueEdit]) -> list[IssueEdit]:
    return [edit for edit in edits if edit.is_tended]


def _review(evidence: Evidence, edits: list[IssueEdit], policy: Policy, now: datetime) -> Review:
    names = [*evidence.histories, *evidence.wholly_failed]
    listed = [*map(policy.tests.listed_as, names), *evidence.wholly_failed]
    return Review(evidence, listed, policy, now, issues=[edit.issue for edit in edits])


def _verdicts(issue: Issue, review: Review) -> dict[TestId, Verdict]:
    return {entry.test: review.of_disabled(issue, entry.test) for entry in issue.entries if issue.is_open}


def _gaps(evidence: Evidence) -> str:
    return (
        f"Requests were short, so green jobs of {counted(len(evidence.passed_over), 'run')} are unread. "
        "Those gaps are no passes and end no streak, but they may hide a failure that was muted or retried."
    )


def _actions(edits: list[IssueEdit], review: Review) -> tuple[Action, ...]:
    return tuple(_action(edit, review) for edit in edits if edit.changes)


def _action(edit: IssueEdit, review: Review) -> Action:
    issue, verdicts = edit.issue, _verdicts(edit.issue, review)
    after = issue.marked(
        written_at=review.now,
        seen=issue.digest,
        open_since=(issue.marker.open_since or review.now) if issue.is_open else None,
        auto_skipped=issue.marker.auto_skipped and issue.state is State.SKIPPED,
        reminded=issue.marker.reminded and issue.is_open,
    )
    fix_hints = {test: find_fix_hints(test, review) for test in verdicts}
    return Action(edit.before, after, tuple(edit.changes), verdicts, fix_hints)
