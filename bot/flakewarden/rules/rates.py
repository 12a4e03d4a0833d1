"""How often a test fails, which says how many passes it takes to prove a fix."""

from dataclasses import replace

from flakewarden.model.identity import TestId
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.review import Review

_ENOUGH_FLAKES = 3


def keep_rates(edit: IssueEdit, review: Review) -> None:
    """Each is worked out once, so that the list does not change at every sync."""
    for entry in edit.issue.entries:
        memory = edit.issue.memory(entry.test)
        if not memory.fails_one_in:
            rates = (_fails_one_in(test, review) for test in review.covered_by(entry.test))
            edit.issue = edit.issue.remembering(
                entry.test, replace(memory, fails_one_in=max(rates, default=0))
            )


def _fails_one_in(test: TestId, review: Review) -> int:
    """In the jobs where it flakes. It errs towards rare, which asks more of a fix."""
    failures, timeline = review.failures_of[test], review.evidence.timeline
    flakes = failures.count(failures.flakes)
    if len(flakes) < _ENOUGH_FLAKES:
        return 0
    lanes = {timeline.lanes[flake.position][:2] for flake in flakes}
    # A green job that has no report is seldom read, and has most likely passed it.
    ran = (failures.history.ran | timeline.unreported_green) & timeline.started_since(review.start)
    tries = sum(len(ran & timeline.regular & timeline.named(*lane)) for lane in lanes)
    by_log = {timeline.lanes[flake.position][:2] for flake in flakes if not flake.job.has_report}
    tries += sum(_unopened_runs(workflow, review) for workflow, _ in by_log)
    return max(2, round(tries / len(flakes)))


def _unopened_runs(workflow: str, review: Review) -> int:
    runs = review.evidence.timeline.unopened
    return sum(run.workflow == workflow and run.created_at >= review.start for run in runs)
