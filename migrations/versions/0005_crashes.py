"""A failure says whether it took its process down."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("results", sa.Column("crashed", sa.Boolean, nullable=False, server_default=sa.false()))
