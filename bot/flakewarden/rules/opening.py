"""Which due tests get an issue, and which issue: their old one, a group's or a new one."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from flakewarden.model.identity import TestId
from flakewarden.model.issues import LONG_AGO, Entry, Memory, Progress, State
from flakewarden.rules.caps import Caps
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.fixing import as_relapse
from flakewarden.rules.grouping import MAX_NAME_BYTES, cause_of, fit, grouped, shared_cause
from flakewarden.rules.guards import keep_guards
from flakewarden.rules.logs import is_named_by_logs
from flakewarden.rules.parameters import join_parameters, tests_of
from flakewarden.rules.pasts import Past, find_pasts
from flakewarden.rules.recovery.places import flaked_jobs
from flakewarden.rules.review import Review
from flakewarden.rules.upkeep import keep_watched
from flakewarden.rules.verdicts import Status, Verdict


class _Opening(NamedTuple):
    edit: IssueEdit
    members: list[Verdict]


def open_due(edits: list[IssueEdit], review: Review) -> list[Verdict]:
    """Give the verdicts on tests that run, and add to `edits` the issues of those that are due."""
    disabled, pasts = _disabled_tests(edits, review), find_pasts(edits, review)
    enabled = review.failures_of.keys() - disabled
    verdicts = {test: _verdict_on(test, pasts.get(test), review) for test in enabled}
    own_pasts = {test: past for test, past in pasts.items() if past.is_for(test)}
    caps = Caps((edit.issue for edit in edits), len(disabled), review)

    due = [verdict for verdict in verdicts.values() if verdict.status is Status.DUE]
    due = join_parameters(due, review, with_own_issue=own_pasts, room=caps.tests_left)
    due.sort(key=lambda verdict: verdict.rank)
    own_pasts |= {past.listed: past for past in pasts.values() if _was_joined(past, review)}

    for edit, members in _openings(due, edits, own_pasts, review):
        room = caps.room_in(edit.issue)
        totals = accumulate(len(tests_of(verdict, review)) for verdict in members)
        fitting = [total for total in totals if total <= room.tests]
        admitted, refused = members[: len(fitting)], members[len(fitting) :]
        for verdict in refused:
            for test in tests_of(verdict, review):
                verdicts[test] = _withheld(verdicts[test], f"the limit is {room.limit}")
        if admitted:
            caps.spend(edit.issue, fitting[-1])
            _disable(edit, admitted, own_pasts, review)
            if not edit.before:
                edits.append(edit)
    return list(verdicts.values())


def _disabled_tests(edits: Sequence[IssueEdit], review: Review) -> set[TestId]:
    listed = {entry.test for edit in edits if edit.issue.is_open for entry in edit.issue.entries}
    return {test for name in listed for test in review.covered_by(name) or [name]}


def _was_joined(past: Past, review: Review) -> bool:
    return past.listed in review.evidence.wholly_failed and past.is_for(past.listed)


def _verdict_on(test: TestId, past: Past | None, review: Review) -> Verdict:
    verdict = review.of_enabled(test, past.closed_at if past else LONG_AGO)
    if past:
        verdict = replace(as_relapse(verdict, past, review), issue=past.edit.issue.number)
    if verdict.status is not Status.DUE:
        return replace(verdict, reason=verdict.reason + _who_closed(past)) if past else verdict
    if review.policy.disable.protects(test):
        return _withheld(verdict, "disable.never matches it")
    if past and past.edit.issue.held:
        return _withheld(verdict, f"issue {past.edit.issue.number} is on hold")
    if not fit([test]):
        return _withheld(verdict, f"its name passes {MAX_NAME_BYTES:,} bytes, too long for an issue")
    return verdict


def _who_closed(past: Past) -> str:
    if past.memory.recovered:
        return ""
    if past.fix:
        return f" Its issue was closed by the merge of #{past.fix.number}."
    return " Its issue was closed by someone else, so it is not known to be fixed."


def _withheld(verdict: Verdict, why: str) -> Verdict:
    return replace(verdict, status=Status.WITHHELD, reason=f"{verdict.reason} Left on: {why}.")


def _openings(
    due: Sequence[Verdict], edits: Sequence[IssueEdit], pasts: Mapping[TestId, Past], review: Review
) -> list[_Opening]:
    """One for each issue that takes tests in, worst first."""
    by_cause = {edit.issue.marker.cause: edit for edit in edits if edit.is_tended and edit.issue.marker.cause}
    existing: dict[int, _Opening] = {}
    homeless = []
    for verdict in due:
        past = pasts.get(verdict.test)
        home = past.edit if past else by_cause.get(_digest(cause_of(verdict)))
        if home is None:
            homeless.append(verdict)
            continue
        old = home.issue
        edit = IssueEdit.new(group=old.group, follows=old.number) if old.locked and not old.is_open else home
        members = existing.setdefault(old.number, _Opening(edit, [])).members
        has_room = past or fit([*old.marker.memories, *(member.test for member in members), verdict.test])
        (members if has_room else homeless).append(verdict)

    openings = [opening for opening in existing.values() if opening.members]
    # An issue has one state, and a test that can be guarded must not be skipped along with one that cannot.
    to_skip = [verdict for verdict in homeless if _is_better_skipped(verdict, review)]
    to_mute = [verdict for verdict in homeless if not _is_better_skipped(verdict, review)]
    group_at = review.policy.disable.group_at
    for members in (*grouped(to_skip, group_at), *grouped(to_mute, group_at)):
        edit = IssueEdit.new(group=len(members) > 1)
        edit.issue = edit.issue.marked(cause=_digest(shared_cause(members)) if members[1:] else "")
        openings.append(_Opening(edit, members))
    return sorted(openings, key=lambda opening: opening.members[0].rank)


def _is_better_skipped(verdict: Verdict, review: Review) -> bool:
    return review.auto_skips(verdict.flakes, verdict.platforms)


def _digest(cause: str) -> str:
    return cause and hashlib.sha256(ascii(cause).encode()).hexdigest()[:12]


def _disable(
    edit: IssueEdit, members: Sequence[Verdict], pasts: Mapping[TestId, Past], review: Review
) -> None:
    policy = review.policy
    auto_skips = all(_is_better_skipped(verdict, review) for verdict in members)
    state = State.SKIPPED if policy.disable.action == "skip" or auto_skips else State.MUTED

    listed = []
    for verdict in members:
        past = pasts.get(verdict.test)
        listed.append(test := past.listed if past else policy.tests.listed_as(verdict.test))
        # Set before it is listed, so that the issue does not take the test for one that a person named.
        edit.issue = edit.issue.remembering(test, _first_memory(verdict, past, review))
        edit.disable(Entry.on(test, verdict.platforms), state, verdict.reason, review.now)
    if edit.opens:
        edit.issue = edit.issue.marked(opened_at=review.now, auto_skipped=auto_skips)
    else:
        platforms = {platform for verdict in members for platform in verdict.platforms}
        keep_watched(edit, tuple(sorted(platforms)), review)

    keep_guards(edit, review)  # first, as a guard says which failures bear on a recovery
    for test in listed:
        edit.remember(test, progress=review.recovery(edit.issue, test).progress)


def _first_memory(verdict: Verdict, past: Past | None, review: Review) -> Memory:
    timeline, flakes = review.evidence.timeline, verdict.flakes
    failures = review.failures_of[tests_of(verdict, review)[0]]
    memory = past.memory if past else Memory()
    return replace(
        memory,
        first_flake=min(flake.job.run.created_at for flake in flakes),
        progress=Progress(longest_gap=failures.longest_gap(flakes)),
        branches_only=not any(flake.on_trunk for flake in flakes),
        flaked_in=flaked_jobs((), flakes, timeline),
        scope=verdict.test.scope or failures.history.scope,
        # An old issue keeps the name that a log gave.
        from_log=memory.from_log or is_named_by_logs(failures.history, timeline),
    )
