"""What a pull request has to show to fix a test, and what follows when its merge closes an issue."""

from dataclasses import replace
from datetime import datetime

from flakewarden.model.issues import State
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.flakes import Failures, Proof
from flakewarden.rules.pasts import Past
from flakewarden.rules.review import Review
from flakewarden.rules.verdicts import Kind, Status, Verdict

_ENOUGH_FLAKES = 3  # to tell a rate


def keep_rates(edit: IssueEdit, review: Review) -> None:
    """A test's rate says how many passes prove a fix. It is worked out once, to keep the list steady."""
    for entry in edit.issue.entries:
        if not edit.issue.memory(entry.test).fails_one_in:
            rates = (_fails_one_in(failures, review) for failures in review.failures_under(entry.test))
            if rarest := max(rates, default=0):
                edit.remember(entry.test, fails_one_in=rarest)


def _fails_one_in(failures: Failures, review: Review) -> int:
    """In the jobs where it flakes. It errs towards rare, which asks more of a fix."""
    timeline, flakes = review.evidence.timeline, failures.independent_flakes
    if len(flakes) < _ENOUGH_FLAKES:
        return 0
    # A green job that has no report is seldom read, and has most likely passed it.
    ran = (failures.history.ran | timeline.unreported_green) & timeline.started_since(review.start)
    jobs = {timeline.lanes[flake.position].job for flake in flakes}
    tries = sum(len(ran & timeline.regular & timeline.named(*job)) for job in jobs)
    for job in {timeline.lanes[flake.position].job for flake in flakes if not flake.job.has_report}:
        unopened = (run for run in timeline.unopened if run.workflow == job.workflow)
        tries += sum(run.created_at >= review.start for run in unopened)
    return max(2, round(tries / len(flakes)))


def keep_the_unfixed(edit: IssueEdit, now: datetime) -> None:
    """GitHub closes a whole group, though the pull request may have named only some of its tests."""
    closed = edit.before
    if closed is None or closed.is_open or closed.locked or closed.held:
        return
    pull = closed.merged_fix(closed.changed_at)
    # The marker is as it was before the close, until the bot's next edit.
    states = {memory.state for memory in closed.marker.memories.values()} - {State.CLOSED}
    fixed = closed.fixed_by(pull.fixes) if pull else []
    if pull and states and len(fixed) < len(closed.entries):
        edit.issue = replace(closed, state=states.pop()).noticing(now).marked(open_since=None)
        edit.release({entry.test: f"#{pull.number} fixed it." for entry in fixed}, closed.changed_at)
        edit.note(Kind.REOPEN, f"#{pull.number} closed this group, but did not name its other tests.")


def as_relapse(verdict: Verdict, past: Past, review: Review) -> Verdict:
    """A suspect that was known to be flaky is due as soon as trunk proves that its fix did not work."""
    pull, rules = past.fix, review.policy.disable
    if pull is None or verdict.status is not Status.SUSPECT or not past.is_for(verdict.test):
        return verdict
    proved = [
        flake
        for flake in verdict.flakes
        if flake.on_trunk and flake.proof is not Proof.BLIP
        if flake.job.run.created_at - past.closed_at <= rules.window
        if flake.position not in review.failures_of[verdict.test].outages
        if not (rules.require_red and flake.result.passes)
    ]
    if not proved:
        return verdict
    platforms = review.policy.platforms.in_order(flake.platform for flake in proved) or (EVERYWHERE,)
    reason = f"It flaked on trunk again, soon after #{pull.number} was merged to fix it."
    return replace(verdict, status=Status.DUE, reason=reason, platforms=platforms)
