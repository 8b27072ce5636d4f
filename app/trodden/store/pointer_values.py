"""Pointers' values in Postgres, the room that all of them take, and which are least worth it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Double, func, select, true
from sqlalchemy.dialects.postgresql import insert

from trodden.domain.pointer import Place
from trodden.store.tables.pointers import pointer_values, pointers
from trodden.store.tenant import Repository, among

# What a fetch is worth besides its price: a little for being a request at all, and more for each second of waiting.
_CENTS_A_RUN, _CENTS_A_SECOND = 0.001, 0.01
# The result of a write cannot be had again at any price.
_CENTS_A_WRITE = 1000
_EFFORT = (
    pointers.c.cost_cents
    + _CENTS_A_RUN
    + _CENTS_A_SECOND * pointers.c.run_s
    + _CENTS_A_WRITE * (pointers.c.effect == "write").cast(pointers.c.depth.type)
)
_WORTH = pointers.c.heat + func.ln(_EFFORT / func.greatest(pointers.c.size, 1).cast(Double))
"""The logarithm of recent use, times the cost to recompute, for each byte."""
_HELD = pointers.c.place.is_not(None)
_IN_POSTGRES = pointers.c.place == "postgres"


@dataclass(frozen=True, slots=True)
class Usage:
    total: int
    pinned: int
    in_postgres: int


@dataclass(frozen=True, slots=True)
class Held:
    pointer_id: str
    digest: bytes
    place: Place


class PointerValues(Repository):
    async def body(self, pointer_id: str, digest: bytes) -> bytes | None:
        wanted = (pointer_values.c.pointer_id == pointer_id, pointer_values.c.digest == digest)
        return (await self.run(self.select(pointer_values, pointer_values.c.body).where(*wanted))).scalar()

    async def put(self, pointer_id: str, digest: bytes, body: bytes) -> None:
        statement = insert(pointer_values)
        new = {"digest": statement.excluded.digest, "body": statement.excluded.body}
        upsert = statement.on_conflict_do_update(constraint=pointer_values.primary_key, set_=new)
        await self.insert(upsert, [{"pointer_id": pointer_id, "digest": digest, "body": body}])

    async def drop(self, ids: Sequence[str]) -> None:
        if ids:
            await self.run(self.update(pointers).where(among(pointers.c.id, ids)).values(place=None, validators={}))
            await self.run(self.delete(pointer_values).where(among(pointer_values.c.pointer_id, ids)))

    async def drop_personal(self) -> None:
        """Those computed from the user's memories. They are never anywhere but in Postgres."""
        held = self.select(pointers, pointers.c.id).where(pointers.c.personal, _HELD)
        await self.drop(list((await self.run(held)).scalars()))

    async def moved(self, value: Held) -> bool:
        """It is in the object store now. False when it was replaced, evicted or deleted meanwhile."""
        same = (pointers.c.id == value.pointer_id, pointers.c.digest == value.digest, _IN_POSTGRES)
        if not (await self.run(self.update(pointers).where(*same).values(place="objects"))).rowcount:
            return False
        await self.run(self.delete(pointer_values).where(pointer_values.c.pointer_id == value.pointer_id))
        return True

    async def usage(self, besides: str = "") -> Usage:
        kinds = (_HELD, pointers.c.pinned, _IN_POSTGRES)
        sums = (func.coalesce(func.sum(pointers.c.size).filter(kind), 0).cast(BigInteger) for kind in kinds)
        return Usage(*(await self.run(self.select(pointers, *sums).where(_HELD, pointers.c.id != besides))).one())

    async def held(self) -> list[Held]:
        statement = self.select(pointers, pointers.c.id, pointers.c.digest, pointers.c.place).where(_HELD)
        return [Held(*row) for row in await self.run(statement)]

    async def evictable(self, size: int, besides: str) -> list[Held]:
        """The values least worth keeping that free this many bytes. No blob is among them."""
        return await self._least_worth(size, _HELD, ~pointers.c.pinned, pointers.c.id != besides)

    async def movable(self, larger_than: int, excess: int, *, blobs: bool) -> list[Held]:
        """What should leave Postgres: large values, or else those least worth `excess` bytes of it."""
        may = (_IN_POSTGRES, ~pointers.c.personal, true() if blobs else ~pointers.c.pinned)
        large = await self._least_worth(2**62, *may, pointers.c.size > larger_than)
        return large or await self._least_worth(excess, *may)

    async def _least_worth(self, size: int, *conditions: ColumnElement[Any]) -> list[Held]:
        before = (func.sum(pointers.c.size).over(order_by=(_WORTH, pointers.c.id)) - pointers.c.size).label("before")
        ranked = self.select(pointers, pointers.c.id, pointers.c.digest, pointers.c.place, before).where(*conditions)
        rows = ranked.subquery()
        statement = select(rows.c.id, rows.c.digest, rows.c.place).where(rows.c.before < size).order_by(rows.c.before)
        return [Held(*row) for row in await self.run(statement)]
