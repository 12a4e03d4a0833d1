"""What may help a person to fix a flaky test. No decision rests on it."""

from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Job
from flakewarden.rules.evidence import History
from flakewarden.rules.failure_kinds import failure_kinds
from flakewarden.rules.repeats import passes_alone
from flakewarden.rules.review import Review
from flakewarden.rules.timeline import Timeline
from flakewarden.rules.verdicts import Diagnosis, FixHints
from flakewarden_shared.failures import headline


def find_fix_hints(listed: TestId, review: Review) -> FixHints:
    timeline = review.evidence.timeline
    history = review.history_under(listed)
    latest_first = [history.results[position] for position in history.failed & review.window][::-1]
    kinds = failure_kinds(history, review.window & timeline.regular, timeline)
    on_trunk = [flake.position for flake in review.flakes_under(listed) if flake.on_trunk]
    first = min(on_trunk, key=lambda position: timeline.jobs[position].run.created_at, default=None)
    return FixHints(
        failures=tuple((kind.headline, kind.regular) for kind in kinds),
        first_flaky=None if first is None else timeline.jobs[first],
        last_clean=None if first is None else _last_clean(first, history, timeline),
        passes_alone=passes_alone(history, review.window, timeline),
        file=next((result.file for result in latest_first if result.file), ""),
        node_id=next((result.node_id for result in latest_first if result.node_id), ""),
        runner=next((result.runner for result in latest_first if result.runner), ""),
        scope=next((test.scope for test in review.covered_by(listed) if test.scope), ""),
        latest_failure=next((result.message for result in latest_first if headline(result.message)), ""),
        diagnosis=latest_diagnosis(listed, review),
    )


def latest_diagnosis(listed: TestId, review: Review) -> Diagnosis | None:
    """Only from trunk, as people will paste its command."""
    timeline = review.evidence.timeline
    searched = (review.window & timeline.trunk) - timeline.regular
    causes = {
        position: result.cause
        for failures in review.failures_under(listed)
        for position, result in failures.history.results.items()
        if result.cause and position in searched
    }
    if not causes:
        return None
    explanation, _, command = causes[max(causes)].partition("\n")
    return Diagnosis(timeline.jobs[max(causes)], explanation, command)


def _last_clean(first_flake: int, history: History, timeline: Timeline) -> Job | None:
    sha = timeline.jobs[first_flake].run.sha
    passes = timeline.trunk_order.results_back_from(first_flake, history.clean)
    earlier = (timeline.jobs[position] for position in passes)
    return next((job for job in earlier if job.run.sha != sha), None)
