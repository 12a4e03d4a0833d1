"""Which tests there are, when some names are never seen twice: a parameter may hold a date or a random id."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from pyroaring import BitMap

from flakewarden.rules.timeline import Timeline, union

MIN_RUNS_WITH_NEW_IDS = 3


class Held(NamedTuple):
    """The numbers of one job's tests."""

    position: int
    ran: BitMap
    skipped: BitMap


class Census:
    def __init__(self, timeline: Timeline, counted: BitMap, jobs: Iterable[Held]) -> None:
        """`jobs` come run by run. The tests of those that are `counted` make up `test_count`."""
        self.present, self._lasting = BitMap(), BitMap()
        self._fullest: dict[tuple[str, str], BitMap] = {}  # of the counted jobs of each name
        self._runs = 0
        for _, of_run in groupby(jobs, key=lambda held: timeline.jobs[held.position].run.id):
            in_run = BitMap()
            for position, ran, skipped in of_run:
                job, tests = timeline.jobs[position], ran | skipped
                in_run |= tests
                if job.reading and job.reading.from_log:  # it may name a test only when it fails
                    self._lasting |= tests
                name = (job.run.workflow, job.name)
                if position in counted and len(tests) >= len(self._fullest.get(name, ())):
                    self._fullest[name] = tests
            self._lasting |= self.present & in_run
            self.present |= in_run
            self._runs += 1

    @property
    def seen_once(self) -> BitMap:
        return self.present - self._lasting

    @property
    def test_count(self) -> int:
        """Each job counts with one of its runs, so old names do not pile up."""
        tests = union(self._fullest.values())
        if self._runs == 1:
            return len(tests)
        return max([len(tests & self._lasting), *map(len, self._fullest.values())])


def has_ever_new_ids(runs_with_new_ids: int, runs: int) -> bool:
    """Of a test with parameters. A case that someone adds is seen again, and so is new only for a while."""
    return runs_with_new_ids >= max(MIN_RUNS_WITH_NEW_IDS, runs / 2)
