"""How far each run has been read."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, case, func, or_, select, update

from flakewarden.db.batches import batches
from flakewarden.db.database import Database
from flakewarden.db.runs import status_of
from flakewarden.db.schema import jobs, runs
from flakewarden.model.issues import LONG_AGO
from flakewarden.model.jobs import Conclusion, RunStatus

# GitHub gives up on a queued job after a day. A run stuck, or unreadable, so long holds nothing back.
STUCK_AFTER = timedelta(days=1)
_SEVERAL = 5


@dataclass(frozen=True)
class Unread:
    status: RunStatus
    read: int
    failing_since: datetime | None
    can_wait: bool = False  # all that is unread in it is green, and has been passed over


class Backlog:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id
        self._own = runs.c.repository_id == repository_id

    def unread(self, since: datetime) -> list[Unread]:
        """Trusted runs, newest first: they say what is true now, and a re-run may erase their artifacts."""
        return self._unread(runs.c.unread_since.is_not(None) | runs.c.passed_over, runs.c.created_at >= since)

    def unread_untrusted(self, since: datetime) -> list[Unread]:
        return self._unread(~runs.c.trusted, runs.c.created_at >= since)

    def unfinished(self, now: datetime) -> list[RunStatus]:
        """Less those that wait for approval, as most do for good. The sweep finds the others."""
        query = select(runs).where(self._own, _running(now), runs.c.conclusion != Conclusion.AWAITS_APPROVAL)
        with self._database.reading() as connection:
            return [status_of(row) for row in connection.execute(query)]

    def unread_since(self, connection: Connection, since: datetime, now: datetime) -> datetime | None:
        """When the oldest attempt that has results still to give began."""
        readable = func.coalesce(runs.c.failing_since > now - STUCK_AFTER, True)
        waiting = or_((runs.c.read < runs.c.finished) & readable, _running(now) & ~runs.c.idle)
        query = select(func.min(runs.c.unread_since)).where(
            self._own, runs.c.unread_since.is_not(None), runs.c.created_at >= since, waiting
        )
        moment: datetime | None = connection.scalar(query)
        return moment

    def last_unread_red(self, before: datetime) -> datetime:
        """When the last red run ended that grew too old to be read."""
        unread = (runs.c.unread_since.is_not(None), runs.c.read < runs.c.finished, runs.c.created_at < before)
        is_red = (runs.c.conclusion != Conclusion.SUCCESS) | (runs.c.attempt > 1)
        query = select(func.max(runs.c.updated_at)).where(self._own, *unread, is_red, ~runs.c.idle)
        with self._database.reading() as connection:
            return connection.scalar(query) or LONG_AGO

    def passed_over(self, connection: Connection, since: datetime) -> list[datetime]:
        """When the runs ended whose green jobs were left unread, in workflows that are known to run tests."""
        query = select(runs.c.updated_at).where(self._own, runs.c.passed_over, runs.c.created_at >= since)
        if not connection.execute(query.limit(1)).first():
            return []
        return sorted(
            connection.scalars(query.where(runs.c.workflow.in_(self._with_tests(connection, since))))
        )

    def others_waiting(self, since: datetime) -> int:
        """How many other repositories have runs to read."""
        waiting = (~self._own, runs.c.unread_since >= since, runs.c.read < runs.c.finished)
        with self._database.reading() as connection:
            return connection.scalar(select(func.count(runs.c.repository_id.distinct())).where(*waiting)) or 0

    def workflows_without_tests(self, since: datetime) -> set[str]:
        """Those of which several runs have been read whole, with no result in any."""
        read = (self._own, runs.c.created_at >= since, runs.c.read > 0, ~runs.c.passed_over, ~runs.c.idle)
        query = (
            select(runs.c.workflow).where(*read).group_by(runs.c.workflow).having(func.count() >= _SEVERAL)
        )
        with self._database.reading() as connection:
            return set(connection.scalars(query)) - self._with_tests(connection, since)

    def mark_read(self, status: RunStatus, *, whole: bool = True) -> None:
        later = case((runs.c.trusted & (runs.c.attempt > status.finished), runs.c.started_at))
        self._update(
            status,
            runs.c.read <= status.finished,
            read=status.finished,
            unread_since=later,
            failing_since=None,
            passed_over=status.run.trusted and not whole,
        )

    def mark_skimmed(self, statuses: Collection[RunStatus]) -> None:
        """First attempts that hold nothing to read. One that has been re-run meanwhile stays unread."""
        self._mark_unopened(statuses, passed_over=False)

    def pass_over(self, statuses: Collection[RunStatus]) -> None:
        """Green first attempts, for which no request can be spared now. They hold nothing back."""
        self._mark_unopened(statuses, passed_over=runs.c.trusted)

    def mark_unread(self, since: datetime) -> None:
        """Have runs looked at again. The artifacts that were read are still known, and count once."""
        listed = (self._own, runs.c.trusted, runs.c.read > 0, runs.c.created_at >= since)
        with self._database.writing() as connection:
            connection.execute(update(runs).where(*listed).values(read=0, unread_since=runs.c.created_at))

    def mark_failing(self, status: RunStatus, now: datetime) -> None:
        self._update(status, runs.c.failing_since.is_(None), failing_since=now)

    def _mark_unopened(
        self, statuses: Collection[RunStatus], passed_over: ColumnElement[bool] | bool
    ) -> None:
        values = {"read": 1, "unread_since": None, "failing_since": None, "passed_over": passed_over}
        for ids in batches(status.run.id for status in statuses):
            first_attempts = (self._own, runs.c.id.in_(ids), runs.c.attempt == 1)
            with self._database.writing() as connection:
                connection.execute(update(runs).where(*first_attempts).values(values))

    def _with_tests(self, connection: Connection, since: datetime) -> set[str]:
        with_results = select(jobs.c.run_id).where(
            jobs.c.repository_id == self._repository_id, jobs.c.ended_at >= since, jobs.c.ran.is_not(None)
        )
        query = select(runs.c.workflow).where(self._own, runs.c.id.in_(with_results)).distinct()
        return set(connection.scalars(query))

    def _unread(self, *conditions: ColumnElement[bool]) -> list[Unread]:
        query = select(runs).where(
            self._own, (runs.c.read < runs.c.finished) | runs.c.passed_over, *conditions
        )
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(runs.c.created_at.desc(), runs.c.id.desc()))
            return list(map(_unread_of, rows))

    def _update(self, status: RunStatus, condition: ColumnElement[bool], **values: Any) -> None:
        with self._database.writing() as connection:
            connection.execute(
                update(runs).where(self._own, runs.c.id == status.run.id, condition).values(values)
            )


def _unread_of(row: Row[Any]) -> Unread:
    read = 0 if row.passed_over else row.read
    return Unread(status_of(row), read, row.failing_since, can_wait=row.read == row.finished)


def _running(now: datetime) -> ColumnElement[bool]:
    return (runs.c.finished < runs.c.attempt) & (runs.c.started_at > now - STUCK_AFTER)
