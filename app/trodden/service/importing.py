"""Importing a file, whatever its format."""

import asyncio
import hashlib
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from typing import IO

from trodden.domain.user import Caller
from trodden.service.archive_import import Added, import_export
from trodden.service.core import Service
from trodden.service.unit import reading
from trodden.store.work import Work


@dataclass(frozen=True, slots=True, kw_only=True)
class Imported:
    format: str
    added: int
    skipped: int
    pending: int


async def import_file(service: Service, caller: Caller, chunks: AsyncIterator[bytes]) -> Imported:
    """The body is first put in a file with no name: memory stays flat, and a slow upload holds no lock."""
    with tempfile.TemporaryFile() as file:
        digest = hashlib.sha256()
        async for chunk in chunks:
            digest.update(chunk)
            await asyncio.to_thread(file.write, chunk)
        if caller.attempt:
            caller = replace(caller, attempt=replace(caller.attempt, request=f"import {digest.hexdigest()}"))
        name, done = await _by_format(service, caller, file)
    async with reading(service.database, caller.user.user_id) as tenant:
        progress = await Work(tenant).progress()
    return Imported(format=name, added=done.added, skipped=done.skipped, pending=progress.pending)


async def _by_format(service: Service, caller: Caller, file: IO[bytes]) -> tuple[str, Added]:
    return "trodden", await import_export(service, caller, file)
