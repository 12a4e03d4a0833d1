"""Whether a run's jobs failed only on what a re-run is for. One job that did not is enough to say no."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from flakewarden.model.guards import is_caught
from flakewarden.model.identity import TestId
from flakewarden.model.jobs import Conclusion, Job, Origin
from flakewarden.model.platforms import covers
from flakewarden.model.pull_requests import Excerpt
from flakewarden.model.reruns import Ruling
from flakewarden.model.results import Result, without_parents
from flakewarden.model.wording import counted
from flakewarden.rules.deploys import has_done_work, sign_of_deploy
from flakewarden.rules.flakes import Flake, Proof, broken_jobs
from flakewarden.rules.job_flakes import follows_failure
from flakewarden.rules.knowledge import IssueListing, Knowledge
from flakewarden.rules.steps import failed_besides_tests, failed_up_to_tests
from flakewarden.rules.timeline import Timeline
from flakewarden.rules.verdicts import Status
from flakewarden_shared.fixes import NO_FIXES, Fixes
from flakewarden_shared.guard import Guard

FEW = 5  # tests in one job, of which nothing is known

_SKEW = timedelta(seconds=5)
_WINDING_DOWN = timedelta(minutes=10)  # a cancelled job may still upload its reports

_TO_LEARN = Ruling(True, "failed on trunk, and a re-run will show whether it is flaky")
_NEW_WAY = "failed in a way that it has never flaked"


def rule_on_jobs(excerpts: Sequence[Excerpt], knowledge: Knowledge, fixes: Fixes = NO_FIXES) -> Ruling:
    """`excerpts` are the jobs of one attempt, and `fixes` what its pull request says it fixes."""
    red = [excerpt for excerpt in excerpts if excerpt.job.attributed and excerpt.job.conclusion.is_red]
    failed = [excerpt.job for excerpt in red if excerpt.job.conclusion is not Conclusion.CANCELLED]
    culprits = [excerpt for excerpt in red if not _only_followed(excerpt, failed, knowledge)]
    rulings = [_rule_on_job(excerpt, failed, knowledge, fixes) for excerpt in culprits]
    if not rulings:
        return Ruling(False, "None of its jobs shows why it failed.")
    if refusal := next((ruling for ruling in rulings if not ruling.rerun), None):
        return refusal
    more = f" Likewise in {counted(len(rulings) - 1, 'more job')}." if len(rulings) > 1 else ""
    return Ruling(True, rulings[0].reason + more)


def _only_followed(excerpt: Excerpt, failed: Sequence[Job], knowledge: Knowledge) -> bool:
    """Whether fail-fast cancelled it, or it is the job that checks that the others are green."""
    job = excerpt.job
    if _fatal(excerpt) or sign_of_deploy(job, failed, knowledge.policy):
        return False
    if job.conclusion is Conclusion.CANCELLED:
        return _was_cut_short(job, failed)
    return follows_failure(job, failed) and _only_sums_up(job, knowledge.timeline)


def _only_sums_up(job: Job, timeline: Timeline) -> bool:
    """Whether it has never run tests, nor failed by itself."""
    lane = timeline.named(job.run.workflow, timeline.lane_of(job).name)
    past = [timeline.jobs[position] for position in lane]
    failures = [other for other in past if other.conclusion is Conclusion.FAILURE]

    def on_its_commit(other: Job) -> Iterable[Job]:
        return (timeline.jobs[position] for position in timeline.on_commit(other.run.sha))

    if any(other.reading for other in past):
        return False
    if not all(follows_failure(failure, on_its_commit(failure)) for failure in failures):
        return False
    # A deploy's first failure may follow a test's by chance.
    return not has_done_work(job) or any(failure.run.id != job.run.id for failure in failures)


def _rule_on_job(excerpt: Excerpt, failed: Sequence[Job], knowledge: Knowledge, fixes: Fixes) -> Ruling:
    job, fatal = excerpt.job, knowledge.names.as_reported(_fatal(excerpt), excerpt.job)
    if knowledge.timeline.lane_of(job).rerun_disabled:
        return Ruling(False, f"{job.name} is there to run disabled tests, which may fail.")
    if sign := sign_of_deploy(job, failed, knowledge.policy):
        return Ruling(False, f"{job.name} may deploy or publish: {sign}.")
    if job.reading and job.reading.is_outage:
        return Ruling(False, f"In {job.name}, {job.reading.failed:,} tests failed, as in an outage.")
    if not fatal:
        return _rule_on_job_flake(job, knowledge)
    if doubt := _doubt_about(job, fatal.values(), failed):
        return Ruling(False, f"{job.name} {doubt}.")

    listings = knowledge.listings(fatal)
    rulings = {
        test: _refusal_if_fixed(listings[test], fixes)
        or _rule_on_test(test, fatal[test], job, listings[test], knowledge)
        for test in sorted(fatal)
    }
    if (unknown := list(rulings.values()).count(_TO_LEARN)) > FEW:
        return Ruling(False, f"In {job.name}, {unknown} tests failed that are not known to be flaky.")
    for test, ruling in rulings.items():
        if not ruling.rerun:
            return Ruling(False, f"In {job.name}, {test.name} {ruling.reason}.")
    first, *others = rulings
    likewise = f", like {counted(len(others), 'other')}," if others else ""
    return Ruling(True, f"In {job.name}, {first.name}{likewise} {rulings[first].reason}.")


def _rule_on_job_flake(job: Job, knowledge: Knowledge) -> Ruling:
    flake = knowledge.job_flakes.explaining(job)
    if not flake:
        return Ruling(False, f"{job.name} failed outside any test, and like no job flake.")
    if not flake.is_established:
        return Ruling(False, f"{job.name} failed like a job flake that only one run has proved.")
    if not failed_up_to_tests(job):
        return Ruling(False, f"{job.name} failed like a job flake, but not on its way to run tests.")
    return Ruling(True, f'{job.name} failed like a job flake of the step "{flake.step}".')


def _refusal_if_fixed(listings: Sequence[IssueListing], fixes: Fixes) -> Ruling | None:
    for issue, entry in listings:
        if entry in issue.fixed_by(fixes):
            return Ruling(False, f"failed, though the pull request says that it fixes #{issue.number}")
    return None


def _rule_on_test(
    test: TestId, result: Result, job: Job, listings: Sequence[IssueListing], knowledge: Knowledge
) -> Ruling:
    """The reason follows the test's name."""
    if result.doubt:
        return Ruling(False, f"failed as a {result.doubt}, which is never a flake")
    if _is_broken(test, job, knowledge):
        return Ruling(False, "is broken on trunk")

    platforms = knowledge.timeline.lane_of(job).platforms
    guards = [listing.guard for listing in listings if covers(listing.entry.platforms, platforms)]
    objection = next(filter(None, (_objection(guard, result, job) for guard in guards)), "")
    if guards and not objection:
        return Ruling(True, "is disabled as flaky")
    spellings = (test, test.within(""), *(listing.entry.test for listing in listings))
    flakes = [flake for spelling in spellings for flake in _known_flakes(spelling, job, knowledge)]
    if flakes and not guards:
        if not _is_new_way(result, job, flakes):
            return Ruling(True, "has flaked before")
        objection = _NEW_WAY
    # A change may have made the test fail in a new way, and only now and then. Trunk's code is settled.
    if job.run.origin(knowledge.policy.jobs) is Origin.TRUNK:
        return _TO_LEARN
    return Ruling(False, objection or "is not known to be flaky")


def _is_broken(test: TestId, job: Job, knowledge: Knowledge) -> bool:
    history, timeline = knowledge.evidence.history_of(test), knowledge.timeline
    window = timeline.started_since(knowledge.window_start) & timeline.usable
    in_job = timeline.named(job.run.workflow, timeline.lane_of(job).name) & window
    return history is not None and next(broken_jobs(history, in_job, knowledge.evidence), None) is not None


def _known_flakes(test: TestId, job: Job, knowledge: Knowledge) -> Sequence[Flake]:
    """Unless the test is due, a blip may be a revert, and a flake on this branch the branch's own bug."""
    if not (verdict := knowledge.verdicts.get(test)):
        return ()
    if verdict.status in (Status.DUE, Status.WITHHELD):
        return verdict.flakes
    proved = [flake for flake in verdict.flakes if flake.proof is not Proof.BLIP]
    return [flake for flake in proved if flake.on_trunk or flake.job.run.branch != job.run.branch]


def _is_new_way(result: Result, job: Job, flakes: Sequence[Flake]) -> bool:
    """Nothing tells that where a shape is missing, or a log's is set beside a report's."""
    known = {shape for flake in flakes for shape in flake.result.shapes}
    if "" in known or any(flake.job.has_report != job.has_report for flake in flakes):
        return False
    return result.fails_unlike(known)


def _fatal(excerpt: Excerpt) -> dict[TestId, Result]:
    """The failures that made a job red."""
    return without_parents({test: result for test, result in excerpt.failures.items() if result.fails_job})


def _objection(guard: Guard | None, result: Result, job: Job) -> str:
    """Why a failure that the guard catches is no known flake. Empty if it is one."""
    if guard is None or not is_caught(result, guard):
        return ""
    if result.fails_unlike(guard.shapes):
        return _NEW_WAY
    # If the re-run passes, the guard learns that retries do not always cure this. A fork teaches nothing.
    mends_guard = job.run.trusted and all(result.shapes)
    return "" if result.failures == 1 or mends_guard else "failed every try"


def _doubt_about(job: Job, fatal: Iterable[Result], failed: Sequence[Job]) -> str:
    """What went wrong besides its failed tests. Those left unrun do not count, as a re-run runs them."""
    if job.conclusion is Conclusion.CANCELLED and _was_cut_short(job, failed):
        return ""
    if job.conclusion is not Conclusion.FAILURE and not any(result.crashed for result in fatal):
        return "was stopped before its end"
    steps = failed_besides_tests(job)
    return f'also failed in the step "{steps[0].name}"' if steps else ""


def _was_cut_short(job: Job, failed: Iterable[Job]) -> bool:
    """GitHub also calls a job cancelled that ran out of time, which it may do at any moment."""
    return any(-_SKEW <= job.ended_at - failure.ended_at <= _WINDING_DOWN for failure in failed)
