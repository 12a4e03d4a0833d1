"""A repeated test's result holds the cause that a search found for its flake."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("results", sa.Column("cause", sa.Text, nullable=False, server_default=""))
