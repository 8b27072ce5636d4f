"""What each `Idempotency-Key` led to."""

from datetime import timedelta
from typing import Any

from trodden.domain.times import utcnow
from trodden.store.tables.users import attempts
from trodden.store.tenant import Repository

KEPT_FOR = timedelta(hours=24)


class Attempts(Repository):
    async def find(self, key_digest: bytes) -> tuple[bytes, Any] | None:
        """The request's digest and its result."""
        await self.run(self.delete(attempts).where(attempts.c.created_at < utcnow() - KEPT_FOR))
        statement = self.select(attempts, attempts.c.request_digest, attempts.c.result)
        row = (await self.run(statement.where(attempts.c.key_digest == key_digest))).first()
        return (row.request_digest, row.result) if row else None

    async def add(self, key_digest: bytes, request_digest: bytes, result: object) -> None:
        row = {"key_digest": key_digest, "request_digest": request_digest, "result": result, "created_at": utcnow()}
        await self.insert(attempts, [row])
