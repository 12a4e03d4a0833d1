"""Which runs exist, and which of their attempts have been read."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, case, func, literal, or_, select, update

from flakewarden.db.advice import AdviceLog
from flakewarden.db.batches import batches
from flakewarden.db.database import Database
from flakewarden.db.reruns import RerunLog
from flakewarden.db.schema import jobs, runs, sources
from flakewarden.model.issues import LONG_AGO
from flakewarden.model.jobs import Conclusion, Run, RunStatus, Trigger
from flakewarden.model.policy import Policy
from flakewarden.rules import window

# GitHub gives up on a queued job after a day. A run stuck, or unreadable, so long holds nothing back.
STUCK_AFTER = timedelta(days=1)

_SEVERAL = 5

# As the column `event` holds them.
_EVENTS = {
    Trigger.PUSH: "push",
    Trigger.PULL_REQUEST: "pull_request",
    Trigger.PULL_REQUEST_TARGET: "pull_request_target",
    Trigger.MERGE_QUEUE: "merge_group",
    Trigger.SCHEDULE: "schedule",
    Trigger.MANUAL: "workflow_dispatch",
    Trigger.OTHER: "other",
}
_TRIGGERS = {event: trigger for trigger, event in _EVENTS.items()}


@dataclass(frozen=True)
class Unread:
    status: RunStatus
    read: int
    failing_since: datetime | None
    can_wait: bool = False  # all that is unread in it is green, and has been passed over


class Runs:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id
        self._own = runs.c.repository_id == repository_id
        self.advice = AdviceLog(database, repository_id)
        self.reruns = RerunLog(database, repository_id)

    def note(self, statuses: Iterable[RunStatus]) -> None:
        """Record what a listing shows. A stale one moves nothing back."""
        listed = {status.run.id: status for status in statuses}
        with self._database.reading() as connection:
            known = {row.id: _status(row) for row in connection.execute(self._where(runs.c.id.in_(listed)))}
        rows = [self._row(listed[run_id]) for run_id in sorted(listed) if listed[run_id] != known.get(run_id)]
        if not rows:
            return
        insert = self._database.insert(runs)
        new = insert.excluded
        changed = {name: new[name] for name in rows[0] if name not in ("read", "unread_since")}
        restarted = case((runs.c.trusted & (new.attempt > runs.c.read), new.started_at))
        unread_since = func.coalesce(runs.c.unread_since, restarted)
        statement = insert.on_conflict_do_update(
            index_elements=["repository_id", "id"],
            set_=changed | {"unread_since": unread_since},
            where=(new.attempt >= runs.c.attempt) & (new.finished >= runs.c.finished),
        )
        with self._database.writing() as connection:
            connection.execute(statement, rows)

    def add(self, run: Run, url: str, *, branch_guessed: bool = False) -> None:
        """A run that no listing has shown, and may never: its reports were handed to us."""
        row = self._row(RunStatus(run, 0, 0, run.created_at, run.created_at, url))
        row |= {"unread_since": None, "branch_guessed": branch_guessed}
        statement = self._database.insert(runs).on_conflict_do_update(
            index_elements=["repository_id", "id"],
            set_={"created_at": run.created_at},
            # Its earliest report dates it, in whichever order they come.
            where=(runs.c.attempt == 0) & (runs.c.created_at > run.created_at),
        )
        with self._database.writing() as connection:
            connection.execute(statement, row)

    def window_start(self, policy: Policy, now: datetime) -> datetime:
        query = self._where(runs.c.trusted).order_by(runs.c.created_at.desc()).limit(window.MOST_RUNS)
        with self._database.reading() as connection, connection.execute(query) as rows:
            return window.window_start(map(run_of, rows), policy, now)

    def read_from(self, policy: Policy, now: datetime) -> datetime:
        """When the oldest run that is worth listing and reading was created."""
        return min(now - policy.reach, max(self.window_start(policy, now), now - window.LONGEST_READ))

    def unread(self, since: datetime) -> list[Unread]:
        """Trusted runs, newest first: they say what is true now, and a re-run may erase their artifacts."""
        return self._unread(runs.c.unread_since.is_not(None) | runs.c.passed_over, runs.c.created_at >= since)

    def unread_untrusted(self, since: datetime) -> list[Unread]:
        return self._unread(~runs.c.trusted, runs.c.created_at >= since)

    def listed(self, since: datetime) -> dict[RunStatus, int]:
        """GitHub's runs, each with the last attempt that was read."""
        query = self._where(runs.c.attempt > 0, runs.c.created_at >= since)
        with self._database.reading() as connection:
            return {_status(row): row.read for row in connection.execute(query)}

    def on_commit(self, sha: str, *, since: datetime) -> list[Run]:
        """GitHub's runs, oldest first. `sha` may be cut short."""
        found = (runs.c.attempt > 0, runs.c.created_at >= since, runs.c.sha.startswith(sha, autoescape=True))
        with self._database.reading() as connection:
            return [run_of(row) for row in connection.execute(self._where(*found).order_by("created_at"))]

    def unfinished(self, now: datetime) -> list[RunStatus]:
        """Less those that wait for approval, as most do for good. The sweep finds the others."""
        query = self._where(_running(now), runs.c.conclusion != Conclusion.AWAITS_APPROVAL)
        with self._database.reading() as connection:
            return [_status(row) for row in connection.execute(query)]

    def among(self, ids: Collection[int]) -> list[RunStatus]:
        with self._database.reading() as connection:
            return [_status(row) for row in connection.execute(self._where(runs.c.id.in_(ids)))]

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

    def sources(self, run: Run) -> set[str]:
        query = select(sources.c.key).filter_by(repository_id=self._repository_id, run_id=run.id)
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def sources_starting(self, start: str) -> set[tuple[int, str]]:
        """Each with its run's id."""
        query = select(sources.c.run_id, sources.c.key).filter_by(repository_id=self._repository_id)
        with self._database.reading() as connection:
            return {
                (run_id, key)
                for run_id, key in connection.execute(query.where(sources.c.key.startswith(start)))
            }

    def has_uploads(self, run: Run) -> bool:
        """Whether reports were handed to us for its commit, which they may name by a short hash."""
        query = self._where(runs.c.id < 0, literal(run.sha).startswith(runs.c.sha))
        with self._database.reading() as connection:
            return connection.execute(query.limit(1)).first() is not None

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
        query = self._where((runs.c.read < runs.c.finished) | runs.c.passed_over, *conditions)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(runs.c.created_at.desc(), runs.c.id.desc()))
            return [
                Unread(
                    _status(row),
                    0 if row.passed_over else row.read,
                    row.failing_since,
                    row.read == row.finished,
                )
                for row in rows
            ]

    def _where(self, *conditions: ColumnElement[bool]) -> Any:
        return select(runs).where(self._own, *conditions)

    def _update(self, status: RunStatus, condition: ColumnElement[bool], **values: Any) -> None:
        with self._database.writing() as connection:
            connection.execute(
                update(runs).where(self._own, runs.c.id == status.run.id, condition).values(values)
            )

    def _row(self, status: RunStatus) -> dict[str, Any]:
        row, run = asdict(status), status.run
        row |= row.pop("run")
        own = {
            "repository_id": self._repository_id,
            "event": _EVENTS[row.pop("trigger")],
            "trusted": run.trusted,
            "read": 0,
            "unread_since": run.created_at if run.trusted else None,
        }
        return row | own


def run_of(row: Row[Any]) -> Run:
    return Run(
        row.id,
        row.workflow,
        _TRIGGERS.get(row.event, Trigger.OTHER),
        row.branch,
        row.sha,
        row.created_at,
        row.from_fork,
        row.workflow_name,
        row.owner,
    )


def _status(row: Row[Any]) -> RunStatus:
    return RunStatus(
        run_of(row),
        row.attempt,
        row.finished,
        row.started_at,
        row.updated_at,
        row.url,
        row.idle,
        Conclusion(row.conclusion),
    )


def _running(now: datetime) -> ColumnElement[bool]:
    return (runs.c.finished < runs.c.attempt) & (runs.c.started_at > now - STUCK_AFTER)
