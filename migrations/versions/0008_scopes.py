"""A test may have a scope, which tells it from its namesakes."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("tests", sa.Column("scope", sa.Text, nullable=False, server_default=""))
