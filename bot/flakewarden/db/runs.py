"""Which runs exist."""

from collections.abc import Collection, Iterable
from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, case, func, select

from flakewarden.db.database import Database
from flakewarden.db.schema import runs
from flakewarden.model.jobs import Conclusion, Run, RunStatus, Trigger
from flakewarden.model.policy import Policy
from flakewarden.rules import window

# As the column `event` holds them.
EVENTS = {
    Trigger.PUSH: "push",
    Trigger.PULL_REQUEST: "pull_request",
    Trigger.PULL_REQUEST_TARGET: "pull_request_target",
    Trigger.MERGE_QUEUE: "merge_group",
    Trigger.SCHEDULE: "schedule",
    Trigger.MANUAL: "workflow_dispatch",
    Trigger.OTHER: "other",
}
_TRIGGERS = {event: trigger for trigger, event in EVENTS.items()}


class Runs:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id
        self._own = runs.c.repository_id == repository_id
        self._newest = self._where(runs.c.trusted).order_by(runs.c.created_at.desc()).limit(window.MOST_RUNS)

    def note(self, statuses: Iterable[RunStatus]) -> None:
        """Record what a listing shows. A stale one moves nothing back."""
        listed = {status.run.id: status for status in statuses}
        with self._database.reading() as connection:
            known = {row.id: status_of(row) for row in connection.execute(self._where(runs.c.id.in_(listed)))}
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
        with self._database.reading() as connection, connection.execute(self._newest) as rows:
            return window.window_start(map(run_of, rows), policy, now)

    def read_from(self, policy: Policy, now: datetime) -> datetime:
        """When the oldest run that is worth listing and reading was created."""
        return min(now - policy.reach, max(self.window_start(policy, now), now - window.LONGEST_READ))

    def listed(self, since: datetime) -> dict[RunStatus, int]:
        """GitHub's runs, each with the last attempt that was read."""
        query = self._where(runs.c.attempt > 0, runs.c.created_at >= since)
        with self._database.reading() as connection:
            return {status_of(row): row.read for row in connection.execute(query)}

    def on_commit(self, sha: str, *, since: datetime) -> list[Run]:
        """GitHub's runs, oldest first. `sha` may be cut short."""
        found = (runs.c.attempt > 0, runs.c.created_at >= since, runs.c.sha.startswith(sha, autoescape=True))
        with self._database.reading() as connection:
            return [run_of(row) for row in connection.execute(self._where(*found).order_by("created_at"))]

    def among(self, ids: Collection[int]) -> list[RunStatus]:
        with self._database.reading() as connection:
            return [status_of(row) for row in connection.execute(self._where(runs.c.id.in_(ids)))]

    def _where(self, *conditions: ColumnElement[bool]) -> Any:
        return select(runs).where(self._own, *conditions)

    def _row(self, status: RunStatus) -> dict[str, Any]:
        row, run = asdict(status), status.run
        row |= row.pop("run")
        own = {
            "repository_id": self._repository_id,
            "event": EVENTS[row.pop("trigger")],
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


def status_of(row: Row[Any]) -> RunStatus:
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
