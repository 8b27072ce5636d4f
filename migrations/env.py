"""Alembic's entry point. `trodden.store.migrate` supplies the connection and holds the lock."""

from alembic import context

from trodden.store.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
with context.begin_transaction():
    context.run_migrations()
