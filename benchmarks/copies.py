"""Makes a large store out of a small one, in seconds. Every word stays as common as it was."""

import asyncpg

from trodden.domain.ids import user_id_of
from trodden.store.tables import metadata

_IDS = ("id", "memory_id", "episode_id", "parent_id", "from_id", "to_id", "superseded_by", "conversation")
_LISTS_OF_IDS = ("served", "derived_from", "conflicts_with")
_TIMES = ("occurred_at", "valid_from", "valid_until", "said_at")


async def multiply(url: str, handle: str, times: int) -> None:
    """Copy a user's rows, each copy with ids of its own and a week older than the last."""
    connection, user_id = await asyncpg.connect(url), user_id_of(handle)
    try:
        seqs = await connection.fetchval("SELECT last_seq FROM users WHERE user_id = $1", user_id)
        await connection.execute("SET session_replication_role = replica")  # checking foreign keys would take minutes
        for table in metadata.sorted_tables:
            if table.name in ("memories", "recalls", "links") or "memory_id" in table.c:
                names = ", ".join(f'"{column.name}"' for column in table.c)
                values = ", ".join(_copy_of(column.name, seqs) for column in table.c)
                await connection.execute(
                    f"INSERT INTO {table.name} ({names}) SELECT {values} "
                    f"FROM {table.name}, generate_series(1, {times - 1}) AS copy WHERE user_id = $1",
                    user_id,
                )
        await connection.execute("UPDATE users SET last_seq = $2 WHERE user_id = $1", user_id, seqs * times)
        await connection.execute("VACUUM ANALYZE")
    finally:
        await connection.close()


def _copy_of(name: str, seqs: int) -> str:
    if name in _IDS:
        return f"{name} || '-' || copy"
    if name in _LISTS_OF_IDS:
        return f"ARRAY(SELECT one || '-' || copy FROM unnest({name}) AS one)"
    if name in _TIMES:
        return f"{name} - copy * interval '7 days'"
    return f"seq + copy * {seqs}" if name == "seq" else f'"{name}"'
