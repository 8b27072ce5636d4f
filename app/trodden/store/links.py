"""Links, and the names by which they are found."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields

from sqlalchemy import BigInteger, ColumnElement, and_, func, literal, or_, select, true, union_all
from sqlalchemy.dialects.postgresql import ARRAY, insert

from trodden.domain.link import CALLER, Holder, Link, Name
from trodden.store.tables.entries import entries, vectors
from trodden.store.tables.links import links, names
from trodden.store.tables.memories import memories
from trodden.store.tenant import Repository, among, row_of

_COLUMNS = [links.c[field.name] for field in fields(Link)]


def _touching(ids: Collection[str]) -> ColumnElement[bool]:
    return or_(among(links.c.from_id, ids), among(links.c.to_id, ids))


class Links(Repository):
    async def add(self, found: Iterable[Link]) -> None:
        rows = ({**row_of(link), "dormant": False} for link in found)
        await self.insert(insert(links).on_conflict_do_nothing(), rows)

    async def put(self, link: Link) -> None:
        """A caller's word replaces whatever the link rested on."""
        values = {**row_of(link), "dormant": False}
        await self.insert(insert(links).on_conflict_do_update(constraint=links.primary_key, set_=values), [values])

    async def remove(self, from_id: str, to_id: str, relation: str) -> bool:
        named = and_(links.c.from_id == from_id, links.c.to_id == to_id, links.c.relation == relation)
        return (await self.run(self.delete(links).where(named))).rowcount > 0

    async def touching(self, ids: Collection[str]) -> list[Link]:
        """All that are awake, whoever may see their ends."""
        return await self._where(_touching(ids))

    async def walkable(
        self, ids: Collection[str], *conditions: ColumnElement[bool], limit: int | None = None
    ) -> list[Link]:
        return await self._where(_touching(ids), *self._searchable(), *conditions, limit=limit) if ids else []

    async def walkable_from(self, ids: Collection[str]) -> list[Link]:
        return await self._where(among(links.c.from_id, ids), *self._searchable()) if ids else []

    async def forget_worded(self, ids: Collection[str]) -> None:
        """Drop the links that rest on these turns' names. Indexing finds again those that still hold."""
        if ids:
            await self.run(self.delete(links).where(_touching(ids), links.c.name.is_not(None)))

    async def review(self, ids: Collection[str]) -> None:
        """Put to sleep the links whose name one end no longer shows, and wake the others."""
        shown = and_(
            *(
                self.select(names, names.c.key).where(names.c.memory_id == end, names.c.key == links.c.name).exists()
                for end in (links.c.from_id, links.c.to_id)
            )
        )
        stale = and_(_touching(ids), links.c.name.is_not(None), links.c.dormant == shown)
        await self.run(self.update(links).where(stale).values(dormant=~links.c.dormant))

    def _searchable(self) -> list[ColumnElement[bool]]:
        # As a scalar subquery this stays one probe of an index for each link, however large the store.
        return [
            self.select(vectors, true()).where(vectors.c.memory_id == end).scalar_subquery().is_not(None)
            for end in (links.c.from_id, links.c.to_id)
        ]

    async def _where(self, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Link]:
        statement = self.select(links, *_COLUMNS).where(~links.c.dormant, *conditions)
        if limit:
            statement = statement.order_by(links.c.evidence != CALLER, links.c.confidence.desc()).limit(limit)
        return sorted((Link(*row) for row in await self.run(statement)), key=lambda link: (link.from_id, link.to_id))


class Names(Repository):
    async def add(self, held: Mapping[str, tuple[int, Sequence[Name]]]) -> None:
        """By memory: its place in the order of arrival, and its names."""
        rows = ({**row_of(name), "memory_id": key, "seq": seq} for key, (seq, own) in held.items() for name in own)
        await self.insert(insert(names).on_conflict_do_nothing(), rows)

    async def holders(self, keys: Collection[int], before_seq: int, most: int) -> dict[int, list[Holder]]:
        """For each name, the newest that are about it and the newest that mention it."""
        found: dict[int, list[Holder]] = defaultdict(list)
        if not keys:
            return found
        wanted = func.unnest(literal(list(keys), ARRAY(BigInteger))).table_valued("key").render_derived()
        newest = (
            self.select(names, names.c.memory_id, names.c.seq, names.c.sure, names.c.about)
            .where(names.c.key == wanted.c.key, names.c.seq < before_seq)
            .order_by(names.c.seq.desc())
            .limit(most)
            .correlate(wanted)
        )
        both = union_all(newest.where(names.c.about), newest.where(~names.c.about)).lateral()
        for key, *holder in await self.run(select(wanted.c.key, *both.c).select_from(wanted.join(both, true()))):
            found[key].append(Holder(*holder))
        return found


class Neighbours(Repository):
    async def previous_turns(self, turn_ids: Collection[str]) -> dict[str, str | None]:
        other = memories.alias("other")
        before = (
            self.select(other, other.c.id)
            .where(other.c.conversation == memories.c.conversation, other.c.seq < memories.c.seq)
            .where(other.c.layer == "episodic")
            .order_by(other.c.seq.desc())
            .limit(1)
        )
        statement = self.select(memories, memories.c.id, before.scalar_subquery()).where(among(memories.c.id, turn_ids))
        return {row[0]: row[1] for row in await self.run(statement)} if turn_ids else {}

    async def recent_claims(self, before_seq: int, among_last: int) -> list[tuple[str, bytes]]:
        """The ids and packed analyses of the claims among the last few memories."""
        packed = self.select(entries, entries.c.packed).where(entries.c.memory_id == memories.c.id, ~entries.c.withheld)
        statement = self.select(memories, memories.c.id, packed.scalar_subquery()).where(
            memories.c.seq.between(before_seq - among_last, before_seq - 1), memories.c.layer == "semantic"
        )
        return [(key, found) for key, found in await self.run(statement.order_by(memories.c.seq)) if found]
