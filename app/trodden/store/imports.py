"""What imports have brought, so that one that is run again skips it."""

from collections.abc import Iterable
from typing import get_args

from sqlalchemy import func
from sqlalchemy.dialects.postgresql import insert

from trodden.store.tables.imports import imported
from trodden.store.tables.jobs import work
from trodden.store.tables.memories import memories
from trodden.store.tenant import Repository, among
from trodden.store.work import Stage


class Imported(Repository):
    async def among(self, digests: Iterable[bytes]) -> set[bytes]:
        return set((await self.run(self.select(imported).where(among(imported.c.digest, digests)))).scalars())

    async def claim(self, digests: Iterable[bytes]) -> set[bytes]:
        """Record them, and give those that are new."""
        rows = [{"user_id": self.user_id, "digest": digest} for digest in digests]
        statement = insert(imported).values(rows).on_conflict_do_nothing().returning(imported.c.digest)
        return set((await self.run(statement)).scalars())

    async def count_after(self, seq: int) -> int:
        return int((await self.run(self.select(memories, func.count()).where(memories.c.seq > seq))).scalar_one())

    async def mark_bulk_after(self, seq: int) -> None:
        """Put the work on these memories behind the user's live writes."""
        small = (among(work.c.stage, get_args(Stage)), ~work.c.bulk, work.c.seq > seq)
        await self.run(self.update(work).where(*small).values(bulk=True))
