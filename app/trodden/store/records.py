"""Memories as stored, for the code that changes them. Replies come from `views`."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, bindparam, literal_column, tuple_
from sqlalchemy.dialects.postgresql import insert

from trodden.domain.memory import Category, SensitiveSpan
from trodden.domain.record import Record, SourceSpan
from trodden.store.tables.memories import derivations, memories, sources
from trodden.store.tenant import Repository, among, row_of


class Records(Repository):
    async def add(self, records: Sequence[Record]) -> None:
        await self.insert(memories, map(row_of, records))
        await self.insert(
            derivations,
            ({"parent_id": parent, "memory_id": record.id} for record in records for parent in record.derived_from),
        )

    async def where(self, *conditions: ColumnElement[bool]) -> list[Record]:
        rows = await self.run(self.select(memories).where(*conditions).order_by(memories.c.seq))
        return [
            Record(**{**row, "sensitive_spans": msgspec.convert(row["sensitive_spans"], tuple[SensitiveSpan, ...])})
            for row in rows.mappings()
        ]

    async def get(self, ids: Iterable[str]) -> dict[str, Record]:
        wanted = list(ids)
        return {record.id: record for record in await self.where(among(memories.c.id, wanted))} if wanted else {}

    async def save(self, records: Sequence[Record], *fields: str) -> None:
        """Write the named fields of each record."""
        statement = self.update(memories).where(memories.c.id == bindparam("record_id"))
        rows: list[dict[str, Any]] = [
            {"record_id": record.id, **{name: getattr(record, name) for name in fields}} for record in records
        ]
        if rows:
            await self.tenant.connection.execute(statement, rows)

    async def remove(self, ids: Iterable[str]) -> None:
        await self.run(self.delete(memories).where(among(memories.c.id, ids)))

    async def kinds(self) -> dict[str, str]:
        """The kind of every memory, by id."""
        return {row.id: row.kind for row in await self.run(self.select(memories, memories.c.id, memories.c.kind))}

    async def derive(self, memory_id: str, parent_id: str) -> None:
        """For a stored memory whose `derived_from` has gained this parent."""
        await self.insert(derivations, [{"parent_id": parent_id, "memory_id": memory_id}])

    async def children(self, ids: Iterable[str]) -> set[str]:
        """What is derived from these."""
        statement = self.select(derivations, derivations.c.memory_id).where(among(derivations.c.parent_id, ids))
        return set((await self.run(statement)).scalars())

    async def descendants(self, ids: Iterable[str]) -> set[str]:
        found: set[str] = set()
        wave = set(ids)
        while wave := await self.children(wave) - found:
            found |= wave
        return found

    async def between(self, after_seq: int, last_seq: int) -> list[Record]:
        return await self.where(memories.c.seq.between(after_seq + 1, last_seq))

    async def exist(self) -> bool:
        return bool((await self.run(self.select(memories, memories.c.id).limit(1))).first())

    async def old_inferences(self, before: datetime) -> list[Record]:
        derived = memories.c.id.in_(self.select(derivations, derivations.c.memory_id))
        return await self.where(
            derived, memories.c.origin == "inferred", memories.c.status == "active", memories.c.captured_at < before
        )

    async def replaced_by(self, ids: Iterable[str]) -> list[Record]:
        return await self.where(among(memories.c.superseded_by, ids))

    async def sensitive(self, category: Category, *, up_to: int) -> list[str]:
        any_at_all = memories.c.sensitivity != literal_column("'{}'")  # spelled as in the partial index
        statement = self.select(memories, memories.c.id).where(
            any_at_all, memories.c.sensitivity.contains([category]), memories.c.seq <= up_to
        )
        return list((await self.run(statement)).scalars())

    async def claim_statuses(self, turn_ids: Iterable[str]) -> set[str]:
        claims = self.select(sources, sources.c.memory_id).where(among(sources.c.episode_id, turn_ids))
        return set(
            (await self.run(self.select(memories, memories.c.status).where(memories.c.id.in_(claims)))).scalars()
        )


class Sources(Repository):
    async def of_memories(self, ids: Iterable[str]) -> list[SourceSpan]:
        return await self._among(sources.c.memory_id, list(ids))

    async def in_turns(self, ids: Iterable[str]) -> list[SourceSpan]:
        return await self._among(sources.c.episode_id, list(ids))

    async def save(self, spans: Sequence[SourceSpan]) -> None:
        statement = insert(sources)
        upsert = statement.on_conflict_do_update(
            constraint=sources.primary_key, set_={"revoked": statement.excluded.revoked}
        )
        await self.insert(upsert, map(row_of, spans))

    async def remove(self, spans: Sequence[SourceSpan]) -> None:
        key = tuple_(sources.c.memory_id, sources.c.episode_id, sources.c.start)
        statement = self.delete(sources).where(key == tuple_(bindparam("m"), bindparam("e"), bindparam("s")))
        if spans:
            rows = [{"m": span.memory_id, "e": span.episode_id, "s": span.start} for span in spans]
            await self.tenant.connection.execute(statement, rows)

    async def _among(self, column: ColumnElement[str], ids: list[str]) -> list[SourceSpan]:
        if not ids:
            return []
        return [
            SourceSpan(**row) for row in (await self.run(self.select(sources).where(among(column, ids)))).mappings()
        ]
