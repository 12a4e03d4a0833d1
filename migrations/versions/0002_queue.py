"""The queue that servers and workers share. On SQLite there is none: tasks stay in the process."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        from procrastinate.schema import SchemaManager

        # With no parameters, the driver takes many statements at once and leaves their % signs alone.
        connection.exec_driver_sql(SchemaManager.get_schema(), execution_options={"no_parameters": True})
