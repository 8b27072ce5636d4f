"""What makes memories findable: their analyses, and the log of changes that keeps loaded indexes current."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from sqlalchemy import ColumnElement, Text, and_, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, insert

from trodden.domain.entry import Analysis, Entry
from trodden.domain.link import Link
from trodden.domain.memory import Category, Memory, Source
from trodden.domain.text import readable
from trodden.domain.user import Reader, User
from trodden.store.links import Links
from trodden.store.tables.entries import changes, entries, vectors
from trodden.store.tables.links import names
from trodden.store.tables.memories import memories
from trodden.store.tenant import Repository, Tenant, among
from trodden.store.views import Views

_OF_MEMORY = and_(entries.c.user_id == memories.c.user_id, entries.c.memory_id == memories.c.id)


def salted(user_id: UUID, terms: Iterable[int]) -> list[int]:
    salt = user_id.int & (2**63 - 1)
    return [term ^ salt for term in terms]


@dataclass(frozen=True, slots=True)
class Batch:
    shown: list[Entry]
    withheld: list[Entry]
    """The words that await consent, as memories of their own. They are only ever counted."""
    links: Sequence[Link] = ()


class Entries(Repository):
    async def add(self, analyses: Mapping[str, Analysis], *, withheld: bool) -> None:
        await self.insert(
            insert(entries).on_conflict_do_nothing(),
            (
                {
                    "memory_id": memory_id,
                    "withheld": withheld,
                    "terms": [] if withheld else salted(self.user_id, analysis.terms),
                    "packed": analysis.packed,
                }
                for memory_id, analysis in analyses.items()
            ),
        )
        if not withheld:
            await self.insert(
                insert(vectors).on_conflict_do_nothing(),
                ({"memory_id": memory_id, "vector": analysis.vector} for memory_id, analysis in analyses.items()),
            )

    async def holding(self, terms: Sequence[int], limit: int) -> list[str]:
        """Some memories that show all these terms."""
        # The limit stands outside, or the planner would walk all of the user's rows in the hope of meeting it early.
        holders = self.select(entries, entries.c.memory_id).where(entries.c.terms.contains(salted(self.user_id, terms)))
        found = holders.cte().prefix_with("MATERIALIZED")
        return list((await self.run(select(found.c.memory_id).limit(limit))).scalars())

    async def remove(self, ids: Sequence[str]) -> None:
        if ids:
            await self.run(self.delete(entries).where(among(entries.c.memory_id, ids)))
            await self.run(self.delete(vectors).where(among(vectors.c.memory_id, ids)))
            await self.run(self.delete(names).where(among(names.c.memory_id, ids)))


class Searchable(Repository):
    """Reads entries. They are the same for every key: what resolve hides, it hides from `govern` too."""

    def __init__(self, tenant: Tenant, user: User) -> None:
        super().__init__(tenant)
        self._agents = Views(tenant, Reader(user))
        self._everything = Views(tenant, Reader(user, governs=True))

    async def batch(self, ids: Sequence[str]) -> Batch:
        chosen = among(memories.c.id, ids)
        return Batch(await self.shown(chosen), await self.withheld(chosen), await Links(self.tenant).walkable(ids))

    async def memories(self, ids: Sequence[str]) -> dict[str, Memory]:
        return {entry.memory.id: entry.memory for entry in await self.shown(among(memories.c.id, ids))}

    async def between(self, after_seq: int, last_seq: int) -> Batch:
        chosen = memories.c.seq.between(after_seq + 1, last_seq)
        shown = await self.shown(chosen)
        links = await Links(self.tenant).walkable_from([entry.memory.id for entry in shown])
        return Batch(shown, await self.withheld(chosen), links)

    async def shown(self, *conditions: ColumnElement[bool]) -> list[Entry]:
        # The stored status, not today's: the index outlives this moment, and judges validity itself.
        statement = self._agents.statement(memories.c.status).add_columns(entries.c.packed)
        rows = await self.run(statement.where(_OF_MEMORY, ~entries.c.withheld, *conditions).order_by(memories.c.seq))
        return [Entry(self._agents.memory(row), row[-1]) for row in rows]

    async def withheld(self, *conditions: ColumnElement[bool]) -> list[Entry]:
        statement = self._everything.statement(memories.c.status)
        statement = statement.add_columns(entries.c.packed, memories.c.withheld, memories.c.withheld_text)
        rows = await self.run(statement.where(_OF_MEMORY, entries.c.withheld, *conditions).order_by(memories.c.seq))
        return [
            Entry(_piece(self._everything.memory(row), row.withheld_text, row.withheld), row.packed) for row in rows
        ]


def _piece(memory: Memory, text: str, categories: tuple[Category, ...]) -> Memory:
    sources = tuple(Source(source.episode_id, None, source.conversation, "") for source in memory.sources)
    return replace(memory, text=readable(text), sensitivity=categories, sources=sources)


class Changes(Repository):
    async def log(self, ids: Iterable[str], version: int) -> None:
        rows = select(literal(self.user_id), func.unnest(literal(sorted(ids), ARRAY(Text))), literal(version))
        statement = insert(changes).from_select(["user_id", "memory_id", "version"], rows)
        await self.run(statement.on_conflict_do_update(constraint=changes.primary_key, set_={"version": version}))

    async def since(self, version: int, limit: int | None = None) -> list[str]:
        statement = self.select(changes, changes.c.memory_id).where(changes.c.version > version).limit(limit)
        return list((await self.run(statement)).scalars())
