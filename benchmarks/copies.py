"""Makes a large store out of a small one, or many users out of a few. Every word stays as common as it was."""

import asyncio
from collections.abc import Mapping

import asyncpg

from trodden.domain.ids import user_id_of
from trodden.store.entries import salted
from trodden.store.tables import metadata

_IDS = ("id", "memory_id", "episode_id", "parent_id", "from_id", "to_id", "superseded_by", "conversation")
_LISTS_OF_IDS = ("served", "derived_from", "conflicts_with")
_TIMES = ("occurred_at", "valid_from", "valid_until", "said_at")
_RESOLVE_READS = ("entries", "memories", "links", "vectors", "sources", "users")
_OF_ANOTHER_USER = {
    "user_id": "copy.user_id",
    "handle": "copy.handle",
    "terms": "ARRAY(SELECT term # copy.salt FROM unnest(terms) AS term)",
}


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


async def populate(url: str, originals: Mapping[str, str]) -> None:
    """Make each new user a copy of the user named for them, in the tables that resolve reads."""
    ids = [(user_id_of(new), user_id_of(old)) for new, old in originals.items()]
    salts = [salted(new, salted(old, [0]))[0] for new, old in ids]
    two_at_once = asyncio.Semaphore(2)

    async def fill(name: str) -> None:
        columns = [column.name for column in metadata.tables[name].c]
        names = ", ".join(f'"{column}"' for column in columns)
        values = ", ".join(_OF_ANOTHER_USER.get(column, f'own."{column}"') for column in columns)
        async with two_at_once:
            connection = await asyncpg.connect(url)
            try:
                await connection.execute("SET session_replication_role = replica; SET maintenance_work_mem = '512MB'")
                # Building a text index afterwards is many times faster than adding to it.
                gins = await connection.fetch(
                    "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = $1 AND indexdef ~ 'USING gin'", name
                )
                for gin in gins:
                    await connection.execute(f"DROP INDEX {gin['indexname']}")
                await connection.execute(
                    f"WITH own AS MATERIALIZED (SELECT * FROM {name}) INSERT INTO {name} ({names}) SELECT {values} "
                    "FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::bigint[]) AS copy (user_id, of, handle, salt),"
                    " LATERAL (SELECT * FROM own WHERE own.user_id = copy.of OFFSET 0) AS own",
                    *zip(*ids, strict=True),
                    list(originals),
                    salts,
                )
                for gin in gins:
                    await connection.execute(gin["indexdef"])
                await connection.execute(f"VACUUM ANALYZE {name}")
            finally:
                await connection.close()

    await asyncio.gather(*map(fill, _RESOLVE_READS))
