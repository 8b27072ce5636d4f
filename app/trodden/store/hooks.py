"""A user's hooks, the log of their deliveries, and what they know of the things at their sources."""

from collections.abc import Iterable
from dataclasses import fields
from datetime import timedelta

from sqlalchemy.dialects.postgresql import insert

from trodden.domain.hook import Delivery, Hook, Item
from trodden.domain.ids import LATEST, first_id_at
from trodden.domain.page import Page, Paging
from trodden.store.tables.webhooks import hook_deliveries, hook_items, hooks
from trodden.store.tenant import Repository, Tenant, among, row_of

_KEPT_FOR = timedelta(days=30)


class Hooks(Repository):
    async def add(self, hook: Hook) -> None:
        await self.insert(hooks, [row_of(hook)])

    async def save(self, hook: Hook) -> None:
        await self.run(self.update(hooks).where(hooks.c.id == hook.id).values(row_of(hook)))

    async def get(self, hook_id: str) -> Hook | None:
        statement = self.select(hooks).order_by(hooks.c.id.desc()).limit(1)
        rows = await self.run(statement if hook_id == LATEST else statement.where(hooks.c.id == hook_id))
        return next((Hook(**row) for row in rows.mappings()), None)

    async def page(self, paging: Paging) -> Page[Hook]:
        statement = self.select(hooks).where(hooks.c.id > (paging.cursor or "")).order_by(hooks.c.id)
        rows = await self.run(statement.limit(paging.limit + 1))
        return paging.page([Hook(**row) for row in rows.mappings()], lambda hook: hook.id)

    async def remove(self, hook_id: str) -> None:
        await self.run(self.delete(hooks).where(hooks.c.id == hook_id))


class _OfHook(Repository):
    def __init__(self, tenant: Tenant, hook_id: str) -> None:
        super().__init__(tenant)
        self.hook_id = hook_id


class Deliveries(_OfHook):
    _COLUMNS = tuple(hook_deliveries.c[field.name] for field in fields(Delivery))

    async def again(self, digest: bytes) -> Delivery | None:
        """Count one more arrival of a delivery that was accepted before."""
        same = (hook_deliveries.c.hook_id == self.hook_id, hook_deliveries.c.digest == digest)
        statement = self.update(hook_deliveries).where(*same).values(times=hook_deliveries.c.times + 1)
        rows = await self.run(statement.returning(*self._COLUMNS))
        return next((Delivery(**row) for row in rows.mappings()), None)

    async def log(self, digest: bytes, delivery: Delivery) -> None:
        """It takes the place of an earlier line with that digest, and old lines go."""
        row = row_of(delivery)
        upsert = insert(hook_deliveries).on_conflict_do_update(
            constraint=hook_deliveries.primary_key, set_={**row, "times": hook_deliveries.c.times + 1}
        )
        await self.insert(upsert, [{**row, "hook_id": self.hook_id, "digest": digest}])
        old = hook_deliveries.c.id < first_id_at("dlv", delivery.received_at - _KEPT_FOR)
        await self.run(self.delete(hook_deliveries).where(hook_deliveries.c.hook_id == self.hook_id, old))

    async def page(self, paging: Paging) -> Page[Delivery]:
        """Newest first."""
        statement = self.select(hook_deliveries, *self._COLUMNS).where(hook_deliveries.c.hook_id == self.hook_id)
        if paging.cursor:
            statement = statement.where(hook_deliveries.c.id < paging.cursor)
        rows = await self.run(statement.order_by(hook_deliveries.c.id.desc()).limit(paging.limit + 1))
        return paging.page([Delivery(**row) for row in rows.mappings()], lambda delivery: delivery.id)


class Items(_OfHook):
    _COLUMNS = tuple(hook_items.c[field.name] for field in fields(Item))

    async def get(self, digests: Iterable[bytes]) -> dict[bytes, Item]:
        return await self._among("digest", digests)

    async def in_conversation(self, digest: bytes) -> dict[bytes, Item]:
        return await self._among("conversation_digest", [digest])

    async def save(self, items: Iterable[Item]) -> None:
        statement = insert(hook_items)
        changed = {column.name: statement.excluded[column.name] for column in self._COLUMNS}
        upsert = statement.on_conflict_do_update(constraint=hook_items.primary_key, set_=changed)
        await self.insert(upsert, ({**row_of(item), "hook_id": self.hook_id} for item in items))

    async def _among(self, column: str, digests: Iterable[bytes]) -> dict[bytes, Item]:
        statement = self.select(hook_items, *self._COLUMNS).where(hook_items.c.hook_id == self.hook_id)
        rows = await self.run(statement.where(among(hook_items.c[column], digests)))
        return {row["digest"]: Item(**row) for row in rows.mappings()}
