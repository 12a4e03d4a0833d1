"""Each failure has a shape. Those already stored get theirs from the text that was kept."""

import json

import sqlalchemy as sa
from alembic import op

from flakewarden.db.rewriting import rewrite
from flakewarden_shared.failures import shape_id

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("results", sa.Column("shape", sa.Text, nullable=False, server_default=""))
    op.add_column("results", sa.Column("later_shapes", sa.Text, nullable=False, server_default="[]"))
    rewrite(op.get_bind(), "results", "message", shape_id, into="shape")
    rewrite(op.get_bind(), "excerpts", "failures", _with_shapes)


def _with_shapes(failures: str) -> str:
    return json.dumps([[*fields, [shape_id(fields[6])]] for fields in json.loads(failures)])
