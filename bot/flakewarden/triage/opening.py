"""Which due tests get an issue, and which issue: their old one, a group's or a new one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from flakewarden.triage.drafts import Draft
from flakewarden.triage.identity import TestId
from flakewarden.triage.ledger import LONG_AGO, Entry, Memory, State
from flakewarden.triage.platforms import EVERYWHERE
from flakewarden.triage.review import Review
from flakewarden.triage.verdicts import Status, Verdict
from flakewarden.triage.wording import counted

ALWAYS_ALLOWED = 20
# An issue holds each name in its text and perhaps in its marker, within GitHub's 65,536 characters.
MAX_NAME_BYTES = 16_000
MAX_GROUP = 100


@dataclass(frozen=True)
class _Past:
    """The issue that last disabled a test."""

    draft: Draft
    listed: TestId
    memory: Memory

    def is_for(self, test: TestId) -> bool:
        """Not if it named all of a test's parameters, or a person has since given it to another test."""
        issue = self.draft.issue
        return self.listed.name == test.name and (issue.group or bool(issue.entry(self.listed)))


@dataclass
class _Opening:
    draft: Draft
    members: list[tuple[Verdict, _Past | None]]


def open_due(drafts: list[Draft], review: Review) -> list[Verdict]:
    """Give the verdicts on tests that run, and add to `drafts` the issues of those that are due."""
    listed = {entry.test for draft in drafts if draft.issue.is_open for entry in draft.issue.entries}
    disabled = {test for entry in listed for test in review.covered_by(entry) or [entry]}
    pasts = _pasts(drafts, review)
    verdicts = {}
    for test in review.cases.keys() - disabled:
        past = pasts.get(test)
        verdict = review.of_enabled(test, past.memory.since(EVERYWHERE) if past else LONG_AGO)
        verdicts[test] = _vetted(
            replace(verdict, issue=past.draft.issue.number if past else None), past, review
        )

    due = sorted((v for v in verdicts.values() if v.status is Status.DUE), key=lambda verdict: verdict.rank)
    rules = review.policy.disable
    allowed = max(ALWAYS_ALLOWED, int(rules.max_share * review.evidence.test_count))
    room = allowed - len(disabled)
    today = rules.max_issues_per_day - sum(
        review.now - draft.issue.marker.opened_at < timedelta(days=1) for draft in drafts
    )
    for opening in _openings(due, pasts, review):
        fitting = opening.members[: max(room, 0)] if today > 0 else []
        cap = (
            f"the limit is {counted(allowed, 'disabled test')} (disable.max_share)"
            if today > 0
            else f"the limit is {counted(rules.max_issues_per_day, 'issue')} a day "
            "(disable.max_issues_per_day)"
        )
        for verdict, _ in opening.members[len(fitting) :]:
            verdicts[verdict.test] = _withheld(verdict, cap)
        if fitting:
            room, today = room - len(fitting), today - 1
            _disable(_Opening(opening.draft, fitting), review)
            if not opening.draft.before:
                drafts.append(opening.draft)
    return list(verdicts.values())


def _pasts(drafts: Sequence[Draft], review: Review) -> dict[TestId, _Past]:
    pasts = [
        _Past(draft, listed, memory)
        for draft in drafts
        for listed, memory in draft.issue.marker.memories.items()
        if memory.state is State.CLOSED
    ]
    pasts.sort(key=lambda past: (past.memory.since(EVERYWHERE), -past.draft.issue.number))
    return {test: past for past in pasts for test in review.covered_by(past.listed)}


def _vetted(verdict: Verdict, past: _Past | None, review: Review) -> Verdict:
    if verdict.status is not Status.DUE:
        return verdict
    if review.policy.disable.protects(verdict.test):
        return _withheld(verdict, "disable.never matches it")
    if past and past.draft.issue.held:
        return _withheld(verdict, f"issue {past.draft.issue.number} is on hold")
    if _size(verdict.test) > MAX_NAME_BYTES:
        return _withheld(verdict, f"its name passes {MAX_NAME_BYTES:,} bytes, too long for an issue")
    return verdict


def _withheld(verdict: Verdict, why: str) -> Verdict:
    return replace(verdict, status=Status.WITHHELD, reason=f"{verdict.reason} Left on: {why}.")


def _openings(due: Sequence[Verdict], pasts: dict[TestId, _Past], review: Review) -> list[_Opening]:
    """One for each issue to open or reopen, worst first."""
    again: dict[int, _Opening] = {}
    by_suite: defaultdict[str, list[tuple[Verdict, _Past | None]]] = defaultdict(list)
    for verdict in due:
        past = pasts.get(verdict.test)
        if past and past.is_for(verdict.test):
            old = past.draft.issue
            draft = Draft.new(group=old.group, follows=old.number) if old.locked else past.draft
            again.setdefault(old.number, _Opening(draft, [])).members.append((verdict, past))
        else:
            by_suite[verdict.test.suite].append((verdict, None))

    openings = list(again.values())
    for members in by_suite.values():
        if len(members) >= review.policy.disable.group_at:
            openings += [_Opening(Draft.new(group=True), part) for part in _split(members)]
        else:
            openings += [_Opening(Draft.new(), [member]) for member in members]
    return sorted(openings, key=lambda opening: opening.members[0][0].rank)


def _split(members: list[tuple[Verdict, _Past | None]]) -> Iterator[list[tuple[Verdict, _Past | None]]]:
    start = size = 0
    for index, (verdict, _) in enumerate(members):
        size += _size(verdict.test)
        if size > MAX_NAME_BYTES or index - start == MAX_GROUP:
            yield members[start:index]
            start, size = index, _size(verdict.test)
    yield members[start:]


def _size(test: TestId) -> int:
    return len(str(test).encode(errors="replace"))


def _disable(opening: _Opening, review: Review) -> None:
    draft, policy = opening.draft, review.policy
    watched = all(review.is_rerun_on(verdict.platforms) for verdict, _ in opening.members)
    auto_skips = policy.disable.action == "auto" and (watched or not policy.recover.probation)
    state = State.SKIPPED if policy.disable.action == "skip" or auto_skips else State.MUTED

    for verdict, past in opening.members:
        test = past.listed if past else policy.tests.listed_as(verdict.test)
        first_flake = min(flake.job.run.created_at for flake in verdict.flakes)
        memory = replace(past.memory if past else Memory(), first_flake=first_flake)
        # Set before it is listed, so that the issue does not take the test for one that a person named.
        draft.issue = draft.issue.remembering(test, memory)
        draft.disable(Entry.on(test, verdict.platforms), state, verdict.reason, review.now)
        progress = review.recovery(draft.issue, test).progress
        draft.issue = draft.issue.remembering(test, replace(draft.issue.memory(test), progress=progress))
    draft.issue = draft.issue.marked(opened_at=review.now)
