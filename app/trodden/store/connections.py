"""Opening connections to Postgres, directly or through a pooler, and noticing when it has stopped answering."""

import asyncio
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit
from weakref import WeakSet

import asyncpg

from trodden.domain.errors import StartupError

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
CONNECT_ERRORS = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)

# A pooler greets a client with a process id of its own making, so this matches no row there, and sets nothing on a
# session that others share. The limits free a user's row from a replica that froze or vanished while it held it.
#
# The other three make one plan do for every user. Planned by id, a user whom the statistics have not met is taken to
# have one row, and each look-up may read all of theirs. Planned for the average user, a small one beside a giant
# would have whole tables scanned. Forbidding that raises some costs to where older servers would start compiling.
_GREETING = """
SELECT set_config('lock_timeout', '30s', false), set_config('idle_in_transaction_session_timeout', '5min', false),
    set_config('plan_cache_mode', 'force_generic_plan', false), set_config('enable_seqscan', 'off', false),
    set_config('jit', 'off', false)
WHERE pg_backend_pid() = {:d}
"""

# Silence is counted in ticks, so that a stall of this process does not pass for the server's.
_TICK_S = 0.25
_TICKS_TO_ANSWER = 12


def asyncpg_url(url: str, setting: str = "TRODDEN_DATABASE_URL") -> str:
    scheme, separator, rest = url.strip().partition("://")
    if not separator or scheme.split("+")[0] not in ("postgres", "postgresql"):
        raise StartupError(f"{setting} must begin with postgres:// or postgresql://.")
    place, _, query = rest.partition("?")
    options = {name: value for name, value in parse_qsl(query) if name not in _FOREIGN_OPTIONS}
    if (ssl := options.pop("ssl", None)) is not None:
        options.setdefault("sslmode", {"true": "require", "false": "disable"}.get(ssl, ssl))
    return f"postgresql://{place}" + (f"?{urlencode(options, quote_via=quote)}" if options else "")


class Connector:
    def __init__(self, url: str, setting: str = "TRODDEN_DATABASE_URL") -> None:
        self._url, self._setting = asyncpg_url(url, setting), setting
        self._made: WeakSet[asyncpg.Connection[Any]] = WeakSet()
        self.pooled = False
        """Whether a pooler has been met at this address. No statement is then prepared by name."""

    async def connect(self, name: str = APPLICATION) -> "asyncpg.Connection[Any]":
        keeps_statements = not self.pooled
        async with asyncio.timeout(_CONNECT_TIMEOUT_S):
            connection: asyncpg.Connection[Any] = await asyncpg.connect(
                self._url,
                server_settings={"application_name": name},
                statement_cache_size=100 if keeps_statements else 0,
            )
            try:
                if await connection.execute(_GREETING.format(connection.get_server_pid())) == "SELECT 0":
                    self.pooled = True
            except BaseException:
                connection.terminate()
                raise
        if self.pooled and keeps_statements:
            connection.terminate()
            return await self.connect(name)
        self._made.add(connection)
        return connection

    async def check(self) -> None:
        try:
            await (await self.connect()).close()
        except ValueError:
            raise StartupError(
                f"{self._setting} cannot be read. Check its port and options, and percent-encode its password."
            ) from None
        except CONNECT_ERRORS as error:
            place = urlsplit(self._url).netloc.rpartition("@")[2] or "its socket"
            cause = " ".join(str(error).split()) or "no answer"
            raise StartupError(
                f"Cannot reach the database at {place} ({cause}). Check that it runs, and check {self._setting}."
            ) from None

    def drop_all(self) -> None:
        """Whoever waits on a connection gets an error at once."""
        for connection in list(self._made):
            connection.terminate()


class Watch:
    """A frozen or unreachable server closes nothing, and no time limit tells it from a slow statement.

    So when callers wait and none is answered, this tries a new connection. If that gets no answer either, all are
    dropped, and the server counts as `silent` until one does.
    """

    def __init__(self, connector: Connector) -> None:
        self._connector = connector
        self._waiting = self._answers = 0
        self._watching: asyncio.Task[None] | None = None
        self.silent = False

    def enter(self) -> None:
        self._waiting += 1
        if self._watching is None or self._watching.done():
            self._watching = asyncio.create_task(self._watch())

    def leave(self, *, answered: bool) -> None:
        self._waiting -= 1
        self._answers += answered

    async def close(self) -> None:
        if self._watching and self._watching.cancel():
            await asyncio.wait([self._watching])

    async def _watch(self) -> None:
        while self._waiting or self.silent:
            answers = self._answers
            await asyncio.sleep(_TICK_S if self.silent else 2 * _TICK_S)
            if self.silent or (self._waiting and answers == self._answers):
                self.silent = not await self._answers_in_time() and answers == self._answers
                if self.silent:
                    self._connector.drop_all()

    async def _answers_in_time(self) -> bool:
        probe = asyncio.create_task(self._probe())
        try:
            for _ in range(_TICKS_TO_ANSWER):
                if (await asyncio.wait([probe], timeout=_TICK_S))[0]:
                    return probe.result()
            return False
        finally:
            probe.cancel()

    async def _probe(self) -> bool:
        try:
            (await self._connector.connect(f"{APPLICATION} probe")).terminate()
        except CONNECT_ERRORS as error:
            # A refusal, such as "too many connections", is an answer. But a pooler that has lost its server hangs up
            # on newcomers, and leaves those in its queue waiting.
            hung_up = isinstance(error, asyncpg.PostgresConnectionError) and "no more connections" not in str(error)
            return not (hung_up or isinstance(error, OSError))
        return True
