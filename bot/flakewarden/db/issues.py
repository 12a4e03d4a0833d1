"""The copy of a repository's issues, who may write them, and the comments that they still lack."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Select, Table, delete, select

from flakewarden.db.database import Database
from flakewarden.db.schema import authors, fixing_pulls, issues, unsent_comments
from flakewarden.model.pull_requests import FixingPull
from flakewarden.model.raw_issue import RawIssue
from flakewarden_shared.fixes import Fixes


@dataclass(frozen=True)
class Author:
    login: str
    can_write: bool
    checked_at: datetime


class Issues:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id

    def all(self) -> tuple[dict[int, RawIssue], dict[str, Author]]:
        def query(table: Table, record: type[RawIssue | Author]) -> Select[*tuple[Any, ...]]:
            columns = (table.c[field.name] for field in fields(record))
            return select(*columns).where(table.c.repository_id == self._repository_id)

        with self._database.reading() as connection:
            return (
                {row.number: RawIssue(*row) for row in connection.execute(query(issues, RawIssue))},
                {row.login: Author(*row) for row in connection.execute(query(authors, Author))},
            )

    def save(self, changed: Iterable[RawIssue], checked: Iterable[Author] = ()) -> None:
        """In one transaction, so that a reader never finds an issue without its author."""
        with self._database.writing() as connection:
            for table, records in ((issues, changed), (authors, checked)):
                rows = [{"repository_id": self._repository_id, **asdict(record)} for record in records]
                if rows:
                    insert = self._database.insert(table)
                    upsert = insert.on_conflict_do_update(
                        index_elements=list(table.primary_key), set_=dict(insert.excluded.items())
                    )
                    connection.execute(upsert, rows)

    def fixing_pulls(self) -> list[FixingPull]:
        query = select(fixing_pulls).filter_by(repository_id=self._repository_id).order_by("number")
        with self._database.reading() as connection:
            return [
                FixingPull(row.number, Fixes(frozenset(map(int, row.fixes)), row.wording), row.merged_at)
                for row in connection.execute(query)
            ]

    def set_fixing_pulls(self, pulls: Mapping[int, FixingPull | None]) -> None:
        """By number. None forgets one."""
        stored = {pull.number: pull for pull in self.fixing_pulls()} if pulls else {}
        for number, pull in pulls.items():
            if pull == stored.get(number):
                continue
            key = {"repository_id": self._repository_id, "number": number}
            with self._database.writing() as connection:
                connection.execute(delete(fixing_pulls).filter_by(**key))
                if pull:
                    closed = tuple(map(str, sorted(pull.fixes.issues)))
                    values = {"fixes": closed, "wording": pull.fixes.wording, "merged_at": pull.merged_at}
                    connection.execute(fixing_pulls.insert().values(**key, **values))

    def unsent_comments(self) -> dict[int, str]:
        query = select(unsent_comments).filter_by(repository_id=self._repository_id)
        with self._database.reading() as connection:
            return {row.number: row.body for row in connection.execute(query)}

    def set_unsent_comment(self, number: int, body: str | None) -> None:
        key = {"repository_id": self._repository_id, "number": number}
        with self._database.writing() as connection:
            connection.execute(delete(unsent_comments).filter_by(**key))
            if body:
                connection.execute(unsent_comments.insert().values(**key, body=body))
