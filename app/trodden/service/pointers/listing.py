"""Pointers with their recipes and what is held for them. Nothing runs, and no value is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from trodden.domain.errors import NotFound
from trodden.domain.filters import OneOf
from trodden.domain.ids import LATEST
from trodden.domain.memory import Effect, Memory, Status
from trodden.domain.page import Paging
from trodden.domain.pointer import Pointer, Tier
from trodden.domain.times import utcnow
from trodden.domain.user import Caller
from trodden.service.core import Service
from trodden.service.unit import reading
from trodden.store.pointer_values import PointerValues
from trodden.store.pointers import Pointers
from trodden.store.views import Views

Leave = Literal["needed", "requested", "granted"]
_POINTERS = OneOf("layer", ("pointer",))


@dataclass(frozen=True, slots=True, kw_only=True)
class Listed:
    id: str
    key: str
    description: str
    status: Status
    resolver: str
    args: Mapping[str, Any]
    inputs: list[str]
    effect: Effect
    max_stale_s: float | None
    created_at: datetime
    tier: Tier | None
    age_s: float | None
    size_bytes: int
    cost_cents: float
    uses: int
    error: str | None
    approval: Leave | None


@dataclass(frozen=True, slots=True)
class Storage:
    used_bytes: int
    quota_bytes: int


@dataclass(frozen=True, slots=True)
class Listing:
    items: list[Listed]
    next_cursor: str | None
    storage: Storage


async def list_pointers(service: Service, caller: Caller, paging: Paging) -> Listing:
    await service.pointers.uses.flush(caller.user.user_id)
    async with reading(service.database, caller.user.user_id) as tenant:
        page = await Views(tenant, caller.reader).page(_POINTERS, (), paging)
        pointers = await Pointers(tenant).graphs([memory.id for memory in page.items])
        usage = await PointerValues(tenant).usage()
    items = await _listed(service, caller, page.items, pointers)
    return Listing(items, page.next_cursor, Storage(usage.total, service.pointers.quota))


async def get_pointer(service: Service, caller: Caller, ref: str) -> Listed:
    await service.pointers.uses.flush(caller.user.user_id)
    async with reading(service.database, caller.user.user_id) as tenant:
        ref = await Pointers(tenant).latest() or ref if ref == LATEST else ref
        pointers = await Pointers(tenant).graphs([ref])
        found = await Views(tenant, caller.reader).get(key for key, each in pointers.items() if ref in (key, each.key))
    if not found:
        raise NotFound("No pointer has that id or key. GET /v1/pointers lists them.")
    return (await _listed(service, caller, list(found.values()), pointers))[0]


async def _listed(
    service: Service, caller: Caller, memories: Sequence[Memory], pointers: Mapping[str, Pointer]
) -> list[Listed]:
    in_redis, now = await service.pointers.redis.holding(caller.user.user_id, list(pointers)), utcnow()
    return [
        Listed(
            id=pointer.id,
            key=pointer.key,
            description=memory.text,
            status=memory.status,
            resolver=pointer.resolver,
            args=pointer.args,
            inputs=[pointers[step].key for step in pointer.input_ids],
            effect=pointer.effect,
            max_stale_s=pointer.max_stale_s,
            created_at=memory.captured_at,
            tier=_tier(pointer, in_redis),
            age_s=round((now - (pointer.as_of or now)).total_seconds(), 3) if pointer.place else None,
            size_bytes=pointer.size if pointer.place else 0,
            cost_cents=pointer.cost_cents,
            uses=pointer.uses,
            error=pointer.error,
            approval=_leave(pointer),
        )
        for memory in memories
        if (pointer := pointers.get(memory.id))
    ]


def _tier(pointer: Pointer, in_redis: set[str]) -> Tier | None:
    if pointer.place is None:
        return None
    return "L1" if pointer.id in in_redis else "L2" if pointer.place == "postgres" else "L3"


def _leave(pointer: Pointer) -> Leave | None:
    if pointer.effect != "write":
        return None
    return "granted" if pointer.granted else "requested" if pointer.requested else "needed"
