"""What reconciling keeps beside each claim, and the keys by which claims find each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from sqlalchemy import BigInteger, bindparam, func, literal, literal_column, select, true
from sqlalchemy.dialects.postgresql import ARRAY, insert

from trodden.domain.stance import Stance
from trodden.store.tables.claims import lookups, stances
from trodden.store.tables.memories import memories
from trodden.store.tenant import Repository, among, row_of

_INSERT = insert(stances)
_UPSERT = _INSERT.on_conflict_do_update(
    constraint=stances.primary_key,
    set_={column.name: _INSERT.excluded[column.name] for column in stances.c if not column.primary_key},
)


class Stances(Repository):
    async def save(self, changed: Iterable[Stance]) -> None:
        await self.insert(_UPSERT, map(row_of, changed))

    async def get(self, ids: Iterable[str]) -> dict[str, Stance]:
        if not (wanted := list(ids)):
            return {}
        rows = await self.run(self.select(stances).where(among(stances.c.memory_id, wanted)))
        return {row["memory_id"]: Stance(**row) for row in rows.mappings()}

    async def unsettle(self, ids: Iterable[str]) -> None:
        await self.run(self.update(stances).where(among(stances.c.memory_id, ids)).values(unsettled=True))

    async def unsettled(self, limit: int) -> list[str]:
        statement = self.select(stances, stances.c.memory_id).where(stances.c.unsettled)
        return list((await self.run(statement.limit(limit))).scalars())

    async def start_due(self, now: datetime) -> list[str]:
        """Gives those whose time has come since this was last asked."""
        statement = self.update(stances).where(stances.c.starts_at <= now).values(starts_at=None)
        return list((await self.run(statement.returning(stances.c.memory_id))).scalars())

    async def identity_size(self) -> int:
        statement = self.select(memories, func.count()).where(
            memories.c.layer == literal_column("'identity'"),  # spelled as in the partial index
            memories.c.status == "active",
            memories.c.hidden.is_distinct_from("revoked"),
            func.coalesce(memories.c.valid_until > func.now(), true()),
        )
        return int((await self.run(statement)).scalar_one())


class Lookups(Repository):
    async def add(self, keys: Mapping[Stance, Iterable[int]]) -> None:
        rows = (
            {"memory_id": stance.memory_id, "key": key, "said_at": stance.said_at}
            for stance, own in keys.items()
            for key in set(own)
        )
        await self.insert(lookups, rows)

    async def remove(self, ids: Iterable[str]) -> None:
        await self.run(self.delete(lookups).where(among(lookups.c.memory_id, ids)))

    async def redate(self, repeated: Sequence[Stance]) -> None:
        if repeated:
            statement = self.update(lookups).where(lookups.c.memory_id == bindparam("id"))
            rows = [{"id": stance.memory_id, "said_at": stance.said_at} for stance in repeated]
            await self.tenant.connection.execute(statement, rows)

    async def latest(self, keys: Iterable[int], each: int) -> dict[str, list[int]]:
        """The claims last said under each key, with the keys that found them."""
        found: defaultdict[str, list[int]] = defaultdict(list)
        if wanted := list(set(keys)):
            asked = func.unnest(literal(wanted, ARRAY(BigInteger))).table_valued("key").render_derived()
            hits = (
                self.select(lookups, lookups.c.memory_id)
                .where(lookups.c.key == asked.c.key)
                .order_by(lookups.c.said_at.desc(), lookups.c.memory_id.desc())
                .limit(each)
                .lateral()
            )
            for memory_id, key in await self.run(
                select(hits.c.memory_id, asked.c.key).select_from(asked.join(hits, true()))
            ):
                found[memory_id].append(key)
        return found
