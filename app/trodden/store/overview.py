"""The store at a glance: whom its memories are about, and which of them disagree."""

from collections.abc import Sequence

from sqlalchemy import and_, func, or_
from sqlalchemy.dialects.postgresql import aggregate_order_by

from trodden.domain.filters import Filter
from trodden.domain.page import Paging
from trodden.domain.user import Reader
from trodden.store.conditions import STATUS, condition, text_for, visible
from trodden.store.tables.memories import memories
from trodden.store.tenant import Repository


class Overview(Repository):
    async def subjects(
        self, reader: Reader, narrowed: Filter, words: Sequence[str], each: int, paging: Paging
    ) -> list[tuple[str | None, int, list[str]]]:
        """Each subject's count and newest ids, with one subject to spare. The user first, then the most spoken of."""
        subject = memories.c.subject.collate("C")
        newest = func.array_agg(aggregate_order_by(memories.c.id, memories.c.seq.desc()))[1:each]
        statement = self.select(memories, subject, func.count(), newest).where(
            memories.c.layer.not_in(("episodic", "pointer")),
            visible(reader),
            condition(narrowed, reader),
            *(text_for(reader).icontains(word, autoescape=True) for word in words),
        )
        order = subject.is_distinct_from("user"), subject.is_(None), func.count().desc(), subject
        statement = statement.group_by(subject).order_by(*order).offset(paging.number).limit(paging.limit + 1)
        return [(name, count, list(ids)) for name, count, ids in await self.run(statement)]

    async def conflicts(self, paging: Paging) -> list[tuple[str, str]]:
        """Pairs of active claims, the older one first, with one pair to spare. The newest pair leads."""
        older = memories.alias("older")
        rivals = and_(older.c.user_id == memories.c.user_id, older.c.id == func.any(memories.c.conflicts_with))
        statement = self.select(memories, older.c.id, memories.c.id).join_from(memories, older, rivals)
        statement = statement.where(
            func.cardinality(memories.c.conflicts_with) > 0,
            STATUS == "active",
            older.c.seq < memories.c.seq,
            older.c.status == "active",
            older.c.hidden.is_distinct_from("revoked"),
            or_(older.c.valid_until.is_(None), older.c.valid_until > func.now()),
        )
        statement = statement.order_by(memories.c.seq.desc(), older.c.seq).offset(paging.number)
        return [(first, second) for first, second in await self.run(statement.limit(paging.limit + 1))]
