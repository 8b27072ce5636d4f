"""What extraction did with each turn."""

from collections.abc import Iterable

import msgspec

from trodden.domain.trace import Step, Trace
from trodden.store.tables.claims import traces
from trodden.store.tenant import Repository, among, row_of


class Traces(Repository):
    async def add(self, made: Iterable[Trace]) -> None:
        await self.insert(traces, map(row_of, made))

    async def get(self, turn_id: str) -> Trace | None:
        row = (await self.run(self.select(traces).where(traces.c.memory_id == turn_id))).mappings().first()
        return Trace(**{**row, "steps": msgspec.convert(row["steps"], tuple[Step, ...])}) if row else None

    async def take_unread(self, turn_ids: Iterable[str]) -> list[str]:
        """Those that were hidden when their turn to be extracted came. They lose their trace, to get another."""
        statement = self.delete(traces).where(among(traces.c.memory_id, turn_ids), traces.c.extractor.is_(None))
        return list((await self.run(statement.returning(traces.c.memory_id))).scalars())
