"""Jobs by when their runs were created, which a slow job or a re-run sets apart from when they ended."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from pyroaring import BitMap

from flakewarden.model.jobs import Job


class RunOrder:
    """Some of a timeline's `jobs`, as positions."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = jobs
        self._order = array("I")
        self._last_key: tuple[datetime, int, int] | None = None
        # How long after its run's creation a job has ended. This ties the order of runs to that of jobs.
        self.least_lag = self.most_lag = timedelta(0)

    def add(self, position: int) -> None:
        job = self._jobs[position]
        key = job.run.created_at, job.run.id, position
        if self._last_key and key < self._last_key:
            insort(self._order, position, key=self._key)
        else:
            self._order.append(position)
            self._last_key = key
        lag = job.ended_at - job.run.created_at
        if not self.least_lag <= lag <= self.most_lag:
            self.least_lag, self.most_lag = min(self.least_lag, lag), max(self.most_lag, lag)

    def created_between(self, first: datetime, last: datetime) -> BitMap:
        start = bisect_left(self._order, first, key=self._created_at)
        end = bisect_right(self._order, last, key=self._created_at)
        return BitMap(self._order[start:end])

    def newest_first(self, among: BitMap, *, back_from: int | None = None) -> Iterator[int]:
        """Those that are in `among`. It looks only where they can be."""
        if not among:
            return iter(())
        order = self._order
        end = len(order) if back_from is None else bisect_right(order, self._key(back_from), key=self._key)
        oldest = self._jobs[among.min()].ended_at - self.most_lag
        newest = self._jobs[among.max()].ended_at - self.least_lag
        start = bisect_left(order, oldest, hi=end, key=self._created_at)
        end = bisect_right(order, newest, lo=start, hi=end, key=self._created_at)
        return filter(among.__contains__, map(order.__getitem__, reversed(range(start, end))))

    def _created_at(self, position: int) -> datetime:
        return self._jobs[position].run.created_at

    def _key(self, position: int) -> tuple[datetime, int, int]:
        run = self._jobs[position].run
        return run.created_at, run.id, position
