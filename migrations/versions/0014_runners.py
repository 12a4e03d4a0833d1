"""A failure remembers its runner, since a JavaScript or Rust test's name does not tell it."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("results", sa.Column("runner", sa.Text, nullable=False, server_default=""))
