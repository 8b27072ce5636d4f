"""Records how a run ended. Whatever was revoked or deleted while it ran stays that way."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from trodden.domain.memory import Category
from trodden.domain.pointer import Pointer
from trodden.domain.user import User
from trodden.pointers.graph import ages, oldest
from trodden.pointers.values import Value, encode
from trodden.service.core import Service
from trodden.service.doubting import doubt
from trodden.service.pointers.shelf import discard, make_room
from trodden.service.storing import queue_indexing
from trodden.service.unit import Unit, UserGone, writing
from trodden.service.visibility import settle
from trodden.store.approvals import Approvals
from trodden.store.pointer_values import Held, PointerValues
from trodden.store.pointers import Pointers
from trodden.store.records import Records


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    """One pointer to run, with what its inputs came to."""

    user: User
    """As they stood when the call began."""
    pointer: Pointer
    inputs: tuple[Any, ...]
    basis: bytes
    as_of: datetime | None
    carries: tuple[Category, ...]
    lease: str | None = None
    approval: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Made:
    value: Value
    body: bytes
    digest: bytes
    cost_cents: float = 0
    run_s: float = 0
    validators: Mapping[str, str] = field(default_factory=dict)
    unchanged: bool = False
    """The held value was read, and its source confirmed it."""
    safe: bool | None = None
    """What the source said of the call, if it was asked."""


def made_of(user: User, value: Value) -> Made:
    body = encode(value)
    return Made(value=value, body=body, digest=user.digest("value", hashlib.sha256(body).hexdigest()))


def after(task: Task, made: Made, now: datetime) -> dict[str, Any]:
    """The fields of the pointer that a good run sets."""
    values: dict[str, Any] = {
        "digest": made.digest,
        "basis": task.basis,
        "fetched_at": now,
        "as_of": oldest([task.as_of, now if ages(task.pointer) else None]),
        "size": len(made.body),
        "sensitive": made.value.sensitive,
        "carries": task.carries,
        "validators": made.validators,
        "cost_cents": made.cost_cents,
        "run_s": made.run_s,
        "error": None,
        "failed_at": None,
    }
    if made.safe is not None:
        values.update(effect="read" if made.safe else "write", known_write=not made.safe)
    return values


async def keep(service: Service, task: Task, made: Made) -> Pointer | None:
    """Gives the pointer as it now stands, or None when the value may no longer be kept or shown."""
    with suppress(UserGone):
        async with writing(service.database, task.user.user_id) as unit:
            before = await _land(unit, task, good=True)
            if before is None:
                return None
            kept, gone = await _store(service, unit, before, task, made)
            if before.digest != made.digest:
                await _changed(unit, before)
            if before.effect != kept.effect:
                unit.changed.add(before.id)
        if not kept.personal:
            dropped = [value.pointer_id for value in gone]
            await service.pointers.redis.keep(unit.user, kept, made.body if kept.place else None, dropped)
        await discard(service, task.user.user_id, gone)
        return kept
    return None


async def keep_failure(service: Service, task: Task, error: str | None) -> None:
    """The value that it has stays. With no `error`, its source did not call it safe, so it is a write."""
    with suppress(UserGone):
        async with writing(service.database, task.user.user_id) as unit:
            if (before := await _land(unit, task, good=False)) is None:
                return
            if error is not None:
                await Pointers(unit.tenant).set(before.id, error=error, failed_at=unit.now, failed_basis=task.basis)
                return
            await Pointers(unit.tenant).set(before.id, effect="write", known_write=True, error=None, failed_at=None)
            if before.effect != "write":
                # What it read while it was safe must not pass for the result of a write.
                await PointerValues(unit.tenant).drop([before.id])
                await Pointers(unit.tenant).set(before.id, digest=None)
                unit.changed.add(before.id)


async def _land(unit: Unit, task: Task, *, good: bool) -> Pointer | None:
    pointers = Pointers(unit.tenant)
    if task.approval:
        await Approvals(unit.tenant).mark(task.approval, "done" if good else "failed")
    pointer = (await pointers.get([task.pointer.id])).get(task.pointer.id)
    # A delete may have taken a memory that this was computed from.
    wanted = pointer and pointer.usable and not (pointer.personal and unit.user.erased_version > task.user.version)
    if task.lease:
        await pointers.release(task.pointer.id, task.lease, ran=bool(wanted))
    return pointer if wanted else None


async def _store(service: Service, unit: Unit, before: Pointer, task: Task, made: Made) -> tuple[Pointer, list[Held]]:
    values, fields = PointerValues(unit.tenant), after(task, made, unit.now)
    gone: list[Held] = []
    # One in the object store is written again, since it may have been fetched because that copy is lost.
    is_held = before.place == "postgres" or (before.place is not None and made.unchanged)
    if before.digest != made.digest or not is_held:
        # What is computed from memories for nothing is computed again, so that it lies nowhere.
        worth_keeping = not before.personal or task.lease is not None
        evicted = await make_room(service, unit, before.id, len(made.body)) if worth_keeping else None
        if evicted is None:
            await values.drop([before.id])
            fields.update(place=None, validators={})
        else:
            await values.put(before.id, made.digest, made.body)
            fields.update(place="postgres")
        gone = evicted or []
        if before.place == "objects" and before.digest:
            gone.append(Held(before.id, before.digest, before.place))
            unit.wake.add("shelve")
    await Pointers(unit.tenant).set(before.id, **fields)
    return replace(before, **fields), gone


async def _changed(unit: Unit, before: Pointer) -> None:
    """Make the new value findable, and send what was derived from the old one back for review."""
    records = Records(unit.tenant)
    if not before.personal:
        await queue_indexing(unit, list((await records.get([before.id])).values()))
    if before.digest is None:
        return
    # A pointer above it is computed again when asked, and marks its own if that changes it.
    seen, doubted, wave = {before.id}, [], {before.id}
    while wave := await records.children(wave) - seen:
        seen |= wave
        derived = [record for record in (await records.get(wave)).values() if record.layer != "pointer"]
        doubted += [record for record in derived if record.status in ("active", "proposed")]
        if not (wave := {record.id for record in derived}):
            break
    if doubted:
        await settle(unit, await doubt(unit, doubted, "the value that it was derived from has changed", before.id))
