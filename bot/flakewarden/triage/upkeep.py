"""What happens to open issues: they widen, recover, get notices and give way to older twins."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from flakewarden.triage.drafts import Draft
from flakewarden.triage.identity import TestId
from flakewarden.triage.ledger import Entry, State
from flakewarden.triage.platforms import EVERYWHERE, covers, where
from flakewarden.triage.review import Review
from flakewarden.triage.verdicts import Kind, Status
from flakewarden.triage.wording import span


def drop_duplicates(drafts: Sequence[Draft], now: datetime) -> None:
    """Of two bot issues for one test the lower number stays, and takes on the other's platforms."""
    first: dict[TestId, Draft] = {}
    for draft in (draft for draft in drafts if draft.issue.own):
        twins = {}
        for entry in draft.issue.entries:
            kept = first.setdefault(entry.test, draft)
            if kept is not draft:
                twins[entry.test] = f"#{kept.issue.number} already covers it."
                _widen(kept, entry.test, entry.platforms, f"#{draft.issue.number} named them too", now)
        if twins:
            draft.release(twins, now, Kind.DUPLICATE)


def widen(drafts: Sequence[Draft], held: Sequence[Draft], review: Review) -> None:
    """A trunk flake where a disabled test still runs adds that platform to its issue."""
    disabled_on: dict[TestId, set[str]] = {}
    for draft in (*drafts, *held):
        for entry in draft.issue.entries:
            for test in review.covered_by(entry.test):
                disabled_on.setdefault(test, set()).update(entry.platforms)

    for draft in drafts:
        for entry in draft.issue.entries:
            for test in review.covered_by(entry.test):
                if platforms := _newly_flaky(draft, entry, test, tuple(disabled_on[test]), review):
                    disabled_on[test].update(platforms)
                    _widen(draft, entry.test, platforms, "it flaked there on trunk", review.now)
                    keep_watched(draft, platforms, review)


def recover(draft: Draft, review: Review) -> None:
    """Count each test's passes, and take the steps that they have earned."""
    recoveries = {entry.test: review.recovery(draft.issue, entry.test) for entry in draft.issue.entries}
    for test, recovery in recoveries.items():
        memory = draft.issue.memory(test)
        # A title that also reads as a job may name no test at all.
        new = (
            {} if draft.issue.job else {k: v for k, v in recovery.notices.items() if k not in memory.notices}
        )
        memory = replace(memory, progress=recovery.progress, notices=(*memory.notices, *new))
        draft.issue = draft.issue.remembering(test, memory)
        if draft.issue.adopted:
            for notice in new.values():
                draft.note(Kind.NOTICE, notice, test)

    ready = {test: recovery for test, recovery in recoveries.items() if recovery.ready}
    if ready and all(recovery.next_state is State.CLOSED for recovery in ready.values()):
        draft.release({test: f"It has recovered: {it.shown}." for test, it in ready.items()}, review.now)
        for test in ready:
            draft.issue = draft.issue.remembering(test, replace(draft.issue.memory(test), recovered=True))
    elif ready and len(ready) == len(recoveries):
        draft.move(State.MUTED, review.now)
        for test, recovery in ready.items():
            draft.note(Kind.MUTE, f"It passes when repeated: {recovery.shown}.", test)


def remind(draft: Draft, review: Review) -> None:
    """Once, and counted from adoption, so that taking over old issues wakes no one."""
    marker, age = draft.issue.marker, review.policy.issues.remind_after
    overdue = age and marker.open_since and review.now - marker.open_since >= age
    if (
        overdue
        and not marker.reminded
        and draft.issue.is_open
        and any(it.platforms for it in draft.issue.entries)
    ):
        draft.issue = draft.issue.marked(reminded=True)
        draft.note(
            Kind.REMIND, f"It has been disabled for {span(age)}. Fix it, or delete it if it is not needed."
        )


def _newly_flaky(
    draft: Draft, entry: Entry, test: TestId, disabled_on: tuple[str, ...], review: Review
) -> tuple[str, ...]:
    memory, lanes = draft.issue.memory(entry.test), review.evidence.timeline.lanes
    if EVERYWHERE in disabled_on or review.policy.disable.protects(test):
        return ()
    flakes = [
        flake
        for flake in review.cases[test].flakes
        if not covers(disabled_on, lanes[flake.position].platforms)
        and flake.job.run.created_at >= memory.since(flake.platform)
    ]
    if not flakes:
        return ()
    verdict = review.weigh(test, flakes)
    # One flake is enough only for a test that is known to be flaky, and only to name a platform.
    enough = verdict.status is Status.DUE or (verdict.status is Status.SUSPECT and entry.platforms)
    return verdict.platforms if enough else ()


def _widen(draft: Draft, test: TestId, platforms: tuple[str, ...], why: str, now: datetime) -> None:
    entry = draft.issue.entry(test)
    if entry and (new := tuple(name for name in platforms if not covers(entry.platforms, [name]))):
        draft.issue = draft.issue.listing(entry.widened(new), now)
        draft.note(Kind.WIDEN, f"Now disabled on {where(new)} too: {why}.", test)


def keep_watched(draft: Draft, platforms: tuple[str, ...], review: Review) -> None:
    """`auto` never skips a test where nothing would run it."""
    issue = draft.issue
    if issue.marker.auto_skipped and issue.state is State.SKIPPED and not review.is_rerun_on(platforms):
        draft.move(State.MUTED, review.now)
        draft.note(
            Kind.MUTE, f"No rerun-disabled job runs on {where(platforms)}, so a skip would hide it for good."
        )
