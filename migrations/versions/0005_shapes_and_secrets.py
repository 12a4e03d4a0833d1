"""What was stored before gets its shapes and hashes, and loses its secrets.

It calls the product's own functions, since old rows must agree with those that are stored next.
"""

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

from flakewarden.db.name_hashes import name_hash, stem_hash
from flakewarden.model.raw_issue import without_secrets
from flakewarden_shared.failures import shape_id
from flakewarden_shared.redaction import cut_from_name, cut_from_node_id, cut_secrets

revision = "0005"
down_revision = "0004"

_BATCH = 500
_Row = sa.Row[Any]
_Values = dict[str, Any]


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("PRAGMA secure_delete = ON")
    op.execute(
        "UPDATE repositories SET next_test = "
        "(SELECT coalesce(max(number) + 1, 0) FROM tests WHERE repository_id = repositories.id)"
    )
    _rewrite("tests", _test)
    _rewrite("results", _result)
    _rewrite("excerpts", _excerpt)
    _rewrite("sources", lambda row: {"problem": cut_secrets(row.problem)})
    _rewrite("issues", lambda row: {"body": without_secrets(row.body)})
    _rewrite("unsent_comments", lambda row: {"body": cut_secrets(row.body)})


def _test(row: _Row) -> _Values:
    suite, name = cut_from_name(row.suite), cut_from_name(row.name)
    return {"suite": suite, "name": name, "name_hash": name_hash(name), "stem_hash": stem_hash(name)}


def _result(row: _Row) -> _Values:
    return {
        "shape": shape_id(row.message) if row.message else "",
        "message": cut_secrets(row.message),
        "node_id": cut_from_node_id(row.node_id),
    }


def _excerpt(row: _Row) -> _Values:
    if row.failures is None:  # the row of the job itself
        return {"failures": None}
    failures = [_failure(fields) for fields in json.loads(row.failures)]
    return {"failures": json.dumps(failures, ensure_ascii=False)}


def _failure(fields: list[Any]) -> list[Any]:
    suite, name, *counts, message = fields
    return [cut_from_name(suite), cut_from_name(name), *counts, cut_secrets(message), [shape_id(message)]]


def _rewrite(table_name: str, new_values: Callable[[_Row], _Values]) -> None:
    """In batches, as a table may not fit in memory."""
    connection = op.get_bind()
    table = sa.Table(table_name, sa.MetaData(), autoload_with=connection, resolve_fks=False)
    key = {f"old_{column.name}": column for column in table.primary_key}
    update = table.update().where(*(column == sa.bindparam(name) for name, column in key.items()))
    batch = first = sa.select(table).order_by(*key.values()).limit(_BATCH)
    while rows := connection.execute(batch).all():
        keys = [{name: row._mapping[column] for name, column in key.items()} for row in rows]
        connection.execute(update, [found | new_values(row) for found, row in zip(keys, rows, strict=True)])
        batch = first.where(sa.tuple_(*key.values()) > tuple(keys[-1].values()))
