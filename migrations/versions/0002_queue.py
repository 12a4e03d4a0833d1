"""The queue that servers and workers share. On SQLite there is none: tasks stay in the process.

It runs the schema of Procrastinate 3.10.0 and no other. That release's own migration files are no
substitute: they cannot run in one transaction, and they put the columns in another order.
"""

import hashlib

from alembic import op

from flakewarden.db.database import StorageError

revision = "0002"
down_revision = "0001"

_SCHEMA_SHA256 = "c70ec4b400a60ad9592787653aae5ae77ae41bf801d56b5bd2712751a07f2009"


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        # With no parameters, the driver takes many statements at once and leaves their % signs alone.
        connection.exec_driver_sql(frozen_schema(), execution_options={"no_parameters": True})


def frozen_schema() -> str:
    from procrastinate.schema import SchemaManager

    schema = SchemaManager.get_schema()
    if hashlib.sha256(schema.encode()).hexdigest() != _SCHEMA_SHA256:
        raise StorageError(
            "The installed Procrastinate has another schema than the one that flakewarden is made for. "
            "Run `pip install procrastinate==3.10.0`."
        )
    return schema
