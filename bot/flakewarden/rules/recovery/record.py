"""Which of a disabled test's passes and failures bear on its recovery."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from pyroaring import BitMap

from flakewarden.model.guards import is_caught
from flakewarden.model.issues import LONG_AGO, JobName, Memory, State
from flakewarden.rules.evidence import Evidence, History
from flakewarden.rules.flakes import Flake, Proof
from flakewarden.rules.recovery.places import find_places
from flakewarden.rules.timeline import union


class TrackRecord:
    """What one disabled test has done. Each set of jobs is a bitmap of the timeline's positions."""

    def __init__(
        self, memory: Memory, history: History, flakes: Iterable[Flake], evidence: Evidence, start: datetime
    ) -> None:
        """`start` is that of the window."""
        timeline = evidence.timeline
        self.memory, self.history, self.evidence, self.timeline = memory, history, evidence, timeline
        self.is_muted = memory.state is State.MUTED
        self.changed_at = max(map(memory.since, memory.platforms), default=LONG_AGO)

        # Trunk has the last word, unless it never runs the test.
        self.runs_on_trunk = self._runs_on_trunk()
        self.deciding = timeline.regular if self.is_muted and not self.runs_on_trunk else timeline.trunk

        recent = timeline.started_since(start)
        self.window = recent & timeline.usable
        self.places = find_places(memory, history, timeline, recent=recent, deciding=self.deciding)
        self.counted = union(place.counted for place in self.places.values())
        proving = union(place.proving for place in self.places.values())
        self.passes = history.clean & evidence.settled & proving

        # Of any age. Other failures are the work of bugs, which say nothing of whether its flake is gone.
        self.own_failures = self._own_failures(flakes)
        # The failures that restart its count.
        if self.is_muted:
            self.setbacks = self.own_failures & self.counted & (timeline.trunk | timeline.regular)
        else:  # it runs on a branch only while someone works on it
            self.setbacks = history.failed & self.counted & timeline.trunk

        # A flake that depends on order passes alone, so repeats tell something only where it has shown.
        self.fails_alone_in = self._fails_alone_in() if self.is_muted else ()
        repeating = union(timeline.named(*job) for job in self.fails_alone_in)
        self.telling = timeline.regular | (repeating & timeline.trunk)

    def _runs_on_trunk(self) -> bool:
        memory = self.memory
        flaked_there = memory.first_flake is not None and not memory.branches_only
        is_known = memory.progress.runs_on_trunk or flaked_there
        return is_known or self.history.reported.intersect(self.timeline.trunk)

    def _own_failures(self, flakes: Iterable[Flake]) -> BitMap:
        """Those that may be its flake. With no guard, or no shape, nothing tells that from a bug."""
        if self.memory.known_flakes is None:
            return self.history.failed
        guard, results = self.memory.known_flakes.guard, self.history.results
        blips, proved = BitMap(), self.history.failed & self.history.passed
        blipped_on: defaultdict[str, set[str]] = defaultdict(set)  # commits, by shape
        for flake in flakes:
            if flake.proof is Proof.BLIP:
                blips.add(flake.position)
                blipped_on[flake.result.shape].add(flake.job.run.sha)
            else:
                proved.add(flake.position)

        def is_own(position: int) -> bool:
            result = results[position]
            if not guard.shapes.isdisjoint(result.shapes):
                return position in proved or position in blips or not is_caught(result, guard)
            # One blip in a new way may be a revert, and a branch's flake that branch's own bug.
            recurs = position in blips and len(blipped_on[result.shape]) > 1
            return "" in result.shapes or recurs or (position in proved and position in self.deciding)

        return BitMap(filter(is_own, self.history.failed))

    def _fails_alone_in(self) -> tuple[JobName, ...]:
        jobs = self.timeline.names_of(self.setbacks - self.timeline.regular)
        return tuple(sorted({*self.memory.progress.fails_alone_in, *jobs}))
