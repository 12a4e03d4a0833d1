"""What a later sync follows up: a rename, an unsent comment, a guessed branch and a reopened issue."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "former_names",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("repository_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_former_names")),
        _of_repository("former_names"),
    )
    op.create_table(
        "unsent_comments",
        sa.Column("repository_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("repository_id", "number", name=op.f("pk_unsent_comments")),
        _of_repository("unsent_comments"),
    )
    for table, name in (("runs", "branch_guessed"), ("issues", "reopened")):
        op.add_column(table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))


def _of_repository(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["repository_id"], ["repositories.id"], name=op.f(f"fk_{table}_repositories"), ondelete="CASCADE"
    )
