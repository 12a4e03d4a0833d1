"""A database that is thrown away after use."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from tempfile import TemporaryDirectory

from flakewarden.db.database import Database
from flakewarden.db.schema import metadata


@contextmanager
def scratch_database() -> Iterator[Database]:
    with (
        TemporaryDirectory(prefix="flakewarden-") as folder,
        closing(Database(f"sqlite:///{folder}/scratch.db", setting="TMPDIR")) as database,
    ):
        with database.writing() as connection:
            metadata.create_all(connection)  # far quicker than migrating
        yield database
