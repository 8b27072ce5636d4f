"""Requests a minute for each user, counted across replicas in Redis, or in this process while Redis is away."""

import time
from collections import Counter
from uuid import UUID

from trodden.domain.errors import RateLimited
from trodden.store.cache import Cache

_STEPS = 200


class RateLimit:
    """A process tells Redis of a user's requests in steps of a two-hundredth of the limit, so few requests wait for it.

    Each other process may therefore let one step too many through.
    """

    def __init__(self, cache: Cache, per_minute: int) -> None:
        self._cache = cache
        self._per_minute = per_minute
        self._step = max(1, per_minute // _STEPS)
        self._minute = 0
        self._here: Counter[UUID] = Counter()
        self._elsewhere: Counter[UUID] = Counter()

    async def check(self, user_id: UUID) -> None:
        if not self._per_minute:
            return
        minute, second = divmod(int(time.time()), 60)
        if minute != self._minute:
            self._minute, self._here, self._elsewhere = minute, Counter(), Counter()
        elsewhere = self._elsewhere
        here = self._here[user_id] = self._here[user_id] + 1
        if here % self._step == 0 and (total := await self._cache.count_requests(user_id, minute, self._step)):
            elsewhere[user_id] = max(total - here, 0)
        if here + elsewhere[user_id] > self._per_minute:
            raise RateLimited(
                f"This user has made more than {self._per_minute} requests this minute. "
                "Wait, or raise TRODDEN_RATE_LIMIT.",
                retry_after_s=60 - second,
            )
