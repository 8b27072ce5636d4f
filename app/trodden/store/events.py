"""The history of memories. It holds ids, and a caller's reason until the memory is deleted."""

from collections.abc import Iterable

from trodden.domain.ids import new_id
from trodden.domain.record import Event
from trodden.store.tables.memories import events
from trodden.store.tenant import Repository, among, row_of


class Events(Repository):
    async def add(self, happened: Iterable[Event]) -> None:
        await self.insert(events, ({**row_of(event), "id": new_id("evt")} for event in happened))

    async def of(self, memory_ids: Iterable[str]) -> list[Event]:
        columns = [column for column in events.c if column.name not in ("user_id", "id")]
        statement = self.select(events, *columns).where(among(events.c.memory_id, memory_ids)).order_by(events.c.id)
        return [Event(**row) for row in (await self.run(statement)).mappings()]

    async def forget_reasons(self, memory_ids: Iterable[str]) -> None:
        await self.run(self.update(events).where(among(events.c.memory_id, memory_ids)).values(reason=None))
