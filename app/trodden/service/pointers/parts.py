"""What a process keeps for pointers."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from trodden.logs import log_failure
from trodden.pointers.registry import load_resolvers
from trodden.service.background import Background
from trodden.service.unit import UserGone, writing
from trodden.settings import Settings
from trodden.store.cache import Cache
from trodden.store.database import Database
from trodden.store.jobs import Jobs
from trodden.store.objects import open_objects
from trodden.store.pointers import Pointers
from trodden.store.value_cache import ValueCache

MUCH_USED = 5
"""Hits on one value, after which it is refreshed ahead of need."""
_REDIS_BYTES_A_USER = 8 * 2**20
MOST_FLIGHTS_A_USER = 256
MOST_FLIGHTS = 1024
_COUNT_AFTER_S = 0.25


class Flights:
    """Work that outlives the request that began it. Callers who want the same run wait for the same task."""

    def __init__(self) -> None:
        self._tasks: dict[UUID, dict[object, asyncio.Task[Any]]] = {}

    def find(self, user_id: UUID, key: object) -> asyncio.Task[Any] | None:
        task = self._tasks.get(user_id, {}).get(key)
        return None if task is None or task.done() else task

    def count(self, user_id: UUID) -> int:
        return len(self._tasks.get(user_id, ()))

    def is_full(self, user_id: UUID) -> bool:
        return self.count(user_id) >= MOST_FLIGHTS_A_USER or sum(map(len, self._tasks.values())) >= MOST_FLIGHTS

    def start(self, user_id: UUID, key: object, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        def ended(task: asyncio.Task[Any]) -> None:
            if self._tasks.get(user_id, {}).get(key) is task:
                del self._tasks[user_id][key]
                if not self._tasks[user_id]:
                    del self._tasks[user_id]
            if not task.cancelled() and (error := task.exception()):
                log_failure("pointer_failed", error)

        task = self._tasks.setdefault(user_id, {})[key] = asyncio.create_task(work)
        task.add_done_callback(ended)
        return task

    async def close(self) -> None:
        tasks = [task for own in self._tasks.values() for task in own.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class Uses:
    """Counts uses off the hot path, a batch at a time. A crash may lose a few."""

    def __init__(self, database: Database, background: Background) -> None:
        self._database, self._background = database, background
        self._waiting: dict[UUID, tuple[Counter[str], Counter[str]]] = defaultdict(lambda: (Counter(), Counter()))

    def note(self, user_id: UUID, used: Iterable[str], hit: Iterable[str]) -> None:
        if not self._waiting:
            self._background.start(self._flush_soon())
        uses, hits = self._waiting[user_id]
        uses.update(used)
        hits.update(hit)

    async def flush(self, user_id: UUID) -> None:
        uses, hits = self._waiting.pop(user_id, (Counter[str](), Counter[str]()))
        if uses:
            with suppress(UserGone):
                async with writing(self._database, user_id) as unit:
                    await Pointers(unit.tenant).count_uses(uses, hits)
                    if hits and await Pointers(unit.tenant).much_used(MUCH_USED, hits):
                        await Jobs(unit.tenant).wake("prefetch", timedelta(seconds=1))

    async def _flush_soon(self) -> None:
        while self._waiting:
            await asyncio.sleep(_COUNT_AFTER_S)
            for user_id in list(self._waiting):
                try:
                    await self.flush(user_id)
                except Exception as error:  # noqa: BLE001 - the other users' counts must still be written
                    log_failure("upkeep_failed", error)


class PointerParts:
    def __init__(
        self, settings: Settings, database: Database, cache: Cache, background: Background, folder: Callable[[], Path]
    ) -> None:
        self.quota = int(settings.pointer_quota_mb * 2**20)
        self.resolvers = load_resolvers(settings)
        self.objects = open_objects(settings.object_store_url, folder)
        self.redis = ValueCache(cache, min(self.quota, _REDIS_BYTES_A_USER))
        self.flights = Flights()
        self.uses = Uses(database, background)

    async def close(self) -> None:
        await self.flights.close()
        for resolver in self.resolvers.values():
            await resolver.close()
