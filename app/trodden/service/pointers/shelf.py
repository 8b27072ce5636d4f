"""Where values lie: reading one from the nearest tier, making room within the quota, and clearing up."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar
from uuid import UUID

from trodden.domain.pointer import Pointer, Tier
from trodden.domain.user import User
from trodden.pointers.values import Value, decode
from trodden.service.core import Service
from trodden.service.unit import Unit, UserGone, reading, writing
from trodden.store.objects import ObjectsAway
from trodden.store.pointer_values import Held, PointerValues
from trodden.store.tenant import Tenant
from trodden.store.value_cache import LARGEST

T = TypeVar("T")

_POSTGRES_SHARE = 0.25
"""Of the quota. Beyond it, the values least worth keeping near move to the object store."""
_INLINE_BYTES = 32 * 1024
_MOVES_A_RUN = 50


@dataclass(frozen=True, slots=True)
class Loaded:
    value: Value
    tier: Tier


async def sized(size: int, work: Callable[[], T]) -> T:
    """Passing to a thread costs more than working on a small value does."""
    return work() if size <= _INLINE_BYTES else await asyncio.to_thread(work)


async def load(service: Service, user: User, pointer: Pointer, *, promote: bool = True) -> Loaded | None:
    """The value that `pointer` tells of. None when that was evicted or replaced, or its store is away."""
    if pointer.place is None or pointer.digest is None:
        return None
    tier: Tier = "L1"
    near = pointer.size <= LARGEST and not pointer.personal
    body = await service.pointers.redis.get(user.user_id, pointer) if near else None
    if body is None and pointer.place == "postgres":
        async with service.database.statements() as connection:
            tier, body = "L2", await PointerValues(Tenant(connection, user.user_id)).body(pointer.id, pointer.digest)
    if body is None:  # also when it has just left Postgres
        with suppress(ObjectsAway):
            tier, body = "L3", await service.pointers.objects.get(_name(user.user_id, pointer.id, pointer.digest))
    if body is None:
        return None
    if tier != "L1" and near and promote:
        await service.pointers.redis.keep(user, pointer, body)
    return Loaded(await sized(len(body), lambda: decode(body)), tier)


async def make_room(service: Service, unit: Unit, pointer_id: str, size: int) -> list[Held] | None:
    """Evict until a value of this size fits, and give what went. None, with nothing evicted, when it cannot fit."""
    values, quota = PointerValues(unit.tenant), service.pointers.quota
    usage = await values.usage(besides=pointer_id)
    if usage.pinned + size > quota:
        return None
    evicted = await values.evictable(excess, pointer_id) if (excess := usage.total + size - quota) > 0 else []
    await values.drop([value.pointer_id for value in evicted])
    if evicted or size > LARGEST or usage.in_postgres + size > quota * _POSTGRES_SHARE:
        unit.wake.add("shelve")
    return evicted


async def discard(service: Service, user_id: UUID, values: Sequence[Held]) -> None:
    """Remove the objects of values that are no longer held. The `shelve` job sweeps up any that this misses."""
    if names := [_name(user_id, value.pointer_id, value.digest) for value in values if value.place == "objects"]:
        with suppress(ObjectsAway):
            await service.pointers.objects.remove(names)


async def shelve(service: Service, user_id: UUID) -> timedelta | None:
    """The job that moves values to the object store.

    Nothing else writes there. So a crash between the two stores loses nothing, and what it leaves is swept up.
    """
    settings, quota = service.settings, service.pointers.quota
    # A replica's own folder may be out of the others' reach, or not outlive it, and a blob cannot be had again.
    blobs = settings.object_store_url is not None or settings.database_url is None
    async with reading(service.database, user_id) as tenant:
        excess = (await PointerValues(tenant).usage()).in_postgres - int(quota * _POSTGRES_SHARE)
        moving = (await PointerValues(tenant).movable(LARGEST, excess, blobs=blobs))[:_MOVES_A_RUN]
    for value in moving:
        await _move(service, user_id, value)
    if moving:
        return timedelta()
    await _sweep(service, user_id)
    return None


async def purge_values(service: Service, user_id: UUID, user: User | None) -> bool:
    """Clear what a delete left in Redis and the object store. False when one of them could not be reached."""
    cleared = await service.pointers.redis.purge(user_id, user)
    try:
        await _sweep(service, user_id)
    except ObjectsAway:
        return False
    return cleared


async def _move(service: Service, user_id: UUID, value: Held) -> None:
    async with reading(service.database, user_id) as tenant:
        body = await PointerValues(tenant).body(value.pointer_id, value.digest)
    if body is None:
        return
    name, moved = _name(user_id, value.pointer_id, value.digest), False
    await service.pointers.objects.put(name, body)
    with suppress(UserGone):
        async with writing(service.database, user_id) as unit:
            moved = await PointerValues(unit.tenant).moved(value)
    if not moved:
        await _sweep(service, user_id)


async def _sweep(service: Service, user_id: UUID) -> None:
    # Listed first: a value that is on its way over is then among those held, wherever its place is.
    if names := await service.pointers.objects.names(user_id.hex):
        async with reading(service.database, user_id) as tenant:
            held = {_name(user_id, value.pointer_id, value.digest) for value in await PointerValues(tenant).held()}
        if stray := [name for name in names if name.removesuffix(".part") not in held]:
            await service.pointers.objects.remove(stray)


def _name(user_id: UUID, pointer_id: str, digest: bytes) -> str:
    return f"{user_id.hex}/{pointer_id}/{digest.hex()}"
