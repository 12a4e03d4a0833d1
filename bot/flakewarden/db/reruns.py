"""The re-runs that the bot has asked for. GitHub has no idempotency key, so a row is written first."""

from dataclasses import asdict
from datetime import datetime

from sqlalchemy import delete, select, update

from flakewarden.db.database import Database
from flakewarden.db.schema import reruns
from flakewarden.model.reruns import Answer, Rerun


class RerunLog:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._own = database, {"repository_id": repository_id}

    def since(self, moment: datetime) -> list[Rerun]:
        query = select(reruns).filter_by(**self._own).where(reruns.c.asked_at >= moment)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(reruns.c.asked_at, reruns.c.run_id))
            return [
                Rerun(row.run_id, row.asked_at, row.from_fork, row.reason, Answer(row.answer)) for row in rows
            ]

    def claim(self, rerun: Rerun) -> bool:
        """False if its run has a row already."""
        insert = self._database.insert(reruns).values(self._own | asdict(rerun)).on_conflict_do_nothing()
        with self._database.writing() as connection:
            return connection.scalar(insert.returning(reruns.c.run_id)) is not None

    def note_answer(self, run_id: int, answer: Answer) -> None:
        with self._database.writing() as connection:
            connection.execute(update(reruns).filter_by(**self._own, run_id=run_id).values(answer=answer))

    def withdraw(self, run_id: int) -> None:
        """Only for a request that is known not to have landed."""
        with self._database.writing() as connection:
            connection.execute(delete(reruns).filter_by(**self._own, run_id=run_id))
