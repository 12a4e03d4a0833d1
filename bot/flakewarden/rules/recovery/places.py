"""Where a disabled test has to pass. Another job may run a namesake, or lack what makes the test flake."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pyroaring import BitMap

from flakewarden.model.issues import JobName, Memory, State
from flakewarden.model.platforms import EVERYWHERE
from flakewarden.rules.evidence import History
from flakewarden.rules.flakes import Flake
from flakewarden.rules.timeline import Timeline, union

_MOST_REMEMBERED = 20


@dataclass(frozen=True)
class Place:
    """One platform on which a test has to recover."""

    counted: BitMap  # the usable jobs of the runs created since its state there last changed
    proving: BitMap  # the jobs whose passes say something
    awaited: Mapping[JobName, BitMap]  # those in which it flaked, if they still run it: each has to pass it


def flaked_jobs(known: Iterable[JobName], flakes: Iterable[Flake], timeline: Timeline) -> tuple[JobName, ...]:
    """`known`, and those of `flakes`. A report that may be another job's names none."""
    lanes = {timeline.lanes[flake.position] for flake in flakes if flake.job.attributed}
    found = sorted(lane.job for lane in lanes)
    return tuple(dict.fromkeys([*known, *found]))[:_MOST_REMEMBERED]


def find_places(
    memory: Memory, history: History, timeline: Timeline, *, recent: BitMap, deciding: BitMap
) -> dict[str, Place]:
    """By platform. A job that has not run the test among the `recent` ones yields to the others there."""
    flaked_in = {job: timeline.named(*job) & timeline.regular for job in memory.flaked_in}
    may_still_run_it = recent & deciding & (history.reported | timeline.unreported)
    places = {}
    for platform, jobs in _platforms(memory, history, timeline, recent).items():
        there = {job: runs & jobs for job, runs in flaked_in.items()}
        awaited = {job: runs for job, runs in there.items() if runs.intersect(may_still_run_it)}
        places[platform] = Place(
            counted=jobs & timeline.usable & timeline.started_since(memory.since(platform)),
            proving=union([*there.values(), jobs - timeline.regular]) if awaited else jobs,
            awaited=awaited,
        )
    return places


def _platforms(memory: Memory, history: History, timeline: Timeline, recent: BitMap) -> dict[str, BitMap]:
    """With the jobs of each. "Everywhere" means the platforms that run the test."""
    if EVERYWHERE not in memory.platforms:
        return {name: timeline.on([name]) for name in memory.platforms}
    if memory.state is State.MUTED:
        # Rerun-disabled jobs alone may never close it, so a platform with no others must not hold it back.
        recent = recent & timeline.regular
    running = history.ran & recent & timeline.usable
    if running:
        concluded = recent & timeline.trunk & timeline.concluded
        running |= _with_lost_reports(concluded, history, memory.flaked_in, timeline)
    return {name: jobs for name, jobs in sorted(timeline.by_platform.items()) if jobs.intersect(running)}


def _with_lost_reports(
    among: BitMap, history: History, flaked_in: Iterable[JobName], timeline: Timeline
) -> BitMap:
    """The jobs that should run the test, but never have a whole report. That is no sign that it has left.

    A job should if the test flaked in it, or if a report shows the test in any leg of its matrix.
    """
    unreported = among & timeline.unreported
    if not unreported:
        return unreported
    expected = set(flaked_in)
    reported = history.ran - timeline.unreported
    for legs in timeline.matrices.values():
        if any(timeline.named(*leg).intersect(reported) for leg in legs):
            expected |= legs
    runs = (timeline.named(*job) & among for job in expected)
    return union(jobs for jobs in runs if jobs <= unreported)
