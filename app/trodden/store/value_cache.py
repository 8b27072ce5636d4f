"""Pointers' values in Redis. Each is read by the digest that Postgres has, so an old one is never served."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from trodden.domain.pointer import Pointer
from trodden.domain.user import User
from trodden.store.cache import Cache, user_key

LARGEST = 256 * 1024
_TTL_S = 3600

# A user's values share one hash, stamped with the version of their last delete. A fetch that began before a delete
# carries an older stamp, so it cannot put back what the delete purged. A purge empties the hash whatever its stamp,
# which after a restore of the database can be from a future that never came.
_KEEP = """
local values, stamp, room = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[3])
local held = tonumber(redis.call('HGET', values, 'stamp') or -1)
local purging = ARGV[4] == '' and #ARGV == 5
if held > stamp and not purging then return 0 end
if held < stamp or purging then
  redis.call('UNLINK', values)
  redis.call('HSET', values, 'stamp', string.format('%d', math.max(held, stamp)), 'bytes', 0)
end
local function drop(field)
  local size = redis.call('HSTRLEN', values, field)
  if size > 0 and field ~= 'stamp' and field ~= 'bytes' then
    redis.call('HDEL', values, field)
    redis.call('HINCRBY', values, 'bytes', -size)
  end
end
for place = 6, #ARGV do drop(ARGV[place]) end
if ARGV[4] ~= '' then
  drop(ARGV[4])
  while redis.call('HLEN', values) > 2 and tonumber(redis.call('HGET', values, 'bytes')) + #ARGV[5] > room do
    drop(redis.call('HRANDFIELD', values))
  end
  redis.call('HSET', values, ARGV[4], ARGV[5])
  redis.call('HINCRBY', values, 'bytes', #ARGV[5])
end
return redis.call('EXPIRE', values, ARGV[2])
"""


class ValueCache:
    def __init__(self, cache: Cache, bytes_per_user: int) -> None:
        self._cache, self._room = cache, bytes_per_user

    async def get(self, user_id: UUID, pointer: Pointer) -> bytes | None:
        found: Any = await self._cache.attempt(lambda redis: redis.hget(_key(user_id), pointer.id))
        return found[len(pointer.digest) :] if found and pointer.digest and found.startswith(pointer.digest) else None

    async def holding(self, user_id: UUID, ids: Sequence[str]) -> set[str]:
        fields: Any = await self._cache.attempt(lambda redis: redis.hkeys(_key(user_id)))
        return {field.decode() for field in fields or ()}.intersection(ids)

    async def keep(self, user: User, pointer: Pointer, body: bytes | None, dropped: Sequence[str] = ()) -> None:
        if body is None or not pointer.digest or pointer.personal or len(body) > min(LARGEST, self._room):
            await self._run(user.user_id, user.erased_version, "", b"", pointer.id, *dropped)
        else:
            await self._run(user.user_id, user.erased_version, pointer.id, pointer.digest + body, *dropped)

    async def purge(self, user_id: UUID, user: User | None) -> bool:
        """False when Redis could not be reached."""
        return await self._run(user_id, user.erased_version if user else 2**52, "", b"", insist=True)

    async def _run(self, user_id: UUID, stamp: int, *rest: str | bytes, insist: bool = False) -> bool:
        arguments: list[Any] = [_key(user_id), stamp, _TTL_S, self._room, *rest]
        return await self._cache.attempt(lambda redis: redis.eval(_KEEP, 1, *arguments), insist=insist) is not None


def _key(user_id: UUID) -> str:
    return user_key(user_id, "values")
