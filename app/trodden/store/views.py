"""Memories as one reader may see them. Every reply, and every loaded index, is made here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import cache
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Row, Select, and_, bindparam, case, func, select
from sqlalchemy.dialects.postgresql import JSONB, aggregate_order_by

from trodden.domain.filters import Filter
from trodden.domain.memory import Memory, Source
from trodden.domain.page import Page, Paging
from trodden.domain.text import readable
from trodden.domain.user import Reader, User
from trodden.store.conditions import STATUS, condition, text_for, visible
from trodden.store.tables.base import Texts
from trodden.store.tables.memories import IN_ORDER, memories, sources
from trodden.store.tables.pointers import pointers
from trodden.store.tenant import Repository, Tenant, among

_COMPUTED = ("text", "status", "sources", "superseded_by", "conflicts_with", "key", "effect")
_PLAIN = [field.name for field in fields(Memory) if field.name not in _COMPUTED]
# Many rows hold the same value in these, and a loaded index need keep only one copy.
_REPEATED = (
    "layer",
    "kind",
    "origin",
    "status",
    "authority",
    "source",
    "role",
    "speaker",
    "conversation",
    "captured_at",
    "occurred_at",
    "confidence",
    "subject",
    "attribute",
)
_NO_METADATA: Mapping[str, Any] = {}


@cache
def _columns(governs: bool) -> list[ColumnElement[Any]]:
    turn, other = memories.alias("turn"), memories.alias("other")
    turn_text = turn.c.text if governs else func.coalesce(turn.c.veiled, turn.c.text)
    quote = func.substr(turn_text, sources.c.start + 1, sources.c.end - sources.c.start)
    source = func.jsonb_build_array(turn.c.id, turn.c.ref, turn.c.conversation, quote)
    quoted = (
        select(func.jsonb_agg(aggregate_order_by(source, turn.c.seq, sources.c.start), type_=JSONB))
        .select_from(sources.join(turn, and_(turn.c.user_id == sources.c.user_id, turn.c.id == sources.c.episode_id)))
        .where(sources.c.user_id == memories.c.user_id, sources.c.memory_id == memories.c.id)
    )
    others = select(other.c.id).where(other.c.user_id == memories.c.user_id)
    if not governs:
        quoted = quoted.where(~sources.c.revoked, turn.c.hidden.is_(None), turn.c.status != "corrected")
        others = others.where(other.c.hidden.is_(None))
    successor = others.where(other.c.id == memories.c.superseded_by).scalar_subquery()
    rivals = func.array(others.where(other.c.id == func.any(memories.c.conflicts_with)).scalar_subquery(), type_=Texts)
    recipe = select(func.jsonb_build_array(pointers.c.key, pointers.c.effect, type_=JSONB)).where(
        pointers.c.user_id == memories.c.user_id, pointers.c.id == memories.c.id
    )
    return [
        *(memories.c[name] for name in _PLAIN),
        case((memories.c.layer == "pointer", recipe.scalar_subquery())).label("recipe"),
        memories.c.ref,
        case((memories.c.layer != "episodic", quoted.scalar_subquery())).label("sources"),
        case((memories.c.superseded_by.is_not(None), successor)).label("superseded_by"),
        case((func.cardinality(memories.c.conflicts_with) > 0, rivals)).label("conflicts_with"),
    ]


@cache
def _by_id(governs: bool) -> Select[*tuple[Any, ...]]:
    reader = Reader(User(user_id=UUID(int=0), handle=""), governs)
    wanted = (memories.c.user_id == bindparam("user_id"), memories.c.id == bindparam("id"), visible(reader))
    return select(*_columns(governs), text_for(reader).label("text"), STATUS.label("status")).where(*wanted)


class Views(Repository):
    def __init__(self, tenant: Tenant, reader: Reader) -> None:
        super().__init__(tenant)
        self.reader = reader
        self._allowed = reader.user.categories("allow")
        self._shared: dict[object, Any] = {}

    def statement(self, status: ColumnElement[str] = STATUS) -> Select[*tuple[Any, ...]]:
        """Rows for `memory`."""
        columns = [*_columns(self.reader.governs), text_for(self.reader).label("text"), status.label("status")]
        return self.select(memories, *columns).where(visible(self.reader))

    def memory(self, row: Row[*tuple[Any, ...]]) -> Memory:
        # By place, since a cold search reads hundreds of rows, and finding a column by name takes ten times as long.
        values = dict(zip(_PLAIN, row, strict=False))
        recipe, ref, quoted, successor, rivals, text, values["status"] = row[len(_PLAIN) : len(_PLAIN) + 7]
        for name in _REPEATED:
            values[name] = self._shared.setdefault(values[name], values[name])
        if values["sensitivity"] and not self.reader.governs:
            values["sensitivity"] = tuple(category for category in values["sensitivity"] if category in self._allowed)
        values["metadata"] = values["metadata"] or _NO_METADATA
        if recipe:
            values["key"], values["effect"] = recipe
        text = readable(text)
        if values["layer"] == "episodic":
            values["sources"] = (Source(values["id"], ref, values["conversation"], text),)
        else:
            values["sources"] = tuple(
                Source(turn, ref, thread, readable(quote)) for turn, ref, thread, quote in quoted or ()
            )
        return Memory(**values, text=text, superseded_by=successor, conflicts_with=tuple(rivals or ()))

    async def get(self, ids: Iterable[str]) -> dict[str, Memory]:
        """In order of arrival. What does not exist, or may not be seen, is absent."""
        return {memory.id: memory for memory in await self._where(among(memories.c.id, ids))}

    async def one(self, memory_id: str) -> Memory | None:
        """For a hot path: its statement is built only once."""
        rows = await self.tenant.connection.execute(
            _by_id(self.reader.governs), {"user_id": self.user_id, "id": memory_id}
        )
        return next(map(self.memory, rows), None)

    async def replaced_by(self, ids: Iterable[str]) -> list[Memory]:
        return await self._where(among(memories.c.superseded_by, ids))

    async def page(self, narrowed: Filter, words: Sequence[str], paging: Paging) -> Page[Memory]:
        """Newest first."""
        statement = self.statement().where(IN_ORDER, condition(narrowed, self.reader))
        for word in words:
            statement = statement.where(text_for(self.reader).icontains(word, autoescape=True))
        if paging.number is not None:
            statement = statement.where(memories.c.seq < paging.number)
        rows = await self.run(statement.order_by(memories.c.seq.desc()).limit(paging.limit + 1))
        return paging.page([self.memory(row) for row in rows], lambda memory: memory.seq)

    async def matching(self, narrowed: Filter, limit: int | None = None) -> list[str]:
        """Newest first."""
        statement = self._ids().where(IN_ORDER, condition(narrowed, self.reader))
        return list((await self.run(statement.order_by(memories.c.seq.desc()).limit(limit))).scalars())

    async def existing(self, ids: Iterable[str]) -> set[str]:
        return set((await self.run(self._ids().where(among(memories.c.id, ids)))).scalars())

    async def counts(self) -> list[tuple[str, str, int]]:
        """How many there are of each layer and status."""
        rows = self.select(memories, memories.c.layer, STATUS.label("status"))
        seen = rows.where(visible(self.reader)).subquery()
        return [tuple(row) for row in await self.run(select(*seen.c, func.count()).group_by(*seen.c))]

    def _ids(self) -> Select[*tuple[Any, ...]]:
        return self.select(memories, memories.c.id).where(visible(self.reader))

    async def _where(self, narrowed: ColumnElement[bool]) -> list[Memory]:
        rows = await self.run(self.statement().where(narrowed).order_by(memories.c.seq))
        return [self.memory(row) for row in rows]
