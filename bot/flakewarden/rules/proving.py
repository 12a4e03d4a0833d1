"""Where a disabled test has to pass. Another job may run a namesake, or lack what makes the test flake."""

from collections.abc import Iterable

from pyroaring import BitMap

from flakewarden.model.issues import JobName
from flakewarden.rules.flakes import Flake
from flakewarden.rules.timeline import Timeline

_MOST_REMEMBERED = 20


def flaked_jobs(known: Iterable[JobName], flakes: Iterable[Flake], timeline: Timeline) -> tuple[JobName, ...]:
    """`known`, and those of `flakes`. A report that may be another job's names none."""
    lanes = {timeline.lanes[flake.position] for flake in flakes if flake.job.attributed}
    found = sorted({JobName(lane.workflow, lane.name) for lane in lanes})
    return tuple(dict.fromkeys([*known, *found]))[:_MOST_REMEMBERED]


class ProvingJobs:
    """The jobs in which a test flaked. One that no longer runs it yields to the others on its platform."""

    def __init__(self, flaked_in: Iterable[JobName], timeline: Timeline, seen: BitMap) -> None:
        """`seen` is the window's jobs that may hold the test: on trunk, unless trunk never runs it."""
        self._timeline = timeline
        self._flaked = {job: timeline.named(*job) & timeline.regular for job in flaked_in}
        self._seen = seen

    def awaited(self, place: BitMap) -> dict[JobName, BitMap]:
        """Those that still run among the jobs of one platform. Each has to pass the test."""
        there = {job: runs & place for job, runs in self._flaked.items()}
        return {job: runs for job, runs in there.items() if runs.intersect(self._seen)}

    def among(self, place: BitMap) -> BitMap:
        """The jobs of one platform whose passes count."""
        if not self.awaited(place):
            return place
        return BitMap.union(place - self._timeline.regular, *self._flaked.values()) & place
