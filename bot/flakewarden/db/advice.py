"""What was last said of each branch."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, delete, select

from flakewarden.db.database import Database
from flakewarden.db.schema import advice
from flakewarden.model.pull_requests import PullRequest
from flakewarden_shared.fixes import Fixes


@dataclass(frozen=True)
class Advice:
    """A row of `schema.advice`."""

    pull: PullRequest | None = None
    newest: int = 0
    digest: str = ""  # of what was said; empty while some of it is still owed to GitHub
    passed: bool = False
    commented: bool = False  # or may have


class AdviceLog:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database, self._repository_id = database, repository_id

    def all(self) -> dict[str, Advice]:
        with self._database.reading() as connection:
            rows = connection.execute(select(advice).filter_by(repository_id=self._repository_id))
            return {row.head: _advice(row) for row in rows}

    def save(self, head: str, given: Advice) -> None:
        values = dict(vars(given))
        pull = values.pop("pull")
        values |= {
            "number": pull and pull.number,
            "base": pull and pull.base,
            "fixes": pull and tuple(map(str, sorted(pull.fixes.issues))),
            "wording": pull and pull.fixes.wording,
        }
        insert = self._database.insert(advice).values(repository_id=self._repository_id, head=head, **values)
        with self._database.writing() as connection:
            connection.execute(
                insert.on_conflict_do_update(index_elements=list(advice.primary_key), set_=values)
            )

    def forget(self, head: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(advice).filter_by(repository_id=self._repository_id, head=head))


def _advice(row: Row[Any]) -> Advice:
    fixes = Fixes(frozenset(map(int, row.fixes or ())), row.wording or "")
    pull = PullRequest(row.number, row.base, fixes) if row.number else None
    return Advice(pull, row.newest, row.digest, row.passed, row.commented)
