"""The rules' one entry: from what ran and what is disabled, to what should change."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from flakewarden.model.guards import KnownFlakes
from flakewarden.model.identity import TestId
from flakewarden.model.issues import LONG_AGO, Issue, Memory, State
from flakewarden.model.policy import Policy
from flakewarden.model.wording import counted
from flakewarden.rules import upkeep
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.fix_hints import find_fix_hints, latest_diagnosis
from flakewarden.rules.fixing import keep_the_unfixed
from flakewarden.rules.guards import keep_guards, needs_guard
from flakewarden.rules.opening import open_due
from flakewarden.rules.rates import keep_rates
from flakewarden.rules.review import Review
from flakewarden.rules.verdicts import Action, Decision, Kind, Verdict

_DAY = timedelta(days=1)


def decide(evidence: Evidence, issues: Iterable[Issue], policy: Policy, now: datetime) -> Decision:
    edits = [IssueEdit.of(issue) for issue in sorted(issues, key=lambda issue: issue.number)]
    for edit in edits:
        keep_the_unfixed(edit, now)
    review = _review(evidence, edits, policy, now)
    verdicts = [verdict for edit in edits for verdict in _verdicts(edit.issue, review).values()]

    def tended() -> list[IssueEdit]:
        return [edit for edit in edits if edit.issue.is_open and not edit.issue.held]

    upkeep.drop_duplicates(tended(), now)
    held = [edit for edit in edits if edit.issue.is_open and edit.issue.held]
    upkeep.widen(tended(), held, review)
    for edit in tended():
        edits += upkeep.skip_if_crashing(edit, review)
        keep_guards(edit, review)
        upkeep.recover(edit, review)
        upkeep.remind(edit, review)
    already_decided = {verdict.test for verdict in verdicts}
    verdicts += [verdict for verdict in open_due(edits, review) if verdict.test not in already_decided]
    for edit in tended():
        keep_rates(edit, review)

    free = [edit for edit in edits if not edit.issue.held]
    for edit in free:
        _catch_up(edit, review)
    for edit in held:
        keep_guards(edit, review)
        if edit.before and _guards(edit.issue) != _guards(IssueEdit.of(edit.before).issue):
            edit.note(Kind.UPDATE, "Its guard has changed.")
    if evidence.passed_over:
        verdicts = [replace(it, notices=(*it.notices, _gaps(evidence))) for it in verdicts]
    return Decision(_actions(edits, review), tuple(sorted(verdicts, key=lambda verdict: verdict.rank)))


def settle(edits: list[IssueEdit], evidence: Evidence, policy: Policy, now: datetime) -> tuple[Action, ...]:
    """The actions for changes made by hand."""
    return _actions(edits, _review(evidence, edits, policy, now))


def counts_from(issues: Iterable[Issue], policy: Policy, now: datetime) -> datetime:
    """When the oldest job that `decide` may need ended."""
    memories = [
        m for issue in issues if not issue.held for m in IssueEdit.of(issue).issue.marker.memories.values()
    ]
    disabled = [memory for memory in memories if memory.state is not State.CLOSED]
    starts = [now - policy.disable.window, *(memory.progress.as_of for memory in disabled)]
    for memory in disabled:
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


def _review(evidence: Evidence, edits: list[IssueEdit], policy: Policy, now: datetime) -> Review:
    names = [*evidence.histories, *evidence.wholly_failed]
    listed = [*map(policy.tests.listed_as, names), *evidence.wholly_failed]
    return Review(evidence, listed, policy, now, issues=[edit.issue for edit in edits])


def _verdicts(issue: Issue, review: Review) -> dict[TestId, Verdict]:
    tests = [entry.test for entry in issue.entries] if issue.is_open else []
    return {test: review.of_disabled(issue, test, review.recovery(issue, test)) for test in tests}


def _gaps(evidence: Evidence) -> str:
    return (
        f"Requests were short, so green jobs of {counted(len(evidence.passed_over), 'run')} are unread. "
        "Those gaps are no passes and end no streak, but they may hide a failure that was muted or retried."
    )


def _catch_up(edit: IssueEdit, review: Review) -> None:
    """The quiet part: answer an issue's author, and keep its marker current."""
    before, issue, now = edit.before, edit.issue, review.now
    if before is None or not (issue.is_open or (before.adopted and not issue.locked)):
        return
    edited = issue.digest != before.marker.seen
    welcome = issue.is_open and issue.by_person and now - issue.created_at < _DAY
    spoilt = issue.is_open and issue.problems and before.adopted and before.digest != before.marker.seen
    if edited and (welcome or spoilt or issue.marker.answered):
        edit.issue = issue.marked(answered=True)
        edit.note(Kind.ANSWER, " ".join(issue.problems) or "Its author is told what it disables.")
    elif edit.changes:
        return
    elif edited:
        edit.note(Kind.UPDATE, "It was changed by hand." if before.adopted else "It is adopted.")
    elif _guards(issue) != _guards(before):
        edit.note(Kind.UPDATE, "Its guard has changed.")
    elif _has_new_diagnosis(before, review):
        edit.note(Kind.UPDATE, "A rerun-disabled job has found its cause.")
    elif now - before.marker.written_at >= _DAY and any(
        _has_moved(before.marker.memories.get(test, Memory()), memory, review.policy)
        for test, memory in issue.marker.memories.items()
    ):
        edit.note(Kind.UPDATE, "Its progress has changed.")


def _guards(issue: Issue) -> dict[TestId, KnownFlakes | None]:
    return {test: memory.known_flakes for test, memory in issue.marker.memories.items()}


def _has_new_diagnosis(issue: Issue, review: Review) -> bool:
    found = (latest_diagnosis(entry.test, review) for entry in issue.entries if issue.is_open)
    return any(issue.marker.written_at < latest.job.ended_at <= review.now for latest in found if latest)


def _has_moved(old: Memory, new: Memory, policy: Policy) -> bool:
    # An old `as_of` makes every sync read that far back, so it moves now and then even if no count does.
    stale = new.progress.as_of - old.progress.as_of > policy.disable.window
    return stale or replace(old.progress, as_of=LONG_AGO) != replace(new.progress, as_of=LONG_AGO)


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
