"""Which claims mention which entities."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, and_, bindparam, func, select, text
from sqlalchemy.dialects.postgresql import aggregate_order_by

from trodden.domain.claim import Mention
from trodden.domain.entity import Sighting
from trodden.domain.page import Paging
from trodden.domain.user import Reader, User
from trodden.store.conditions import visible
from trodden.store.tables.claims import mentions
from trodden.store.tables.memories import memories
from trodden.store.tenant import Repository, among, row_of

_FORM = (mentions.c.name, mentions.c.kind, mentions.c.relation, mentions.c.owner, mentions.c.is_subject)
_WITH_CLAIMS = mentions.join(
    memories, and_(memories.c.user_id == mentions.c.user_id, memories.c.id == mentions.c.memory_id)
)
_STANDING = and_(memories.c.hidden.is_distinct_from("revoked"), memories.c.status != "corrected")
_LATEST_IDS = 20

# Steps from one form to the next through the index, so an entity mentioned 10,000 times costs as much as one
# mentioned once in each of its forms.
_LATEST_OF_EACH_FORM = text("""
    WITH RECURSIVE forms AS (
        SELECT DISTINCT entity_id, 9223372036854775807 AS form, CAST(NULL AS text) COLLATE "C" AS memory_id
        FROM mentions WHERE user_id = :user_id AND memory_id = ANY(:ids)
      UNION ALL
        SELECT forms.entity_id, following.form, following.memory_id
        FROM forms, LATERAL (
            SELECT form, memory_id FROM mentions
            WHERE user_id = :user_id AND entity_id = forms.entity_id AND form < forms.form AND (
                SELECT hidden IS DISTINCT FROM 'revoked' AND status <> 'corrected' FROM memories
                WHERE user_id = :user_id AND id = mentions.memory_id
            )
            ORDER BY form DESC, memory_id DESC LIMIT 1
        ) AS following
    )
    SELECT forms.entity_id, forms.memory_id, name, kind, relation, owner, is_subject,
        (SELECT conversation FROM memories WHERE user_id = :user_id AND id = forms.memory_id) AS conversation
    FROM forms, LATERAL (
        SELECT * FROM mentions WHERE user_id = :user_id AND memory_id = forms.memory_id AND form = forms.form LIMIT 1
    ) AS mention
    ORDER BY forms.memory_id
""")


def _mention(row: Row[*tuple[Any, ...]]) -> Mention:
    return Mention(name=row.name, kind=row.kind, relation=row.relation, owner=row.owner, is_subject=row.is_subject)


def _sighting(row: Row[*tuple[Any, ...]]) -> Sighting:
    return Sighting(row.entity_id, _mention(row), row.conversation, row.memory_id)


def _form(user: User, mention: Mention) -> int:
    return user.number("form", row_of(mention))


class Mentions(Repository):
    async def entities_of(self, memory_ids: Sequence[str]) -> dict[str, list[str]]:
        statement = self.select(mentions, mentions.c.memory_id, func.array_agg(mentions.c.entity_id.distinct()))
        rows = await self.run(statement.where(among(mentions.c.memory_id, memory_ids)).group_by(mentions.c.memory_id))
        return {row[0]: row[1] for row in rows}

    async def add(self, user: User, sightings: Iterable[Sighting]) -> None:
        rows = (
            {"memory_id": s.memory_id, "form": _form(user, s.mention), "entity_id": s.entity, **row_of(s.mention)}
            for s in sightings
        )
        await self.insert(mentions, rows)

    async def around(self, memory_ids: Iterable[str]) -> list[Sighting]:
        """For each entity that these claims mention, its latest sighting in each form, oldest first."""
        if not (ids := list(memory_ids)):
            return []
        rows = await self.tenant.connection.execute(_LATEST_OF_EACH_FORM, {"user_id": self.user_id, "ids": ids})
        return [_sighting(row) for row in rows]

    async def in_claims(self, memory_ids: Iterable[str]) -> list[Sighting]:
        return await self._sightings(among(mentions.c.memory_id, memory_ids))

    async def of_entities(self, entity_ids: Iterable[str]) -> list[Sighting]:
        """Hidden ones too."""
        return await self._sightings(among(mentions.c.entity_id, entity_ids))

    async def move(self, user: User, sightings: Sequence[Sighting], entity_id: str) -> None:
        statement = self.update(mentions).where(
            mentions.c.memory_id == bindparam("id"), mentions.c.form == bindparam("its_form")
        )
        rows = [{"id": s.memory_id, "its_form": _form(user, s.mention), "entity_id": entity_id} for s in sightings]
        if rows:
            await self.tenant.connection.execute(statement, rows)

    async def rehash(self, user: User, memory_ids: Sequence[str]) -> None:
        """For claims that were imported from under another hash key."""
        sightings = await self.in_claims(memory_ids)
        await self.run(self.delete(mentions).where(among(mentions.c.memory_id, memory_ids)))
        await self.add(user, sightings)

    async def page(self, reader: Reader, paging: Paging) -> list[str]:
        """Ids of the entities that the reader may see, with one to spare."""
        statement = self._seen(reader, mentions.c.entity_id).where(mentions.c.entity_id > (paging.cursor or ""))
        return list(
            (await self.run(statement.distinct().order_by(mentions.c.entity_id).limit(paging.limit + 1))).scalars()
        )

    async def newest(self, reader: Reader) -> str | None:
        statement = self._seen(reader, mentions.c.entity_id).order_by(mentions.c.entity_id.desc())
        return (await self.run(statement.limit(1))).scalar()

    async def forms(self, reader: Reader, entity_ids: Iterable[str]) -> dict[str, dict[Mention, int]]:
        """How often each entity was mentioned in each form."""
        statement = self._seen(reader, mentions.c.entity_id, *_FORM, func.count().label("times"))
        statement = statement.where(among(mentions.c.entity_id, entity_ids)).group_by(mentions.c.entity_id, *_FORM)
        found: defaultdict[str, dict[Mention, int]] = defaultdict(dict)
        for row in await self.run(statement):
            found[row.entity_id][_mention(row)] = row.times
        return found

    async def claims(self, reader: Reader, entity_ids: Iterable[str]) -> dict[str, tuple[int, list[str]]]:
        """How many claims mention each entity, and the latest of them."""
        pairs = self._seen(reader, mentions.c.entity_id, mentions.c.memory_id)
        seen = pairs.where(among(mentions.c.entity_id, entity_ids)).distinct().subquery()
        latest = func.array_agg(aggregate_order_by(seen.c.memory_id, seen.c.memory_id.desc()))[1:_LATEST_IDS]
        rows = await self.run(select(seen.c.entity_id, func.count(), latest).group_by(seen.c.entity_id))
        return {entity_id: (count, list(ids)) for entity_id, count, ids in rows}

    def _seen(self, reader: Reader, *columns: Any) -> Select[*tuple[Any, ...]]:
        return select(*columns).select_from(_WITH_CLAIMS).where(self.mine(mentions), _STANDING, visible(reader))

    async def _sightings(self, narrowed: ColumnElement[bool]) -> list[Sighting]:
        columns = (mentions.c.entity_id, mentions.c.memory_id, memories.c.conversation, *_FORM)
        statement = select(*columns).select_from(_WITH_CLAIMS).where(self.mine(mentions), narrowed)
        return [_sighting(row) for row in await self.run(statement.order_by(mentions.c.memory_id))]
