"""Requests a minute for each user, counted across replicas in Redis, or in this process while Redis is away."""

import time
from collections import Counter
from uuid import UUID

from trodden.domain.errors import RateLimited
from trodden.store.cache import Cache


class RateLimit:
    def __init__(self, cache: Cache, per_minute: int) -> None:
        self._cache = cache
        self._per_minute = per_minute
        self._minute = 0
        self._local: Counter[UUID] = Counter()

    async def check(self, user_id: UUID) -> None:
        if not self._per_minute:
            return
        minute, second = divmod(int(time.time()), 60)
        if minute != self._minute:
            self._minute, self._local = minute, Counter()
        self._local[user_id] += 1
        local = self._local[user_id]
        if max(local, await self._cache.count_request(user_id, minute) or 0) > self._per_minute:
            raise RateLimited(
                f"This user has made more than {self._per_minute} requests this minute. "
                "Wait, or raise TRODDEN_RATE_LIMIT.",
                retry_after_s=60 - second,
            )
