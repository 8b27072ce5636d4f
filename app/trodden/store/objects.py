"""The object store: a folder, or S3. Names are `user/pointer/digest`."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Protocol, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from trodden.domain.errors import StartupError

T = TypeVar("T")

_MEND = (
    "Write TRODDEN_OBJECT_STORE_URL as file:///a/folder, s3://bucket/prefix or s3://bucket?endpoint=http://host:8333."
)


class ObjectsAway(Exception):
    """The object store cannot be reached, or refused."""


class Objects(Protocol):
    async def put(self, name: str, body: bytes) -> None: ...

    async def get(self, name: str) -> bytes | None: ...

    async def names(self, prefix: str) -> list[str]: ...

    async def remove(self, names: Sequence[str]) -> None: ...


def open_objects(url: str | None, data_dir: Callable[[], Path]) -> Objects:
    if url is None:
        return Folder(lambda: data_dir() / "objects")
    parts = urlsplit(url)
    if parts.scheme == "s3" and parts.netloc and "@" not in parts.netloc:
        return Bucket(parts.netloc, parts.path.strip("/"), dict(parse_qsl(parts.query)))
    if parts.scheme == "file" and not parts.netloc and parts.path.startswith("/"):
        return Folder(lambda: Path(unquote(parts.path)))
    raise StartupError(f"The object store's URL is not understood. {_MEND}")


class Folder:
    def __init__(self, root: Callable[[], Path]) -> None:
        self._root = root

    async def put(self, name: str, body: bytes) -> None:
        def write(root: Path) -> None:
            path = root / name
            path.parents[1].mkdir(0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            draft = path.with_suffix(".part")
            with draft.open("wb") as file:
                file.write(body)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
            # The copy in Postgres is about to go, so the new names must survive a power cut too.
            for folder in path.parents[:4]:
                descriptor = os.open(folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

        await self._in_thread(write)

    async def get(self, name: str) -> bytes | None:
        def read(root: Path) -> bytes | None:
            with suppress(FileNotFoundError):
                return (root / name).read_bytes()
            return None

        return await self._in_thread(read)

    async def names(self, prefix: str) -> list[str]:
        def walk(root: Path) -> list[str]:
            found = os.walk(root / prefix)
            return [Path(folder, name).relative_to(root).as_posix() for folder, _, names in found for name in names]

        return await self._in_thread(walk)

    async def remove(self, names: Sequence[str]) -> None:
        def unlink(root: Path) -> None:
            for name in names:
                (root / name).unlink(missing_ok=True)
                with suppress(OSError):  # it holds a newer value
                    (root / name).parent.rmdir()

        await self._in_thread(unlink)

    async def _in_thread(self, work: Callable[[Path], T]) -> T:
        try:
            return await asyncio.to_thread(lambda: work(self._root()))
        except (OSError, StartupError) as error:
            raise ObjectsAway from error


class Bucket:
    """Its keys and region come from the usual `AWS_*` variables, or the machine's role."""

    def __init__(self, bucket: str, prefix: str, options: dict[str, str]) -> None:
        from obstore.exceptions import BaseError
        from obstore.store import S3Store

        if unknown := options.keys() - {"endpoint", "region"}:
            raise StartupError(f"The object store's URL has the unknown option `{min(unknown)}`. {_MEND}")
        self._errors = (BaseError, OSError)
        endpoint = options.get("endpoint") or os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")
        try:
            self._store = S3Store(
                bucket,
                prefix=prefix or None,
                config=options,  # type: ignore[arg-type]
                client_options={"allow_http": endpoint.startswith("http://"), "timeout": timedelta(seconds=30)},
                retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=5)},
            )
        except (BaseError, ValueError) as error:
            raise StartupError(f"The object store cannot be set up ({type(error).__name__}). {_MEND}") from None

    async def put(self, name: str, body: bytes) -> None:
        await self._call(self._store.put_async(name, body, use_multipart=False))

    async def get(self, name: str) -> bytes | None:
        async def read() -> bytes | None:
            with suppress(FileNotFoundError):
                return bytes(await (await self._store.get_async(name)).bytes_async())
            return None

        return await self._call(read())

    async def names(self, prefix: str) -> list[str]:
        return [found["path"] for found in await self._call(self._store.list_async(prefix).collect_async())]

    async def remove(self, names: Sequence[str]) -> None:
        await self._call(self._store.delete_async(list(names)))

    async def _call(self, work: Awaitable[T]) -> T:
        try:
            return await work
        except self._errors as error:
            raise ObjectsAway from error
