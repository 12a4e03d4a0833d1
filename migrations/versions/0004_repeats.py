"""How often tests repeated is kept for every job, so that a new policy applies to old results."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "repeats",
        sa.Column("job_id", sa.BigInteger, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("passes", sa.Integer, primary_key=True),
        sa.Column("skips", sa.Integer, primary_key=True),
        sa.Column("tests", sa.LargeBinary, nullable=False),
    )
