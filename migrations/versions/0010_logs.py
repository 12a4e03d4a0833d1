"""What a job's log told: an outline of its test runs, and the error of a step that failed outside them."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("log", sa.Text))
    for table in ("jobs", "excerpts"):
        op.add_column(table, sa.Column("step_error", sa.Text))
