"""The pool of connections to Postgres. Every way in which the database can be away becomes `Unavailable` here."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from typing import Any
from uuid import UUID
from weakref import WeakValueDictionary

import asyncpg
import msgspec
from sqlalchemy import event, exc
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine
from sqlalchemy.util import await_

from trodden.domain.errors import Unavailable
from trodden.store.connections import CONNECT_ERRORS, Connector, Watch

_LOOK_UPS_AT_ONCE = 4
_WRITERS_A_USER = 2
_LONGEST_TURN_WAIT_S = 30

_LOST = "The database connection was lost. Try again shortly."
_UNREACHABLE = "The database cannot be reached. Try again shortly."
_READ_ONLY = "25006"
# By the beginning of the SQLSTATE.
_OUTAGES = {
    ("08", "25P03"): _LOST,
    ("53", "58"): "The database is out of room, or its disk is failing. Try again once that is mended.",
    ("57",): "The database is restarting, or cancelled the statement. Try again shortly.",
    ("40001", "40P01", "55P03"): "Another change to the same data was in the way. Try again shortly.",
    (_READ_ONLY,): "The database is read-only just now. Try again shortly.",
}


class Database:
    def __init__(self, url: str, direct_url: str | None = None) -> None:
        self._connector = Connector(url)
        self._direct = Connector(direct_url, "TRODDEN_DATABASE_DIRECT_URL") if direct_url else self._connector
        self._watch = Watch(self._connector)
        self._turns: WeakValueDictionary[UUID, asyncio.Semaphore] = WeakValueDictionary()
        self._look_ups = asyncio.Semaphore(_LOOK_UPS_AT_ONCE)
        self._spare: list[asyncpg.Connection[Any]] = []
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            creator=self._create,
            pool_size=8,
            max_overflow=4,
            pool_timeout=10,
            pool_use_lifo=True,
            hide_parameters=True,
            json_serializer=lambda value: msgspec.json.encode(value).decode(),
            json_deserializer=msgspec.json.decode,
        )
        event.listen(self._engine.sync_engine, "checkout", _replace_if_closed)
        self._autocommit = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")

    async def check(self) -> None:
        await self._connector.check()
        if self._direct is not self._connector:
            await self._direct.check()

    @property
    def has_sessions(self) -> bool:
        """False behind a pooler with no direct URL. It is known after `check`."""
        return not self._direct.pooled

    async def session(self) -> "asyncpg.Connection[Any]":
        """A connection of its own, outside the pool and past any pooler."""
        return await self._direct.connect()

    def transaction(self) -> AbstractAsyncContextManager[AsyncConnection]:
        return self._use(self._engine)

    def snapshot(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """For several reads that must agree with each other."""
        return self._use(self._snapshots)

    def statements(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """No BEGIN and no COMMIT: each statement is one round trip."""
        return self._use(self._autocommit)

    async def look_up(self, sql: str, *values: object) -> "asyncpg.Record | None":
        """One row of a statement that takes no lock, past SQLAlchemy and its pool, which cost several times as much."""
        with self._guarded():
            async with self._look_ups:
                connection = self._spare.pop() if self._spare else None
                if connection is None or connection.is_closed():
                    connection = await self._connect()
                try:
                    row = await connection.fetchrow(sql, *values)
                except BaseException:
                    connection.terminate()  # it may be in the middle of the statement
                    raise
                self._spare.append(connection)
                return row

    @asynccontextmanager
    async def turn_of(self, user_id: UUID) -> AsyncIterator[None]:
        """A user's writers queue here, holding no connection. Waiting for their row, they would take the whole pool."""
        turns = self._turns.setdefault(user_id, asyncio.Semaphore(_WRITERS_A_USER))
        try:
            async with asyncio.timeout(_LONGEST_TURN_WAIT_S):
                await turns.acquire()
        except TimeoutError:
            raise Unavailable("This user has too many writes waiting. Try again shortly.", retry_after_s=1) from None
        try:
            yield
        finally:
            turns.release()

    async def close(self) -> None:
        await self._watch.close()
        # Saying goodbye would wait for a server that does not answer.
        self._connector.drop_all()
        await self._engine.dispose()

    @asynccontextmanager
    async def _use(self, engine: AsyncEngine) -> AsyncIterator[AsyncConnection]:
        with self._guarded():
            async with engine.begin() as connection:
                yield connection

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        if self._watch.silent:
            raise Unavailable(_UNREACHABLE, retry_after_s=1)
        answered = False
        self._watch.enter()
        try:
            yield
            answered = True
        except Exception as error:
            if _sqlstate(error) == _READ_ONLY:
                self._connector.drop_all()  # after a failover, the same address may lead to the new primary
            if outage := _UNREACHABLE if self._watch.silent else _outage(error):
                raise Unavailable(outage, retry_after_s=1) from error
            raise
        finally:
            self._watch.leave(answered=answered)

    async def _connect(self) -> "asyncpg.Connection[Any]":
        if self._watch.silent:
            raise Unavailable(_UNREACHABLE, retry_after_s=1)
        try:
            return await self._connector.connect()
        except CONNECT_ERRORS as error:
            raise Unavailable(_UNREACHABLE, retry_after_s=1) from error

    def _create(self) -> DBAPIConnection:
        connection = await_(self._connect())
        unnamed = {"prepared_statement_cache_size": 0, "prepared_statement_name_func": lambda: ""}
        adapted: DBAPIConnection = self._engine.dialect.loaded_dbapi.connect(
            async_creator_fn=lambda: asyncio.sleep(0, connection), **(unnamed if self._connector.pooled else {})
        )
        return adapted


def _replace_if_closed(connection: Any, *_: object) -> None:
    """asyncpg hears the server close an idle connection, so this costs no round trip."""
    if connection.driver_connection.is_closed():
        raise exc.DisconnectionError


def _sqlstate(error: Exception) -> str:
    return str(getattr(getattr(error, "orig", error), "sqlstate", ""))


def _outage(error: Exception) -> str | None:
    if isinstance(error, exc.TimeoutError):
        return "Every database connection is busy. Try again shortly."
    if known := next((why for states, why in _OUTAGES.items() if _sqlstate(error).startswith(states)), None):
        return known
    if isinstance(error, exc.DBAPIError):
        if error.connection_invalidated:
            return _LOST
        error = getattr(error.orig, "orig", None) or error
    # asyncpg is in the wrong state when it has read the server's farewell, and not yet the end of the stream.
    closed = isinstance(error, asyncpg.InterfaceError) and "closed" in str(error)
    return _LOST if closed or isinstance(error, ConnectionError | asyncpg.InternalClientError) else None
