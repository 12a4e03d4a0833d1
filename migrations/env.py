"""Run by `flakewarden.db.migrate`, which lends its connection and its transaction."""

from alembic import context

from flakewarden.db.schema import metadata

context.configure(
    connection=context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True
)
context.run_migrations()
