"""Importing a file, whatever its format."""

import asyncio
import hashlib
import tempfile
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import replace
from typing import IO

from trodden.capture.imports.parts import ZIP_ERRORS
from trodden.capture.imports.reader import ExportReader
from trodden.domain.errors import Invalid, Unavailable
from trodden.domain.imports import ImportOptions, ImportReport
from trodden.domain.user import Caller
from trodden.service.archive_import import import_export
from trodden.service.backlog import refuse_if_behind
from trodden.service.core import Service
from trodden.service.history_import import import_history
from trodden.service.unit import reading
from trodden.store.work import Work


async def import_file(
    service: Service, caller: Caller, chunks: AsyncIterator[bytes], options: ImportOptions
) -> AsyncGenerator[ImportReport]:
    """Reports as it goes; the last is `done`.

    The body is first put in a file with no name: memory stays flat, and a slow upload holds no lock.
    """
    async with reading(service.database, caller.user.user_id) as tenant:
        await refuse_if_behind(tenant, caller.user)
    report = ImportReport()
    with tempfile.TemporaryFile() as file:
        digest = await _spool(chunks, file)
        if caller.attempt:
            request = f"import {digest} {options.encoding} {options.mem0_user}"
            caller = replace(caller, attempt=replace(caller.attempt, request=request))
        reader = await asyncio.to_thread(ExportReader, file, options, caller.user)
        if export := await asyncio.to_thread(reader.trodden_export):
            report = await _own(service, caller, export)
        else:
            async for report in import_history(service, caller, reader):
                yield report
    async with reading(service.database, caller.user.user_id) as tenant:
        progress = await Work(tenant).progress()
    yield replace(report, status="done", progress=1.0, pending=progress.pending)


async def _spool(chunks: AsyncIterator[bytes], file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    async for chunk in chunks:
        digest.update(chunk)
        try:
            await asyncio.to_thread(_write, file, chunk)
        except OSError:
            raise Unavailable(
                "The server has no room for the file. Free space in its TMPDIR, or split it.", retry_after_s=5
            ) from None
    return digest.hexdigest()


def _write(file: IO[bytes], chunk: bytes) -> None:
    file.write(chunk)
    file.flush()


async def _own(service: Service, caller: Caller, export: IO[bytes]) -> ImportReport:
    try:
        done = await import_export(service, caller, export)
    except ZIP_ERRORS:
        raise Invalid("The zip is damaged. Nothing was imported.") from None
    return ImportReport(format="trodden", added=done.added, skipped=done.skipped)
