"""Which of a test's failures may have been one event, and so count once."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

from pyroaring import BitMap

from flakewarden.model.identity import TestId
from flakewarden.rules.evidence import Evidence
from flakewarden.rules.lanes import Lane
from flakewarden.rules.timeline import Timeline

# Long enough for nearly any outage to end; half of it lets far more healthy tests through.
OUTAGE_LASTS = timedelta(hours=12)
# After so many passes in a row, failing along with any other test is as odd as failing in a crowd.
STEADY_JOBS = 100


def find_outages(test: TestId, failures: BitMap, passed: BitMap, evidence: Evidence) -> dict[int, int]:
    """The failures that may be an outage's, each with the first of that outage. A retry may pass in one."""
    jobs = evidence.timeline.jobs
    outages: dict[int, int] = {}
    previous, first = 0, None
    for position in failures & evidence.timeline.crowded:
        if first is None or jobs[position].ended_at - jobs[first].ended_at > OUTAGE_LASTS:
            was_steady = passed.range_cardinality(previous, position) >= STEADY_JOBS
            first = position if was_steady or evidence.failed_in_a_crowd(test, position) else None
        if first is not None:
            outages[position] = first
        previous = position
    return outages


def find_episodes(
    failures: Iterable[int], passed: BitMap, outages: Mapping[int, int], timeline: Timeline
) -> list[list[int]]:
    """Failures in one run or one outage belong together, and so do those with no pass between them."""
    episodes: list[list[int]] = []
    by_run: dict[int, list[int]] = {}
    by_outage: dict[int | None, list[int]] = {}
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
        episode = episode or by_outage.get(outages.get(position))
        if episode is None:
            episodes.append(episode := [])
        episode.append(position)
        by_run[run] = episode
        if position in outages:
            by_outage.setdefault(outages[position], episode)
    return episodes
