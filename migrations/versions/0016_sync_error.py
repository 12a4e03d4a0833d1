"""A repository keeps the cause of its last sync's failure, for the dashboard."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("repositories", sa.Column("sync_error", sa.Text))
