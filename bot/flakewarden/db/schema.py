"""The tables. They hold facts; verdicts are derived."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    UniqueConstraint,
    false,
    text,
)

from flakewarden.db.columns import (
    AnyText,
    LogOutline,
    Moment,
    Numbers,
    RowId,
    StepErrors,
    Steps,
    StringLists,
    Strings,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(referred_table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
_HAS_STEM = text("stem_hash IS NOT NULL")


def _repository_key() -> Column[int]:
    return Column(
        "repository_id", Integer, ForeignKey("repositories.id", ondelete="CASCADE"), primary_key=True
    )


def _belongs_to_run() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(
        ["repository_id", "run_id"], ["runs.repository_id", "runs.id"], ondelete="CASCADE"
    )


def _job_columns() -> list[Column[Any]]:
    return [
        Column("attempt", Integer, nullable=False),
        Column("name", AnyText, nullable=False),
        Column("key", AnyText, nullable=False),
        Column("started_at", Moment, nullable=False),
        Column("ended_at", Moment, nullable=False),
        Column("labels", Strings, nullable=False),
        Column("url", AnyText, nullable=False),
        Column("conclusion", AnyText, nullable=False),
        Column("tied", Boolean, nullable=False),
        Column("steps", Steps),
        Column("step_error", StepErrors),
        Column("stands_for", StringLists),
        Column("tested_at", Moment),
    ]


repositories = Table(
    "repositories",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", AnyText, nullable=False, unique=True),  # the name in lower case
    Column("name", AnyText, nullable=False),
    Column("github_id", BigInteger, unique=True),
    Column("default_branch", AnyText),
    Column("own_policy", LargeBinary),  # the last valid one
    Column("bots", Strings, nullable=False),  # the Apps that flakewarden has opened issues as
    Column("artifact_patterns", Strings),  # `jobs.artifacts`, as it was when runs were read
    Column("runs_listed_at", Moment),
    Column("listed_from", Moment),  # every run created since has been listed
    Column("sweep_at", Moment),  # where the search for re-runs goes on
    Column("starved_since", Moment),  # runs have waited, and no request could be spared for any
    Column("issues_read_at", Moment),
    Column("issues_listed_at", Moment),  # when all open ones last were
    Column("open_numbers", Numbers),  # of all issues and pull requests, ours or not
    Column("open_unlisted", Integer),  # how many more GitHub counted then
    Column("synced_at", Moment),
    Column("next_test", Integer, nullable=False, server_default="0"),  # the first number that was never used
    Column("edition", Integer, nullable=False, server_default="0"),  # of its `tests`; pruning raises it
    Column("sync_error", AnyText),  # why its last sync failed, if it did
)

# As GitHub does, an old name leads to its repository until another takes it.
former_names = Table(
    "former_names",
    metadata,
    Column("key", AnyText, primary_key=True),  # as in `repositories`
    Column("repository_id", Integer, ForeignKey("repositories.id", ondelete="CASCADE"), nullable=False),
)

# Bitmaps point here, so a row is deleted only when none does, and its number is never used again.
tests = Table(
    "tests",
    metadata,
    _repository_key(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("suite", AnyText, nullable=False),
    Column("name", AnyText, nullable=False),
    Column("scope", AnyText, nullable=False, server_default=""),  # as its report told it
    Column("name_hash", Integer, nullable=False, server_default="0"),
    Column("stem_hash", Integer),  # of the name without its parameters, if it has any
    Index(None, "repository_id", "name_hash"),
    Index(None, "repository_id", "stem_hash", "number", sqlite_where=_HAS_STEM, postgresql_where=_HAS_STEM),
)

runs = Table(
    "runs",
    metadata,
    _repository_key(),
    Column("id", BigInteger, primary_key=True, autoincrement=False),  # GitHub's; negative for other CI
    Column("workflow", AnyText, nullable=False),
    Column("event", AnyText, nullable=False),
    Column("branch", AnyText, nullable=False),
    Column("sha", AnyText, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("from_fork", Boolean, nullable=False),
    Column("workflow_name", AnyText, nullable=False),
    Column("owner", AnyText, nullable=False),
    Column("trusted", Boolean, nullable=False),  # if not, it has no `jobs` and no `unread_since`
    Column("attempt", Integer, nullable=False),
    Column("finished", Integer, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("url", AnyText, nullable=False),
    Column("idle", Boolean, nullable=False),
    Column("conclusion", AnyText, nullable=False),
    Column("read", Integer, nullable=False),  # the last attempt that was read
    Column("unread_since", Moment),  # when the first attempt after it began
    Column("failing_since", Moment),
    Column("branch_guessed", Boolean, nullable=False, server_default=false()),  # an upload named none
    # Requests were short, so it counts as read though green jobs of it were not.
    Column("passed_over", Boolean, nullable=False, server_default=false()),
    Column("edition", Integer, nullable=False, server_default="0"),  # in which it last gained results
    Index(None, "repository_id", "created_at"),
    Index(None, "repository_id", "unread_since"),
)

# The artifacts, logs and uploads that have been dealt with, so that each counts once.
sources = Table(
    "sources",
    metadata,
    Column("repository_id", Integer, primary_key=True),
    Column("run_id", BigInteger, primary_key=True),
    Column("key", AnyText, primary_key=True),  # an artifact's id, `log` and a job's, or a digest
    Column("problem", AnyText, nullable=False),
    _belongs_to_run(),
)

# A row is written before a run is read, and deleted after. One that stays tells of a process that died.
unfinished_reads = Table(
    "unfinished_reads",
    metadata,
    Column("repository_id", Integer, primary_key=True),
    Column("run_id", BigInteger, primary_key=True),
    Column("count", Integer, nullable=False),
    Column("began_at", Moment, nullable=False),  # the last one
    _belongs_to_run(),
)

# The first job to bring each report file, so that a copy from a cache or another job counts no more.
report_files = Table(
    "report_files",
    metadata,
    Column("repository_id", Integer, primary_key=True),
    Column("digest", BigInteger, primary_key=True),
    Column("run_id", BigInteger, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("job", AnyText, nullable=False),  # its name
    Column("source", AnyText, nullable=False),  # as `key` in `sources`
    Index(None, "repository_id", "run_id"),
    _belongs_to_run(),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("repository_id", Integer, nullable=False),
    Column("run_id", BigInteger, nullable=False),
    Column("digest", AnyText, nullable=False),  # of attempt, name and key: a name may be too long to index
    *_job_columns(),
    Column("ran", Integer),  # NULL: no report
    Column("failed", Integer),
    Column("platforms", Strings),
    Column("rerun_disabled", Boolean),
    Column("incomplete", Boolean),
    Column("passed", Numbers),  # one clean pass each
    Column("skipped", Numbers),
    Column("log", LogOutline),  # if its results are from its log
    UniqueConstraint("repository_id", "run_id", "digest"),
    Index(None, "repository_id", "ended_at"),
    _belongs_to_run(),
)

# The tests of a job that never failed, and passed or were skipped more than once, grouped by how often.
# Each has its bit in `jobs` too. The counts matter only if the policy calls the job rerun-disabled.
repeats = Table(
    "repeats",
    metadata,
    Column("job_id", BigInteger, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("passes", Integer, primary_key=True),
    Column("skips", Integer, primary_key=True),
    Column("tests", Numbers, nullable=False),
)

# The tests that failed. Before migration 0004, the repeats of rerun-disabled jobs came here too.
results = Table(
    "results",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("job_id", BigInteger, ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False),
    Column("test", Integer, nullable=False),
    Column("passes", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("skips", Integer, nullable=False),
    Column("muted", Boolean, nullable=False),
    Column("doubt", AnyText),
    Column("file", AnyText, nullable=False),
    Column("node_id", AnyText, nullable=False),
    Column("message", AnyText, nullable=False),
    Column("crashed", Boolean, nullable=False, server_default=false()),
    Column("shape", AnyText, nullable=False, server_default=""),
    Column("later_shapes", Strings, nullable=False, server_default="[]"),
    Column("runner", AnyText, nullable=False, server_default=""),
    Column("cause", AnyText, nullable=False, server_default=""),
    UniqueConstraint("job_id", "test"),
)

# What a pull request is told of its jobs. It is never evidence, so a stranger's reports may come here.
excerpts = Table(
    "excerpts",
    metadata,
    Column("repository_id", Integer, primary_key=True),
    Column("run_id", BigInteger, primary_key=True),
    Column("digest", AnyText, primary_key=True),  # as in `jobs`
    Column("source", AnyText, primary_key=True),  # as `key` in `sources`; empty for the job itself
    *_job_columns(),
    Column("platforms", Strings),
    Column("rerun_disabled", Boolean),
    Column("incomplete", Boolean),
    Column("passed", Numbers),
    Column("failures", AnyText),  # JSON, with the tests' names: a stranger's tests get no number
    Column("repeats", AnyText),  # JSON: the tests that passed several times
    _belongs_to_run(),
)

# The re-runs that the bot has asked for. A row is written before the request, so that none is sent twice.
reruns = Table(
    "reruns",
    metadata,
    Column("repository_id", Integer, primary_key=True),
    Column("run_id", BigInteger, primary_key=True, autoincrement=False),
    Column("asked_at", Moment, nullable=False),
    Column("from_fork", Boolean, nullable=False),
    Column("reason", AnyText, nullable=False),
    Column("answer", AnyText, nullable=False),
    _belongs_to_run(),
)

# What was last said of each branch, to spare requests. GitHub's comments and checks are the truth.
advice = Table(
    "advice",
    metadata,
    _repository_key(),
    Column("head", AnyText, primary_key=True),  # owner:branch
    Column("number", Integer),  # NULL: no pull request is known
    Column("base", AnyText),
    Column("fixes", Strings),
    Column("wording", AnyText),
    Column("newest", Integer, nullable=False),  # the highest open issue or pull request at the time
    Column("digest", AnyText, nullable=False),
    Column("passed", Boolean, nullable=False),
    Column("commented", Boolean, nullable=False),
)

# A copy of GitHub's DISABLED and UNSTABLE issues, to spare requests. GitHub's are the truth.
issues = Table(
    "issues",
    metadata,
    _repository_key(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("url", AnyText, nullable=False),
    Column("title", AnyText, nullable=False),
    Column("body", AnyText, nullable=False),
    Column("labels", Strings, nullable=False),
    Column("author", AnyText, nullable=False),
    Column("is_open", Boolean, nullable=False),
    Column("locked", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("closed_at", Moment),
    Column("reopened", Boolean, nullable=False, server_default=false()),
)

# The open and merged pull requests that close one of `issues`.
fixing_pulls = Table(
    "fixing_pulls",
    metadata,
    _repository_key(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("fixes", Strings, nullable=False),
    Column("wording", AnyText, nullable=False),
    Column("merged_at", Moment),
)

# Each issue's comment on its last change of state, until GitHub has confirmed it.
unsent_comments = Table(
    "unsent_comments",
    metadata,
    _repository_key(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("body", AnyText, nullable=False),
)

authors = Table(
    "authors",
    metadata,
    _repository_key(),
    Column("login", AnyText, primary_key=True),
    Column("can_write", Boolean, nullable=False),
    Column("checked_at", Moment, nullable=False),
)
