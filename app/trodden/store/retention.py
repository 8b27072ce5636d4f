"""Removes records that have outlived their use. Memories and their history are never among them."""

from datetime import datetime

from trodden.store.attempts import KEPT_FOR
from trodden.store.tables.links import rewards
from trodden.store.tables.recalls import recalls
from trodden.store.tables.users import attempts
from trodden.store.tenant import Repository


class Retention(Repository):
    async def sweep(self, now: datetime, recalls_before: datetime) -> None:
        await self.run(self.delete(attempts).where(attempts.c.created_at < now - KEPT_FOR))
        for table in (recalls, rewards):
            await self.run(self.delete(table).where(table.c.created_at < recalls_before))
