"""The secrets that sign webhooks, in and out. They must be read back, so they are stored sealed and not hashed."""

import asyncio
from uuid import UUID

from trodden.domain.errors import Unavailable
from trodden.providers.vault import Locked
from trodden.service.core import Service


async def seal(service: Service, user_id: UUID, secret: str) -> bytes:
    return await asyncio.to_thread(service.vault.seal, secret.encode(), _context(user_id))


async def unseal(service: Service, user_id: UUID, sealed: bytes) -> str:
    try:
        return (await asyncio.to_thread(service.vault.open, sealed, _context(user_id))).decode()
    except Locked as error:
        raise Unavailable(str(error)) from None


def _context(user_id: UUID) -> bytes:
    return b"webhook " + user_id.bytes
