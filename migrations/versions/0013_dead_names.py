"""Names can be looked up and pruned, and a run whose reading kills the process is remembered."""

import sqlalchemy as sa
from alembic import op

from flakewarden.db.name_hashes import name_hash, stem_hash

revision = "0013"
down_revision = "0012"

_BATCH = 5000


def upgrade() -> None:
    for table, column in (
        ("repositories", "next_test"),
        ("repositories", "edition"),
        ("runs", "edition"),
        ("tests", "name_hash"),
    ):
        op.add_column(table, sa.Column(column, sa.Integer, nullable=False, server_default="0"))
    op.add_column("tests", sa.Column("stem_hash", sa.Integer))
    op.execute(
        "UPDATE repositories SET next_test = "
        "(SELECT coalesce(max(number) + 1, 0) FROM tests WHERE repository_id = repositories.id)"
    )
    _hash_names(op.get_bind())
    op.create_index("ix_tests_repository_id_name_hash", "tests", ["repository_id", "name_hash"])
    has_stem = sa.text("stem_hash IS NOT NULL")
    op.create_index(
        "ix_tests_repository_id_stem_hash_number",
        "tests",
        ["repository_id", "stem_hash", "number"],
        sqlite_where=has_stem,
        postgresql_where=has_stem,
    )
    op.create_table(
        "unfinished_reads",
        sa.Column("repository_id", sa.Integer, nullable=False),
        sa.Column("run_id", sa.BigInteger, nullable=False),
        sa.Column("count", sa.Integer, nullable=False),
        sa.Column("began_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("repository_id", "run_id", name="pk_unfinished_reads"),
        sa.ForeignKeyConstraint(
            ["repository_id", "run_id"],
            ["runs.repository_id", "runs.id"],
            name="fk_unfinished_reads_runs",
            ondelete="CASCADE",
        ),
    )


def _hash_names(connection: sa.Connection) -> None:
    read = sa.text(
        "SELECT number, name FROM tests WHERE repository_id = :id AND number BETWEEN :first AND :last"
    )
    write = sa.text(
        "UPDATE tests SET name_hash = :name, stem_hash = :stem WHERE repository_id = :id AND number = :number"
    )
    for repository_id, count in connection.execute(sa.text("SELECT id, next_test FROM repositories")).all():
        for first in range(0, count, _BATCH):
            rows = connection.execute(read, {"id": repository_id, "first": first, "last": first + _BATCH - 1})
            hashes = [
                {"id": repository_id, "number": number, "name": name_hash(name), "stem": stem_hash(name)}
                for number, name in rows
            ]
            if hashes:
                connection.execute(write, hashes)
