"""Copies one database into another, table by table as the schema lists them."""

from sqlalchemy import Connection, Table, func, select

from flakewarden.db.database import Database
from flakewarden.db.migrate import upgrade
from flakewarden.db.repositories import Repositories
from flakewarden.db.schema import metadata, repositories
from flakewarden.errors import ConfigError

_BATCH = 500


def copy_database(source: Database, target: Database) -> dict[str, int]:
    """One moment of `source`, whole or not at all. Gives the rows copied for each table."""
    if not Repositories(source).all():
        raise ConfigError(f"The database {source} is empty. Set FLAKEWARDEN_DATABASE_URL to the one to copy.")
    upgrade(target)
    with source.reading() as reading, target.lock("repositories"), target.writing() as writing:
        if writing.scalar(select(func.count()).select_from(repositories)):
            raise ConfigError(f"The database {target} is already in use. Copy into a new, empty one.")
        counts = {table.name: _copy(table, reading, writing) for table in metadata.sorted_tables}
        if not target.is_sqlite:
            for table in metadata.sorted_tables:
                _advance_sequence(table, writing)
    return counts


def _copy(table: Table, reading: Connection, writing: Connection) -> int:
    count = 0
    for rows in (
        reading.execute(select(table), execution_options={"yield_per": _BATCH}).mappings().partitions()
    ):
        writing.execute(table.insert(), [dict(row) for row in rows])
        count += len(rows)
    return count


def _advance_sequence(table: Table, connection: Connection) -> None:
    """The rows came with their ids, which PostgreSQL would otherwise hand out again."""
    if (key := table.autoincrement_column) is not None:
        connection.execute(
            select(func.setval(func.pg_get_serial_sequence(table.name, key.name), func.max(key)))
        )
