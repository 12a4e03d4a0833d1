"""Which pull requests say that they fix an issue's tests, and how often those passed there."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "fixing_pulls",
        sa.Column("repository_id", sa.Integer, nullable=False),
        sa.Column("number", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("fixes", sa.Text, nullable=False),
        sa.Column("wording", sa.Text, nullable=False),
        sa.Column("merged_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("repository_id", "number", name="pk_fixing_pulls"),
        sa.ForeignKeyConstraint(
            ["repository_id"], ["repositories.id"], name="fk_fixing_pulls_repositories", ondelete="CASCADE"
        ),
    )
    op.add_column("advice", sa.Column("wording", sa.Text))
    op.add_column("excerpts", sa.Column("repeats", sa.Text))
