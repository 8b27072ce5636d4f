"""Redis. It may vanish, freeze or come back with old data at any time, so nothing here is needed for a right answer."""

import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from uuid import UUID

import structlog
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import RedisError

from trodden.domain.errors import StartupError

T = TypeVar("T")

_TIMEOUT_S = 0.5
_REST_S = 1.0
_RANKINGS_TTL_S = 300
_RANKINGS_PER_USER = 500

# A user's rankings share one hash, stamped with their version. Older work can never write into a newer hash,
# so a resolve that was under way during a delete cannot put back what the delete purged.
_STORE_RANKING = """
local held, version = tonumber(redis.call('HGET', KEYS[1], 'version') or -1), tonumber(ARGV[1])
if held > version and ARGV[4] then return 0 end
if held ~= version or not ARGV[4] or redis.call('HLEN', KEYS[1]) > tonumber(ARGV[3]) then
  redis.call('UNLINK', KEYS[1])
  redis.call('HSET', KEYS[1], 'version', version)
end
if ARGV[4] then redis.call('HSET', KEYS[1], ARGV[4], ARGV[5]) end
return redis.call('EXPIRE', KEYS[1], ARGV[2])
"""
_COUNT = """
local count = redis.call('INCRBY', KEYS[1], ARGV[2])
if count == tonumber(ARGV[2]) then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
return count
"""


def user_key(user_id: UUID, name: str) -> str:
    return f"trodden:{{{user_id.hex}}}:{name}"


class Cache:
    def __init__(self, url: str) -> None:
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=64,
                timeout=_TIMEOUT_S,
                socket_timeout=_TIMEOUT_S,
                socket_connect_timeout=_TIMEOUT_S,
                retry=Retry(NoBackoff(), 1, (RedisConnectionError,)),
            )
        except ValueError:
            raise StartupError("TRODDEN_REDIS_URL must be a redis://, rediss:// or unix:// URL.") from None
        self._redis = Redis.from_pool(pool)
        self._store_ranking = self._redis.register_script(_STORE_RANKING)
        self._count = self._redis.register_script(_COUNT)
        self._resting_until = 0.0
        self._down = False

    async def attempt(self, call: Callable[[Redis], Awaitable[T]], *, insist: bool = False) -> T | None:
        """None when Redis is away. After a failure it is left alone for a moment, so that requests do not each wait."""
        if not insist and time.monotonic() < self._resting_until:
            return None
        try:
            result = await call(self._redis)
        except (RedisError, OSError) as error:
            if not self._down:
                structlog.get_logger().warning("redis_unreachable", error=type(error).__name__)
            self._down, self._resting_until = True, time.monotonic() + _REST_S
            return None
        self._down = False
        return result

    async def ping(self) -> bool:
        return bool(await self.attempt(lambda redis: redis.ping(), insist=True))

    async def count_requests(self, user_id: UUID, minute: int, made: int) -> int | None:
        return await self.attempt(lambda _: self._count([user_key(user_id, f"requests:{minute}")], [120, made]))

    async def ranking(self, user_id: UUID, digest: bytes) -> bytes | None:
        found: Any = await self.attempt(lambda redis: redis.hget(user_key(user_id, "rankings"), digest.hex()))
        return found if isinstance(found, bytes) else None

    async def keep_ranking(self, user_id: UUID, version: int, digest: bytes, ranking: bytes) -> None:
        arguments: list[Any] = [version, _RANKINGS_TTL_S, _RANKINGS_PER_USER, digest.hex(), ranking]
        await self.attempt(lambda _: self._store_ranking([user_key(user_id, "rankings")], arguments))

    async def purge(self, user_id: UUID, version: int) -> bool:
        """False when Redis could not be reached."""
        keys, arguments = [user_key(user_id, "rankings")], [version, _RANKINGS_TTL_S, _RANKINGS_PER_USER]
        return await self.attempt(lambda _: self._store_ranking(keys, arguments), insist=True) is not None

    async def close(self) -> None:
        await self._redis.aclose()
