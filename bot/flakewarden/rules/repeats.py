"""What repeating a test shows. Tries in one job share their order, their seeds and their machine."""

from pyroaring import BitMap

from flakewarden.model.guards import Cure
from flakewarden.model.issues import Memory
from flakewarden.rules.evidence import History
from flakewarden.rules.timeline import Timeline
from flakewarden_shared.proof import tries_to_prove

_ENOUGH_REPEATS = 20
_OFTEN = 4  # a test that fails one try in so many outlasts its retries by chance


def tries_are_independent(memory: Memory, history: History, timeline: Timeline) -> bool:
    """Whether the flake is known to come and go within one job, and nothing says that a job decides it."""
    cures = memory.known_flakes.cures if memory.known_flakes else {}
    if Cure.FAILS in cures.values() and not 0 < memory.fails_one_in <= _OFTEN:
        return False
    enough = tries_to_prove(memory.fails_one_in, at_least=_ENOUGH_REPEATS)
    if passes_alone(history, timeline.usable, timeline, enough=enough) or _has_fixed_cause(history, timeline):
        return False

    ways = set(cures) or _shapes_in(history.failed & timeline.usable & timeline.trunk, history)
    cured = {shape for shape, cure in cures.items() if cure is Cure.WORKS}
    cured |= _shapes_in(history.failed & history.passed & timeline.usable, history)
    return bool(ways) and ways <= cured


def passes_alone(
    history: History, jobs: BitMap, timeline: Timeline, *, enough: int = _ENOUGH_REPEATS
) -> bool:
    """It never fails when repeated, yet has failed since in a regular job there, so it is not just fixed."""
    alone = (history.ran & jobs & timeline.trunk) - timeline.regular
    if history.failed & alone or history.passes(alone & history.clean, timeline) < enough:
        return False
    there = timeline.on({timeline.lanes[position].platform for position in alone})
    in_suite = history.failed & jobs & timeline.regular & timeline.trunk & there
    return bool(in_suite) and in_suite.max() > alone.min()


def _has_fixed_cause(history: History, timeline: Timeline) -> bool:
    """Whether a search in new processes made it fail, where the repeats of that same job did not."""
    searched = (timeline.usable & timeline.trunk) - timeline.regular - history.failed
    return any(result.cause for position, result in history.results.items() if position in searched)


def _shapes_in(jobs: BitMap, history: History) -> set[str]:
    return {shape for job in jobs for shape in history.results[job].shapes}
