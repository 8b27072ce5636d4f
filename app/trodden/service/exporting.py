"""Everything about a user, as of one moment."""

import asyncio
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

from trodden.domain.user import Caller
from trodden.service.core import Service
from trodden.service.pointers.transfer import recipe_rows
from trodden.service.unit import reading
from trodden.store.archive import TABLES, Archive
from trodden.store.archive_lines import end_line, header_line, row_lines
from trodden.store.pointers import Pointers
from trodden.store.tables.pointers import recipes
from trodden.store.users import Users

_CHUNK_BYTES = 256 * 1024


async def export(service: Service, caller: Caller) -> Iterator[bytes]:
    """It goes through a file with no name, so that a slow download holds no database connection."""
    await service.footprints.flush()
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile())
        async with reading(service.database, caller.user.user_id) as tenant:
            file.write(header_line(await Users(tenant).get() or caller.user))
            count = 0
            for table in TABLES.values():
                async for rows in Archive(tenant).batches(table):
                    await asyncio.to_thread(file.write, row_lines(table, rows))
                    count += len(rows)
            pointers = await Pointers(tenant).every()
        async for row in recipe_rows(service, caller.user, pointers):
            await asyncio.to_thread(file.write, row_lines(recipes, [row]))
        file.write(end_line(count + len(pointers)))
        stack.pop_all()
        return _chunks(file)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
