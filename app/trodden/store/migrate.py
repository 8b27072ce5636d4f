"""Brings a database to the schema of this version."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, exc, inspect, text

from trodden.domain.errors import StartupError
from trodden.store.database import Database

_LOCK = 0x7472_6F64_6465_6E


def alembic_config(connection: Connection) -> Config:
    package = Path(__file__).parents[1]
    folder = package / "migrations" if (package / "migrations").is_dir() else package.parents[1] / "migrations"
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


async def migrate(database_url: str) -> None:
    database = Database(database_url)
    try:
        await database.check()
        async with database.transaction() as connection:
            # Replicas that start together take turns, and all but the first find nothing to do.
            # The lock lasts for the transaction, so it holds through a pooler too.
            await connection.execute(text("SET LOCAL lock_timeout = 0"))
            await connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _LOCK})
            await connection.run_sync(_upgrade)
    except exc.DBAPIError as error:
        cause = str(error.orig).splitlines()[0].rpartition(">: ")[2]
        raise StartupError(f"Cannot migrate the database ({cause}). Its role must be able to create tables.") from None
    finally:
        await database.close()


def is_current(connection: Connection) -> bool:
    head = ScriptDirectory.from_config(alembic_config(connection)).get_current_head()
    return MigrationContext.configure(connection).get_current_revision() == head


async def is_empty(database_url: str) -> bool:
    database = Database(database_url)
    try:
        async with database.snapshot() as connection:
            return not await connection.run_sync(lambda sync: inspect(sync).get_table_names())
    finally:
        await database.close()


def _upgrade(connection: Connection) -> None:
    config = alembic_config(connection)
    current = MigrationContext.configure(connection).get_current_revision()
    if current and current not in {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}:
        raise StartupError(
            f"The database is at revision {current}, which this Trodden does not know. "
            "Upgrade Trodden, or give it a database of its own."
        )
    _require_pgvector(connection)
    command.upgrade(config, "head")


def _require_pgvector(connection: Connection) -> None:
    try:
        connection.execute(text("CREATE EXTENSION IF NOT EXISTS vector"))
    except exc.DBAPIError:
        raise StartupError(
            "The database lacks the pgvector extension. Install pgvector 0.7 or later on its server, "
            "then run CREATE EXTENSION vector as a superuser."
        ) from None
    if connection.scalar(text("SELECT to_regtype('halfvec')")) is None:
        raise StartupError(
            "The database's pgvector is older than 0.7. Upgrade it, then run ALTER EXTENSION vector UPDATE."
        )
