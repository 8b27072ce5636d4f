"""Facts about the whole installation."""

from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from trodden.store.tables.users import installation


async def pin(connection: AsyncConnection, name: str, value: str) -> str:
    """Record `value` unless one is recorded, and give the one that stands."""
    statement = insert(installation).values(name=name, value=value)
    kept = statement.on_conflict_do_update(index_elements=["name"], set_={"value": installation.c.value})
    return str(await connection.scalar(kept.returning(installation.c.value)))


async def ping(connection: AsyncConnection) -> None:
    await connection.execute(installation.select().limit(1))
