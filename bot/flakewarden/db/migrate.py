"""Brings a database's schema up to date."""

from sqlalchemy import column, inspect, select, table

from flakewarden.db.database import Database, StorageError
from flakewarden.packaged import packaged

REVISION = "0005"  # the newest migration
_CUTS_SECRETS = "0005"


def revision(database: Database) -> str | None:
    with database.reading() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        found: str | None = connection.scalar(
            select(column("version_num")).select_from(table("alembic_version"))
        )
        return found


def upgrade(database: Database) -> None:
    if revision(database) == REVISION:
        return
    # Slow to import, and nearly every start finds nothing to do.
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", str(packaged("migrations")).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.lock("migrations"):
        if (found := revision(database)) and found not in known:
            raise StorageError(
                f"The database {database} has schema {found}, from a newer flakewarden; "
                f"this one knows up to {REVISION}. Upgrade flakewarden."
            )
        holds_secrets = found is not None and found < _CUTS_SECRETS
        if holds_secrets:
            database.compact()  # first too, as nothing would do it if the process stopped after the upgrade
        with database.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
        if holds_secrets:
            database.compact()
