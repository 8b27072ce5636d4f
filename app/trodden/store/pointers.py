"""Pointers: their recipes, what is known of their last run, and who is running them now."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Double, Text, and_, any_, bindparam, case, exists, func, or_, select
from sqlalchemy.dialects.postgresql import ARRAY

from trodden.domain.pointer import Pointer
from trodden.domain.times import utcnow
from trodden.store.approvals import WAITING
from trodden.store.tables.memories import memories
from trodden.store.tables.pointers import approvals, pointers
from trodden.store.tenant import Repository, among

LEASE = timedelta(seconds=10)
HALF_LIFE_S = 86_400
"""Of a use, when eviction weighs it."""

_STORED = [field.name for field in fields(Pointer) if field.name in pointers.c]
_RUNNING = func.coalesce(pointers.c.leased_until > func.now(), False)
_USABLE = and_(
    memories.c.hidden.is_(None),
    memories.c.status == "active",
    or_(memories.c.valid_until.is_(None), memories.c.valid_until > func.now()),
)
_GRANTED = exists().where(approvals.c.user_id == pointers.c.user_id, approvals.c.pointer_id == pointers.c.id, WAITING)
_OF_MEMORY = and_(memories.c.user_id == pointers.c.user_id, memories.c.id == pointers.c.id)
_ALL = select(
    *(pointers.c[name] for name in _STORED),
    memories.c.scope,
    _USABLE.label("usable"),
    _RUNNING.label("running"),
    case((pointers.c.effect == "write", _GRANTED), else_=False).label("granted"),
).where(_OF_MEMORY, pointers.c.user_id == bindparam("user_id"))

_root, _refs = pointers.alias("root"), bindparam("refs", type_=ARRAY(Text))
_BELOW = select(func.unnest(_root.c.graph)).where(
    _root.c.user_id == bindparam("user_id"), or_(_root.c.id == any_(_refs), _root.c.key == any_(_refs))
)
# Built once: this is the only statement of a cache hit.
_GRAPHS = _ALL.where(pointers.c.id == any_(func.array(_BELOW.scalar_subquery())))


def heat_of(uses: int, at: datetime) -> float:
    """The logarithm of the uses' weight. Later ones weigh more, which is the same as older ones fading."""
    return math.log(uses) + at.timestamp() * math.log(2) / HALF_LIFE_S


class Pointers(Repository):
    async def add(self, pointer: Pointer) -> None:
        row = {name: getattr(pointer, name) for name in _STORED}
        await self.insert(pointers, [{**row, "hits": 0, "heat": heat_of(1, utcnow())}])

    async def graphs(self, refs: Sequence[str]) -> dict[str, Pointer]:
        """The pointers with these ids or keys, and all that they are computed from."""
        rows = await self.tenant.connection.execute(_GRAPHS, {"user_id": self.user_id, "refs": list(refs)})
        return {row["id"]: Pointer(**row) for row in rows.mappings()}

    async def get(self, ids: Iterable[str]) -> dict[str, Pointer]:
        return {pointer.id: pointer for pointer in await self._where(among(pointers.c.id, ids))}

    async def find(self, ref: str) -> Pointer | None:
        """By id or key."""
        return next(iter(await self._where(or_(pointers.c.id == ref, pointers.c.key == ref))), None)

    async def latest(self, *, writes: bool = False) -> str | None:
        statement = self.select(pointers, pointers.c.id).where(_OF_MEMORY, _USABLE)
        if writes:
            statement = statement.where(pointers.c.effect == "write")
        return (await self.run(statement.order_by(pointers.c.id.desc()).limit(1))).scalar()

    async def much_used(self, hits: int, ids: Iterable[str] | None = None) -> list[Pointer]:
        """Free reads from outside whose held value has been used at least this often."""
        free = (pointers.c.effect == "read", pointers.c.cost_cents == 0, pointers.c.depth == 1, ~pointers.c.personal)
        chosen = () if ids is None else (among(pointers.c.id, ids),)
        return await self._where(pointers.c.hits >= hits, pointers.c.place.is_not(None), _USABLE, *free, *chosen)

    async def every(self) -> list[Pointer]:
        """Each after its inputs."""
        return sorted(await self._where(), key=lambda pointer: (pointer.depth, pointer.id))

    async def set(self, pointer_id: str, **values: Any) -> None:
        await self.run(self.update(pointers).where(pointers.c.id == pointer_id).values(values))

    async def take(self, pointer: Pointer, lease: str) -> bool:
        """False when another process is running it, has run it since it was read, or it may no longer be used."""
        free = (pointers.c.id == pointer.id, pointers.c.runs == pointer.runs, ~_RUNNING, _OF_MEMORY, _USABLE)
        statement = self.update(pointers).where(*free).values(lease=lease, leased_until=func.now() + LEASE, hits=0)
        return (await self.run(statement)).rowcount > 0

    async def renew(self, pointer_id: str, lease: str) -> None:
        await self.run(self.update(pointers).where(_held(pointer_id, lease)).values(leased_until=func.now() + LEASE))

    async def release(self, pointer_id: str, lease: str, *, ran: bool = True) -> bool:
        """False when the lease ran out and another process took it, or the pointer is gone."""
        values = {"lease": None, "leased_until": None, "runs": pointers.c.runs + int(ran)}
        return (await self.run(self.update(pointers).where(_held(pointer_id, lease)).values(values))).rowcount > 0

    async def count_uses(self, uses: Mapping[str, int], hits: Mapping[str, int]) -> None:
        added = bindparam("added", type_=Double)
        # The logarithm of a sum, in a form that cannot overflow.
        gap = func.least(func.abs(pointers.c.heat - added), 50)
        statement = (
            self.update(pointers)
            .where(pointers.c.id == bindparam("pointer"))
            .values(
                uses=pointers.c.uses + bindparam("new_uses"),
                hits=pointers.c.hits + bindparam("new_hits"),
                heat=func.greatest(pointers.c.heat, added) + func.ln(1 + func.exp(-gap)),
            )
        )
        now = utcnow()
        rows = [
            {"pointer": key, "new_uses": count, "new_hits": hits.get(key, 0), "added": heat_of(count, now)}
            for key, count in uses.items()
        ]
        await self.tenant.connection.execute(statement, rows)

    async def _where(self, *conditions: ColumnElement[bool]) -> list[Pointer]:
        rows = await self.tenant.connection.execute(_ALL.where(*conditions), {"user_id": self.user_id})
        return [Pointer(**row) for row in rows.mappings()]


def _held(pointer_id: str, lease: str) -> ColumnElement[bool]:
    return and_(pointers.c.id == pointer_id, pointers.c.lease == lease)
