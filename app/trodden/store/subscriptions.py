"""A user's subscriptions, and the notices queued for them."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, any_, bindparam, case, exists, func, literal_column, or_, tuple_

from trodden.domain.ids import LATEST, first_id_at
from trodden.domain.page import Page, Paging
from trodden.domain.subscription import Notice, Subscription
from trodden.store.tables.jobs import work
from trodden.store.tables.memories import sources, writes
from trodden.store.tables.webhooks import notices, subscriptions
from trodden.store.tenant import Repository, row_of
from trodden.store.work import FAILED_AFTER

_KEPT_FOR = timedelta(days=7)


class Subscriptions(Repository):
    async def add(self, subscription: Subscription) -> None:
        await self.insert(subscriptions, [row_of(subscription)])

    async def all(self) -> list[Subscription]:
        """Oldest first. A user has few."""
        rows = await self.run(self.select(subscriptions).order_by(subscriptions.c.id))
        return [Subscription(**row) for row in rows.mappings()]

    async def get(self, subscription_id: str) -> Subscription | None:
        return next((one for one in reversed(await self.all()) if subscription_id in (one.id, LATEST)), None)

    async def remove(self, subscription_id: str) -> None:
        await self.run(self.delete(subscriptions).where(subscriptions.c.id == subscription_id))


class Notices(Repository):
    async def add(self, queued: Iterable[Notice]) -> None:
        await self.insert(notices, map(row_of, queued))

    async def release_finished(self, now: datetime) -> None:
        """Make due each notice whose write has finished, judged as `GET /v1/writes/{id}` judges it."""
        status = case((self._has_work(work.c.attempts >= FAILED_AFTER), "failed"), else_="done")
        statement = self.update(notices).where(
            notices.c.status == literal_column("'waiting'"),  # spelled as in the partial index
            ~self._has_work(work.c.attempts < FAILED_AFTER),
        )
        data = notices.c.data.concat(func.jsonb_build_object(literal_column("'status'"), status))
        await self.run(statement.values(status="pending", due_at=now, occurred_at=now, data=data))

    def _has_work(self, condition: ColumnElement[bool]) -> ColumnElement[bool]:
        """Whether a turn or fact of the notice's write, or a claim from such a turn, is on the work list."""
        its_write = (self.mine(writes), writes.c.id == notices.c.data["write_id"].astext, self.mine(work), condition)
        own = work.c.memory_id == any_(writes.c.memory_ids)
        claims = (
            self.mine(sources),
            sources.c.episode_id == any_(writes.c.memory_ids),
            ~sources.c.cited,
            work.c.memory_id == sources.c.memory_id,
        )
        return or_(*(exists().where(*its_write, *joined).correlate(notices) for joined in ((own,), claims)))

    async def due(self, subscription_id: str, now: datetime, limit: int) -> list[Notice]:
        statement = self.select(notices).where(notices.c.subscription_id == subscription_id, notices.c.due_at <= now)
        rows = await self.run(statement.order_by(notices.c.due_at, notices.c.id).limit(limit))
        return [Notice(**row) for row in rows.mappings()]

    async def next_due(self, subscription_id: str) -> datetime | None:
        statement = self.select(notices, func.min(notices.c.due_at))
        return (await self.run(statement.where(notices.c.subscription_id == subscription_id))).scalar()

    async def save(self, tried: Sequence[Notice]) -> None:
        key = tuple_(notices.c.subscription_id, notices.c.id) == tuple_(bindparam("s"), bindparam("n"))
        rows = [
            {"s": notice.subscription_id, "n": notice.id}
            | {name: getattr(notice, name) for name in ("status", "attempts", "due_at", "error")}
            for notice in tried
        ]
        if rows:
            await self.tenant.connection.execute(self.update(notices).where(key), rows)

    async def prune(self, subscription_id: str, now: datetime) -> None:
        old = (notices.c.id < first_id_at("ntc", now - _KEPT_FOR), notices.c.status.in_(("delivered", "failed")))
        await self.run(self.delete(notices).where(notices.c.subscription_id == subscription_id, *old))

    async def page(self, subscription_id: str, paging: Paging) -> Page[Notice]:
        """Newest first."""
        statement = self.select(notices).where(notices.c.subscription_id == subscription_id)
        if paging.cursor:
            statement = statement.where(notices.c.id < paging.cursor)
        rows = await self.run(statement.order_by(notices.c.id.desc()).limit(paging.limit + 1))
        return paging.page([Notice(**row) for row in rows.mappings()], lambda notice: notice.id)
