"""The job that refreshes much-used free reads before they go stale."""

import asyncio
import math
import time
from datetime import timedelta
from uuid import UUID

from trodden.domain.pointer import Limits
from trodden.domain.times import utcnow
from trodden.pointers.graph import Graph
from trodden.service.core import Service
from trodden.service.pointers.parts import MUCH_USED
from trodden.service.pointers.walk import Walk
from trodden.service.unit import reading
from trodden.store.pointers import Pointers
from trodden.store.tenant import Tenant
from trodden.store.users import Users

_AHEAD = 0.8
"""Of its staleness."""
_SHORTEST_S = 5
_AT_ONCE = 8
_WAIT_S = 2


async def prefetch(service: Service, user_id: UUID) -> timedelta | None:
    """Each run starts the count of hits again, so a pointer that falls out of use is refreshed once at most."""
    async with reading(service.database, user_id) as tenant:
        user, used = await Users(tenant).get(), await Pointers(tenant).much_used(MUCH_USED)
    if user is None:
        return None
    now, pointers = utcnow(), {pointer.id: pointer for pointer in used}
    graph = Graph(used, pointers, service.pointers.resolvers, Limits(), frozenset(), now)
    waits = {
        pointer.id: _AHEAD * stale_s - (now - pointer.fetched_at).total_seconds()
        for pointer in used
        if pointer.fetched_at
        and pointer.error is None
        and _SHORTEST_S <= (stale_s := graph.max_stale_s(pointer)) < math.inf
    }
    # A slow source goes on in the background, and does not hold the worker.
    limits = Limits(deadline=time.monotonic() + _WAIT_S, max_stale_s=0, on_downgrade="partial")
    due = [pointers[key] for key, wait in waits.items() if wait <= 0][:_AT_ONCE]
    walks = [Walk(service, user, [pointer], pointers, limits) for pointer in due]
    await asyncio.gather(*(walk.run() for walk in walks))
    for pointer in due:
        del waits[pointer.id]
    if skipped := [walk.roots[0].id for walk in walks if not walk.waited]:
        async with service.database.statements() as connection:
            for pointer_id in skipped:  # its price has risen, say
                await Pointers(Tenant(connection, user_id)).set(pointer_id, hits=0)
    return timedelta(seconds=max(min(waits.values()), 0)) if waits else None
