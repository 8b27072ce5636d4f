"""Requests to forget: what they may name, and what they have revoked."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import false, func, or_
from sqlalchemy.dialects.postgresql import aggregate_order_by, insert

from trodden.domain.page import Paging
from trodden.domain.record import Record
from trodden.store.records import Records
from trodden.store.tables.forgetting import forgotten
from trodden.store.tables.jobs import work
from trodden.store.tables.memories import memories
from trodden.store.tenant import Repository, among
from trodden.store.work import FAILED_AFTER


class Forgotten(Repository):
    async def add(self, request: Record, ids: Iterable[str]) -> None:
        rows = ({"memory_id": one, "request_id": request.id, "asked_at": request.occurred_at} for one in ids)
        await self.insert(insert(forgotten).on_conflict_do_nothing(), rows)

    async def remove(self, ids: Iterable[str]) -> None:
        await self.run(self.delete(forgotten).where(among(forgotten.c.memory_id, ids)))

    async def asked_in(self, turn_ids: Iterable[str]) -> list[str]:
        statement = self.select(forgotten, forgotten.c.memory_id).where(among(forgotten.c.request_id, turn_ids))
        return list((await self.run(statement.order_by(forgotten.c.memory_id))).scalars())

    async def page(self, paging: Paging) -> list[tuple[str, datetime, list[str]]]:
        """Each request, when it was made, and what it revoked; with one to spare."""
        ids = func.array_agg(aggregate_order_by(forgotten.c.memory_id, forgotten.c.memory_id))
        statement = (
            self.select(forgotten, forgotten.c.request_id, func.min(forgotten.c.asked_at), ids)
            .where(forgotten.c.request_id > (paging.cursor or ""))
            .group_by(forgotten.c.request_id)
            .order_by(forgotten.c.request_id)
        )
        return [tuple(row) for row in await self.run(statement.limit(paging.limit + 1))]

    async def holding(self, needles: Sequence[str], attributes: Iterable[str] = ()) -> list[Record]:
        """Memories that are not revoked, and hold one of the needles or have one of the attributes."""
        worded = or_(false(), *(memories.c.text.icontains(needle, autoescape=True) for needle in needles))
        named = or_(worded, among(memories.c.attribute, attributes))
        return await Records(self.tenant).where(named, memories.c.hidden.is_distinct_from("revoked"))

    async def unread_before(self, request_id: str) -> set[bool]:
        """The `bulk` of each turn, up to this one, whose claims are still to come."""
        seq = self.select(memories, memories.c.seq).where(memories.c.id == request_id).scalar_subquery()
        waiting = (work.c.stage == "extract", work.c.seq <= seq, work.c.attempts < FAILED_AFTER)
        return set((await self.run(self.select(work, work.c.bulk).where(*waiting).distinct())).scalars())
