"""The re-runs that the bot has asked for."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "reruns",
        sa.Column("repository_id", sa.Integer, nullable=False),
        sa.Column("run_id", sa.BigInteger, nullable=False, autoincrement=False),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("from_fork", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("repository_id", "run_id", name="pk_reruns"),
        sa.ForeignKeyConstraint(
            ["repository_id", "run_id"],
            ["runs.repository_id", "runs.id"],
            name="fk_reruns_runs",
            ondelete="CASCADE",
        ),
    )
