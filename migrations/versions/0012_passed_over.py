"""A run says whether some of its green jobs were left unread, for lack of requests."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("runs", sa.Column("passed_over", sa.Boolean, nullable=False, server_default=sa.false()))
