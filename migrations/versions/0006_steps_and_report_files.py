"""Jobs keep their steps, and each report file is known by the job that wrote it."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for table in ("jobs", "excerpts"):
        op.add_column(table, sa.Column("steps", sa.Text))
        op.add_column(table, sa.Column("stands_for", sa.Text))
        op.add_column(table, sa.Column("tested_at", sa.DateTime(timezone=True)))
    op.create_table(
        "report_files",
        sa.Column("repository_id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.BigInteger, primary_key=True),
        sa.Column("run_id", sa.BigInteger, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["repository_id", "run_id"], ["runs.repository_id", "runs.id"], ondelete="CASCADE"
        ),
    )
    op.create_index("ix_report_files_repository_id_run_id", "report_files", ["repository_id", "run_id"])
