"""Which failures a muted test's guard forgives. A real bug's shape must never become one of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pyroaring import BitMap

from flakewarden.model.guards import MAX_SHAPES, Cure, KnownFlakes
from flakewarden.model.identity import TestId
from flakewarden.model.issues import Memory, State
from flakewarden.model.policy import Policy
from flakewarden.rules.edits import IssueEdit
from flakewarden.rules.evidence import History
from flakewarden.rules.flakes import Failures, Flake, Proof
from flakewarden.rules.review import Review
from flakewarden.rules.timeline import Timeline

# One blip may be a breakage that was reverted, and one branch's flake may be its own bug.
_WITNESSES = 2
# The share of a test's flakes that may fail all their retries by chance.
_BAD_LUCK = 0.005
# Most flaky tests seldom fail, so a failure rate is reckoned as if so many more tries had passed.
_ASSUMED_PASSES = 10


def needs_guard(memory: Memory, policy: Policy) -> bool:
    """A skipped test gets its guard at once, as its flakes may be long gone when it is muted."""
    return memory.is_guardable and (memory.state is State.MUTED or policy.recover.probation)


def keep_guards(edit: IssueEdit, review: Review) -> None:
    """Give a guard to each test that the rules disabled, and teach it the test's latest flakes."""
    for entry in edit.issue.entries:
        memory = edit.issue.memory(entry.test)
        # A hold keeps a test from gaining a guard, but not its guard from mending itself.
        if needs_guard(memory, review.policy) and (memory.known_flakes or not edit.issue.held):
            edit.remember(entry.test, known_flakes=_learnt(entry.test, memory, review))


def _learnt(listed: TestId, memory: Memory, review: Review) -> KnownFlakes | None:
    assert memory.first_flake
    known, retries = memory.known_flakes, review.policy.disable.retries
    timeline = review.evidence.timeline
    jobs = timeline.started_since(memory.first_flake) & timeline.usable & timeline.regular
    covered = review.failures_under(listed)
    if known is None:
        # An issue from an earlier release may be older than the window.
        covered = [Failures(failures.test, review.evidence, jobs) for failures in covered]
        is_broken = any(failures.broken_in for failures in covered)
        if is_broken or not any(failures.flakes for failures in covered):
            return None

    cures = dict(known.cures if known else {})
    # Once there is a guard, a blip is just what a bug that it caught looks like.
    # But one that cut log lines left with no shape has yet to be made.
    takes_blips = known is None or (memory.from_log and not cures)
    for failures in covered:
        flakes = [
            flake
            for flake in failures.flakes
            if flake.position in jobs and (takes_blips or flake.proof is not Proof.BLIP)
        ]
        trunk = _trunk_for(failures.history, timeline)
        for shape, alike in _by_shape(flakes).items():
            if shape in cures or _is_the_tests_own(alike, trunk, timeline):
                seen = max(_cure_in(flake, memory, retries) for flake in alike)
                cures[shape] = max(seen, cures.get(shape, seen))
        if retries and _worst_rate(failures.history, jobs, cures, timeline) ** retries > _BAD_LUCK:
            cures = dict.fromkeys(cures, Cure.FAILS)
    return KnownFlakes(retries, _most_needed(cures, covered))


def _by_shape(flakes: Sequence[Flake]) -> dict[str, list[Flake]]:
    by_shape = defaultdict(list)
    for flake in flakes:
        for shape in _shapes_of(flake):
            by_shape[shape].append(flake)
    return by_shape


def _shapes_of(flake: Flake) -> Sequence[str]:
    """Having no text is a way to fail, unless it was a log or a retry that dropped the text."""
    shapes = flake.result.shapes
    if not any(shapes) and flake.job.has_report and flake.proof is Proof.RERUN:
        return shapes
    return list(filter(None, shapes))


def _trunk_for(history: History, timeline: Timeline) -> BitMap:
    """The merge queue runs changes that may never land, so it counts only if nothing else runs the test."""
    landed = timeline.trunk - timeline.queue
    return landed if (history.ran & timeline.regular).intersect(landed) else timeline.trunk


def _is_the_tests_own(alike: Sequence[Flake], trunk: BitMap, timeline: Timeline) -> bool:
    """Whether flakes of one shape cannot all be the work of one bad change."""
    if any(flake.position in trunk and flake.proof is not Proof.BLIP for flake in alike):
        return True
    blips = {flake.job.run.sha for flake in alike if flake.proof is Proof.BLIP}
    branches = {flake.job.run.branch for flake in alike if flake.position not in timeline.trunk}
    return len(blips) >= _WITNESSES or len(branches) >= _WITNESSES


def _cure_in(flake: Flake, memory: Memory, retries: int) -> Cure:
    if flake.proof is Proof.RETRY:
        return Cure.WORKS
    if flake.proof is Proof.BLIP or flake.result.failures == 1:
        return Cure.UNSEEN
    # A guard gives a slow test fewer retries.
    was_guarded = memory.known_flakes and flake.job.run.created_at >= memory.since(flake.platform)
    return Cure.FAILS if was_guarded or flake.result.failures > retries else Cure.UNSEEN


def _worst_rate(history: History, jobs: BitMap, cures: Mapping[str, Cure], timeline: Timeline) -> float:
    """The share of tries that fail, in the lane where that is highest.

    Jobs in which it never passed are left out, or a breakage would loosen the guard that catches it.
    """
    cured = BitMap(
        job for job in history.failed & history.passed & jobs if history.results[job].shape in cures
    )
    rates = [0.0]
    for lane in timeline.lanes_of(cured).values():
        failures = sum(history.results[job].failures for job in cured & lane)
        passes = history.passed.intersection_cardinality(jobs & lane)
        rates.append(failures / (failures + passes + _ASSUMED_PASSES))
    return max(rates)


def _most_needed(cures: Mapping[str, Cure], covered: Sequence[Failures]) -> dict[str, Cure]:
    """Where there are too many shapes, those that have flaked most of late stay."""
    if len(cures) <= MAX_SHAPES:
        return dict(cures)
    recent = _by_shape([flake for failures in covered for flake in failures.flakes])
    commonest_first = sorted(cures, key=lambda shape: -len(recent.get(shape, ())))
    return {shape: cures[shape] for shape in commonest_first[:MAX_SHAPES]}
