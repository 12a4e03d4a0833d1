from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from procrastinate.schema import SchemaManager
from sqlalchemy import func, select, text

from flakewarden.db import schema
from flakewarden.db.database import Database, StorageError
from flakewarden.db.migrate import REVISION, revision, upgrade
from flakewarden.packaged import packaged
from tests.ci import LINUX, PASS, RETRIED, junit


def test_the_code_knows_the_newest_migration():
    assert ScriptDirectory(str(packaged("migrations"))).get_current_head() == REVISION


def test_the_migrations_give_the_schema_that_the_installed_procrastinate_needs():
    """If this fails, migration 0002 needs the old SQL from elsewhere, and a new one must follow it."""
    queue = ScriptDirectory(str(packaged("migrations"))).get_revision("0002").module
    assert queue.frozen_schema() == SchemaManager.get_schema()


def test_another_schema_for_the_queue_is_refused_and_nothing_is_created(postgres_url, monkeypatch):
    newer = SchemaManager.get_schema() + "ALTER TABLE procrastinate_jobs ADD COLUMN newer text;"
    monkeypatch.setattr(SchemaManager, "get_schema", lambda: newer)
    with closing(Database(postgres_url)) as database:
        with pytest.raises(StorageError, match=r"procrastinate==3\.10\.0"):
            upgrade(database)
        assert revision(database) is None


@pytest.mark.both_databases
def test_the_models_and_the_migrations_agree(database_url):
    def is_ours(name, kind, _):
        return kind != "table" or not name.startswith("procrastinate_")

    with closing(Database(database_url)) as database:
        upgrade(database)
        with database.reading() as connection:
            context = MigrationContext.configure(connection, opts={"include_name": is_ours})
            assert compare_metadata(context, schema.metadata) == []


@pytest.mark.both_databases
def test_a_database_from_a_newer_version_is_refused_untouched(bot):
    with bot.warden() as warden, warden.database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    for command in (["sync"], ["db", "upgrade"]):
        assert "schema 9999, from a newer flakewarden" in bot(*command, status=1).err


@pytest.mark.both_databases
def test_a_clean_pass_takes_no_row_and_any_name_is_stored_whole(bot):
    name = "".join(chr(0x4E00 + number * 7919 % 20_000) for number in range(4000)) + "'; DROP TABLE tests; %s"
    (bot.folder / "r.xml").write_text(
        junit({f"test_{n}": PASS for n in range(1000)} | {name: RETRIED}), "utf-8"
    )
    bot("ingest", "r.xml", "--job", LINUX + name, "--sha", "a")
    assert bot("flaky", "--json").json["tests"][0]["name"] == name
    assert bot.why("test_999")["rates"] == [{"platform": "linux", "failed": 0, "jobs": 1}]
    with bot.warden() as warden, warden.database.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(schema.results)) == 1
