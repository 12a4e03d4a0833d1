"""What happens to open issues: they widen, recover, get notices and give way to older twins."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from flakewarden.model.identity import TestId
from flakewarden.model.issues import Entry, Issue, State
from flakewarden.model.platforms import EVERYWHERE, covers, where
from flakewarden.model.wording import span
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.flakes import Proof
from flakewarden.rules.recovery import Recovery
from flakewarden.rules.review import Review
from flakewarden.rules.verdicts import Kind, Status

_CRASHED = "It took a trunk job down with it, which muting cannot prevent."


def drop_duplicates(edits: Sequence[IssueEdit], now: datetime) -> None:
    """Of two bot issues for one test the lower number stays, and takes on the other's platforms."""
    first: dict[TestId, IssueEdit] = {}
    for edit in (edit for edit in edits if edit.issue.own):
        twins = {}
        for entry in edit.issue.entries:
            kept = first.setdefault(entry.test, edit)
            if kept is not edit:
                twins[entry.test] = f"#{kept.issue.number} already covers it."
                _widen(kept, entry.test, entry.platforms, f"#{edit.issue.number} named them too", now)
        if twins:
            edit.release(twins, now, Kind.DUPLICATE)


def widen(edits: Sequence[IssueEdit], review: Review) -> None:
    """A trunk flake where a disabled test still runs adds that platform to its issue. `edits` are open."""
    covered = [
        (edit, entry, test)
        for edit in edits
        for entry in edit.issue.entries
        for test in review.covered_by(entry.test)
    ]
    disabled_on: defaultdict[TestId, list[str]] = defaultdict(list)
    for _, entry, test in covered:
        disabled_on[test] += entry.platforms

    for edit, entry, test in covered:
        if edit.is_tended and (platforms := _newly_flaky(edit, entry, test, disabled_on[test], review)):
            disabled_on[test] += platforms
            _widen(edit, entry.test, platforms, "it flaked there on trunk", review.now)
            keep_watched(edit, platforms, review)


def skip_if_crashing(edit: IssueEdit, review: Review) -> list[IssueEdit]:
    """`auto` chooses again when a test that it muted takes jobs down. Gives the issues that this opens."""
    crashing = [entry for entry in edit.issue.entries if _takes_jobs_down(edit.issue, entry.test, review)]
    if len(crashing) < len(edit.issue.entries):
        return [_skip_apart(edit, entry, review.now) for entry in crashing]
    if crashing:
        edit.move(State.SKIPPED, review.now)
        edit.issue = edit.issue.marked(auto_skipped=True)
    for entry in crashing:
        edit.note(Kind.SKIP, _CRASHED, entry.test)
    return []


def _takes_jobs_down(issue: Issue, listed: TestId, review: Review) -> bool:
    if not issue.guard(listed):
        return False
    memory = issue.memory(listed)
    proved = [flake for flake in review.flakes_under(listed) if flake.proof is Proof.RERUN]
    while_muted = [flake for flake in proved if flake.job.run.created_at >= memory.since(flake.platform)]
    return review.auto_skips(while_muted, memory.platforms)


def _skip_apart(group: IssueEdit, entry: Entry, now: datetime) -> IssueEdit:
    """An issue has one state, and the other members can still catch bugs."""
    own = IssueEdit.new()
    own.issue = own.issue.remembering(entry.test, group.issue.memory(entry.test))
    own.disable(entry, State.SKIPPED, _CRASHED, now)
    own.issue = own.issue.marked(opened_at=now, auto_skipped=True)
    group.release({entry.test: f"{_CRASHED} It is skipped under an issue of its own."}, now)
    return own


def recover(edit: IssueEdit, review: Review) -> None:
    """Count each test's passes, and take the steps that they have earned."""
    recoveries = {entry.test: review.recovery(edit.issue, entry.test) for entry in edit.issue.entries}
    for test, recovery in recoveries.items():
        _give_notices(edit, test, recovery)
        edit.remember(test, progress=recovery.progress, flaked_in=recovery.memory.flaked_in)

    ready = {test: recovery for test, recovery in recoveries.items() if recovery.ready}
    if not ready:
        return
    if all(recovery.next_state is State.CLOSED for recovery in ready.values()):
        reasons = {test: f"It has recovered: {recovery.shown}." for test, recovery in ready.items()}
        edit.release(reasons, review.now)
        for test in ready:
            edit.remember(test, recovered=True)
        return
    # A group has one state, so it waits for each member that is still in the suite.
    waiting = (recovery for recovery in recoveries.values() if not recovery.ready)
    if all(any(map(recovery.has_left, ready.values())) for recovery in waiting):
        edit.move(State.MUTED, review.now)
        for test, recovery in ready.items():
            edit.note(Kind.MUTE, f"It passes when repeated: {recovery.shown}.", test)


def _give_notices(edit: IssueEdit, test: TestId, recovery: Recovery) -> None:
    issue = edit.issue
    told = recovery.notices.told_already(as_of=max(issue.marker.written_at, recovery.memory.progress.as_of))
    # A title that also reads as a job may name no test at all.
    new = [] if issue.job else [key for key in recovery.notices.texts if key not in told]
    if (notices := (*told, *new)) != recovery.memory.notices:
        edit.remember(test, notices=notices)
    if issue.adopted:
        for key in new:
            edit.note(Kind.NOTICE, recovery.notices.texts[key], test)


def remind(edit: IssueEdit, review: Review) -> None:
    """Once, and counted from adoption, so that taking over old issues wakes no one."""
    issue, marker, age = edit.issue, edit.issue.marker, review.policy.issues.remind_after
    is_overdue = age and marker.open_since and review.now - marker.open_since >= age
    disables_any = issue.is_open and any(entry.platforms for entry in issue.entries)
    if is_overdue and disables_any and not marker.reminded:
        edit.issue = issue.marked(reminded=True)
        edit.note(
            Kind.REMIND, f"It has been disabled for {span(age)}. Fix it, or delete it if it is not needed."
        )


def _newly_flaky(
    edit: IssueEdit, entry: Entry, test: TestId, disabled_on: Sequence[str], review: Review
) -> tuple[str, ...]:
    memory, lanes = edit.issue.memory(entry.test), review.evidence.timeline.lanes
    if EVERYWHERE in disabled_on or review.policy.disable.protects(test):
        return ()
    flakes = [
        flake
        for flake in review.failures_of[test].flakes
        if not covers(disabled_on, lanes[flake.position].platforms)
        and flake.job.run.created_at >= memory.since(flake.platform)
    ]
    if not flakes:
        return ()
    verdict = review.of_flakes(test, flakes)
    # One flake is enough only for a test that is known to be flaky, and only to name a platform.
    enough = verdict.status is Status.DUE or (verdict.status is Status.SUSPECT and entry.platforms)
    return verdict.platforms if enough else ()


def _widen(edit: IssueEdit, test: TestId, platforms: tuple[str, ...], why: str, now: datetime) -> None:
    entry = edit.issue.entry(test)
    if entry and (new := tuple(name for name in platforms if not covers(entry.platforms, [name]))):
        edit.issue = edit.issue.listing(entry.widened(new), now)
        edit.note(Kind.WIDEN, f"Now disabled on {where(new)} too: {why}.", test)


def keep_watched(edit: IssueEdit, platforms: tuple[str, ...], review: Review) -> None:
    """`auto` never skips a test where nothing would run it."""
    issue = edit.issue
    if issue.marker.auto_skipped and issue.state is State.SKIPPED and not review.is_rerun_on(platforms):
        edit.move(State.MUTED, review.now)
        edit.note(
            Kind.MUTE, f"No rerun-disabled job runs on {where(platforms)}, so a skip would hide it for good."
        )
