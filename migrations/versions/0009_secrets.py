"""Secrets are cut from the failures and the tests' names that were stored with them."""

import json

from alembic import op

from flakewarden.db.rewriting import rewrite
from flakewarden.model.raw_issue import without_secrets
from flakewarden_shared.redaction import cut_from_name, cut_from_node_id, cut_secrets

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")
    for table, column, change in (
        ("results", "message", cut_secrets),
        ("results", "node_id", cut_from_node_id),
        ("tests", "suite", cut_from_name),
        ("tests", "name", cut_from_name),
        ("excerpts", "failures", _failures),
        ("sources", "problem", cut_secrets),
        ("issues", "body", without_secrets),
        ("unsent_comments", "body", cut_secrets),
    ):
        rewrite(connection, table, column, change)


def _failures(packed: str) -> str:
    failures = json.loads(packed)
    for fields in failures:
        fields[0], fields[1], fields[6] = *map(cut_from_name, fields[:2]), cut_secrets(fields[6])
    return json.dumps(failures)
