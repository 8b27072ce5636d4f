"""Which messages have been seen, and what each write held."""

from collections.abc import Sequence

from sqlalchemy import func, or_
from sqlalchemy.dialects.postgresql import insert

from trodden.domain.times import utcnow
from trodden.domain.write import Arrival
from trodden.store.tables.memories import arrivals, writes
from trodden.store.tenant import Repository, among, row_of


class Arrivals(Repository):
    async def like(self, incoming: Sequence[Arrival]) -> list[Arrival]:
        """Those with the text or the ref of an incoming one. Both hashes include the thread."""
        columns = [column for column in arrivals.c if column.name not in ("user_id", "thread")]
        same = or_(
            among(arrivals.c.digest, {arrival.digest for arrival in incoming}),
            among(arrivals.c.ref_digest, {arrival.ref_digest for arrival in incoming if arrival.ref_digest}),
        )
        rows = await self.run(self.select(arrivals, *columns).where(same).order_by(arrivals.c.position))
        return [Arrival(**row) for row in rows.mappings()]

    async def last_position(self, thread: bytes) -> int | None:
        statement = self.select(arrivals, func.max(arrivals.c.position)).where(arrivals.c.thread == thread)
        return (await self.run(statement)).scalar()

    async def add(self, thread: bytes, new: Sequence[Arrival]) -> None:
        await self.insert(arrivals, ({**row_of(arrival), "thread": thread} for arrival in new))


class Writes(Repository):
    async def add(self, write_id: str, memory_ids: Sequence[str]) -> None:
        row = {"id": write_id, "memory_ids": memory_ids, "created_at": utcnow()}
        await self.insert(insert(writes).on_conflict_do_nothing(), [row])

    async def memory_ids(self, write_id: str) -> tuple[str, ...] | None:
        return (await self.run(self.select(writes, writes.c.memory_ids).where(writes.c.id == write_id))).scalar()

    async def latest(self) -> str | None:
        return (await self.run(self.select(writes, writes.c.id).order_by(writes.c.created_at.desc()).limit(1))).scalar()
