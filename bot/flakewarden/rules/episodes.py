"""Which of a test's failures may have had one cause, and so count once."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

from pyroaring import BitMap

from flakewarden.rules.lanes import Lane
from flakewarden.rules.timeline import Timeline

# Long enough for nearly any outage to end; half of it lets far more healthy tests through.
BURST = timedelta(hours=12)
STEADY_JOBS = 100


def find_bursts(failures: BitMap, passed: BitMap, timeline: Timeline) -> dict[int, int]:
    """The failures that may be a small outage, each with the first of its burst.

    A burst begins when a steady test fails along with another. A retry may pass in an outage too.
    """
    jobs = timeline.jobs
    bursts: dict[int, int] = {}
    previous = first = None
    for position in failures & timeline.crowded:
        ended = jobs[position].ended_at
        rested = previous is None or ended - jobs[previous].ended_at > BURST
        if rested and passed.range_cardinality(previous or 0, position) >= STEADY_JOBS:
            first = position
        if first is not None and ended - jobs[first].ended_at <= BURST:
            bursts[position] = first
        previous = position
    return bursts


def find_episodes(
    failures: Iterable[int], passed: BitMap, bursts: Mapping[int, int], timeline: Timeline
) -> list[list[int]]:
    """Failures in one run or one burst belong together, and so do those with no pass between them."""
    episodes: list[list[int]] = []
    by_run: dict[int, list[int]] = {}
    by_burst: dict[int | None, list[int]] = {}
    # A pass is looked for in the failure's own lane, and in any.
    passes: dict[Lane | None, BitMap] = {None: passed}
    last_in: dict[Lane | None, int] = {}
    for position in sorted(failures):
        lane, run = timeline.lanes[position], timeline.jobs[position].run.id
        if lane not in passes:
            passes[lane] = passed & timeline.in_lane(position)
        episode = by_run.get(run)
        for scope in (lane, None):
            last, last_in[scope] = last_in.get(scope), position
            if not episode and last is not None and not passes[scope].range_cardinality(last, position):
                episode = by_run[timeline.jobs[last].run.id]
        episode = episode or by_burst.get(bursts.get(position))
        if episode is None:
            episodes.append(episode := [])
        episode.append(position)
        by_run[run] = episode
        if position in bursts:
            by_burst.setdefault(bursts[position], episode)
    return episodes
