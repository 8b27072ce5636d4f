"""The log of what each recall served."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import literal, or_

from trodden.store.tables.base import Texts
from trodden.store.tables.recalls import recalls
from trodden.store.tenant import Repository, row_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Recall:
    id: str
    created_at: datetime
    key_id: str
    tier: str
    served: Sequence[str]
    query: str | None
    terms: Sequence[int] | None
    """Of the query and its filter, so that a delete finds the questions that repeat its words."""
    worded: Any
    """The question's options and each result's reason: all, besides `query`, that can hold words."""
    ranking: Any
    """Ids, numbers and fixed phrases."""


class Recalls(Repository):
    async def add(self, made: Sequence[Recall]) -> None:
        await self.insert(recalls, map(row_of, made))

    async def get(self, recall_id: str) -> Recall | None:
        row = (await self.run(self.select(recalls).where(recalls.c.id == recall_id))).mappings().first()
        return Recall(**row) if row else None

    async def latest(self) -> str | None:
        return (await self.run(self.select(recalls, recalls.c.id).order_by(recalls.c.id.desc()).limit(1))).scalar()

    async def that_served(self, memory_ids: Iterable[str]) -> list[str]:
        statement = self.select(recalls, recalls.c.id).where(recalls.c.served.overlap(literal(list(memory_ids), Texts)))
        return sorted((await self.run(statement)).scalars())

    async def forget_words(self, memory_ids: Iterable[str], terms: Iterable[int]) -> None:
        """Clear the words of each recall that served one of these memories, or that asked with one of these terms."""
        served = recalls.c.served.overlap(literal(list(memory_ids), Texts))
        statement = self.update(recalls).where(
            or_(served, recalls.c.terms.overlap(list(terms))), recalls.c.query.is_not(None)
        )
        await self.run(statement.values(query=None, terms=None, worded=None))
