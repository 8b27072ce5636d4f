"""Connections to Postgres."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import asyncpg
import msgspec
from sqlalchemy import exc
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from trodden.domain.errors import StartupError, Unavailable

# Hosts put these in their URLs for other drivers; asyncpg would send them to the server as settings.
_FOREIGN_OPTIONS = {
    "channel_binding",
    "connect_timeout",
    "connection_limit",
    "pgbouncer",
    "pool_timeout",
    "schema",
    "supa",
}
_CONNECT_TIMEOUT_S = 5
APPLICATION = "trodden"
CONNECT_ERRORS = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError)
# Connection lost, out of resources (such as a full disk), and shutting down.
_OUTAGES = ("08", "53", "57P")


def asyncpg_url(url: str) -> str:
    scheme, separator, rest = url.strip().partition("://")
    if not separator or scheme.split("+")[0] not in ("postgres", "postgresql"):
        raise StartupError("TRODDEN_DATABASE_URL must begin with postgres:// or postgresql://.")
    place, _, query = rest.partition("?")
    options = {name: value for name, value in parse_qsl(query) if name not in _FOREIGN_OPTIONS}
    if (ssl := options.pop("ssl", None)) is not None:
        options.setdefault("sslmode", {"true": "require", "false": "disable"}.get(ssl, ssl))
    return f"postgresql://{place}" + (f"?{urlencode(options, quote_via=quote)}" if options else "")


class Database:
    def __init__(self, url: str) -> None:
        self._url = asyncpg_url(url)
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=self._connect_or_refuse,
            pool_size=8,
            max_overflow=8,
            pool_timeout=10,
            pool_use_lifo=True,
            hide_parameters=True,
            json_serializer=lambda value: msgspec.json.encode(value).decode(),
            json_deserializer=msgspec.json.decode,
        )
        self._autocommit = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")

    async def connect(self) -> "asyncpg.Connection[Any]":
        """A connection of its own, outside the pool."""
        return await asyncpg.connect(
            self._url, timeout=_CONNECT_TIMEOUT_S, server_settings={"application_name": APPLICATION}
        )

    async def check(self) -> None:
        try:
            await (await self.connect()).close()
        except ValueError:
            raise StartupError(
                "TRODDEN_DATABASE_URL cannot be read. Check its port and options, and percent-encode its password."
            ) from None
        except CONNECT_ERRORS as error:
            place = urlsplit(self._url).netloc.rpartition("@")[2] or "its socket"
            cause = " ".join(str(error).split()) or "no answer"
            raise StartupError(
                f"Cannot reach the database at {place} ({cause}). Check that it runs, and check TRODDEN_DATABASE_URL."
            ) from None

    def transaction(self) -> AbstractAsyncContextManager[AsyncConnection]:
        return _use(self._engine)

    def snapshot(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """For several reads that must agree with each other."""
        return _use(self._snapshots)

    def statements(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """No BEGIN and no COMMIT: each statement is one round trip."""
        return _use(self._autocommit)

    async def close(self) -> None:
        await self._engine.dispose()

    async def _connect_or_refuse(self) -> "asyncpg.Connection[Any]":
        try:
            return await self.connect()
        except CONNECT_ERRORS as error:
            raise Unavailable("The database cannot be reached. Try again shortly.", retry_after_s=1) from error


@asynccontextmanager
async def _use(engine: AsyncEngine) -> AsyncIterator[AsyncConnection]:
    try:
        async with engine.begin() as connection:
            yield connection
    except exc.TimeoutError as error:
        raise Unavailable("Every database connection is busy. Try again shortly.", retry_after_s=1) from error
    except ConnectionError as error:
        raise Unavailable("The database connection was lost. Try again shortly.", retry_after_s=1) from error
    except exc.DBAPIError as error:
        if error.connection_invalidated or str(getattr(error.orig, "sqlstate", "")).startswith(_OUTAGES):
            raise Unavailable(
                "The database is restarting or out of room. Try again shortly.", retry_after_s=1
            ) from error
        raise
