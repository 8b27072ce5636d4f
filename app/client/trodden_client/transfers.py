"""The two routes that carry a file. Neither holds it in memory."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile

import httpx

from trodden_client import models
from trodden_client.calls import SINK, Api, Flow
from trodden_client.methods import operation

_CHUNK_BYTES = 1 << 20


class _Upload(httpx.SyncByteStream, httpx.AsyncByteStream):
    """Each attempt reads the file from its start."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __iter__(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = iter(self)
        while chunk := await asyncio.to_thread(next, chunks, b""):
            yield chunk


class Transfers(Api):
    @operation
    def export_everything(self, path: str | os.PathLike[str]) -> Flow[Path]:
        """Write everything about the user to a file of JSON Lines. The file appears only once it is whole."""
        target = Path(path)
        with NamedTemporaryFile(dir=target.parent, prefix=f".{target.name}.", delete=False) as partial:
            try:
                request = self._request("GET", "/v1/export")
                request.extensions[SINK] = partial
                yield from self._send(request, repeatable=True)
                partial.close()
                return Path(partial.name).replace(target)
            finally:
                Path(partial.name).unlink(missing_ok=True)

    @operation
    def import_file(
        self, path: str | os.PathLike[str], *, encoding: str | None = None, mem0_user: str | None = None
    ) -> Flow[models.Imported]:
        """Import an export of Trodden's, ChatGPT's, Claude's or Mem0's. Importing it twice adds nothing.

        encoding: Of a file that is not Unicode.
        mem0_user: Whose memories to take from a Mem0 dump; `*` for all.
        """
        options = {name: value for name, value in (("encoding", encoding), ("mem0_user", mem0_user)) if value}
        size = str(Path(path).stat().st_size)
        request = self._request("POST", "/v1/import", headers={"Content-Length": size}, params=options)
        request.stream = _Upload(Path(path))
        request.extensions["timeout"]["read"] = None  # the reply comes when all of it is stored
        return self._parse((yield from self._send(request, repeatable=True)), models.Imported)
