"""Room for logs, steps, scopes, shapes, re-runs and fixes. The next migration fills in the old rows."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _add_columns()
    _index_names()
    _create_tables()


def _add_columns() -> None:
    _add("repositories", _count("next_test"), _count("edition"), sa.Column("sync_error", sa.Text))
    _add("repositories", sa.Column("starved_since", sa.DateTime(timezone=True)))
    _add("tests", _text("scope"), _count("name_hash"), sa.Column("stem_hash", sa.Integer))
    _add("runs", _flag("passed_over"), _count("edition"))
    for table in ("jobs", "excerpts"):
        _add(
            table,
            sa.Column("steps", sa.Text),
            sa.Column("step_error", sa.Text),
            sa.Column("stands_for", sa.Text),
            sa.Column("tested_at", sa.DateTime(timezone=True)),
        )
    _add("jobs", sa.Column("log", sa.Text))
    _add("excerpts", sa.Column("repeats", sa.Text))
    _add(
        "results",
        _flag("crashed"),
        _text("shape"),
        _text("later_shapes", default="[]"),
        _text("runner"),
        _text("cause"),
    )
    _add("advice", sa.Column("wording", sa.Text))


def _index_names() -> None:
    op.create_index("ix_tests_repository_id_name_hash", "tests", ["repository_id", "name_hash"])
    has_stem = sa.text("stem_hash IS NOT NULL")
    op.create_index(
        "ix_tests_repository_id_stem_hash_number",
        "tests",
        ["repository_id", "stem_hash", "number"],
        sqlite_where=has_stem,
        postgresql_where=has_stem,
    )


def _create_tables() -> None:
    op.create_table(
        "repeats",
        sa.Column("job_id", sa.BigInteger, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("passes", sa.Integer, primary_key=True),
        sa.Column("skips", sa.Integer, primary_key=True),
        sa.Column("tests", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "report_files",
        sa.Column("repository_id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.BigInteger, primary_key=True),
        sa.Column("run_id", sa.BigInteger, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Index("ix_report_files_repository_id_run_id", "repository_id", "run_id"),
        _belongs_to_run(),
    )
    op.create_table(
        "unfinished_reads",
        sa.Column("repository_id", sa.Integer, primary_key=True),
        sa.Column("run_id", sa.BigInteger, primary_key=True),
        sa.Column("count", sa.Integer, nullable=False),
        sa.Column("began_at", sa.DateTime(timezone=True), nullable=False),
        _belongs_to_run(),
    )
    op.create_table(
        "reruns",
        sa.Column("repository_id", sa.Integer, primary_key=True),
        sa.Column("run_id", sa.BigInteger, primary_key=True),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("from_fork", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        _belongs_to_run(),
    )
    op.create_table(
        "fixing_pulls",
        sa.Column("repository_id", sa.Integer, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("fixes", sa.Text, nullable=False),
        sa.Column("wording", sa.Text, nullable=False),
        sa.Column("merged_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["repository_id"], ["repositories.id"], ondelete="CASCADE"),
    )


def _add(table: str, *columns: sa.Column[Any]) -> None:
    for column in columns:
        op.add_column(table, column)


def _text(name: str, default: str = "") -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False, server_default=default)


def _count(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, nullable=False, server_default="0")


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def _belongs_to_run() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["repository_id", "run_id"], ["runs.repository_id", "runs.id"], ondelete="CASCADE"
    )
