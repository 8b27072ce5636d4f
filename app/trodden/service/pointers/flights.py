"""One run of one pointer, shared by every caller on every replica. Its lease is in Postgres, so Redis may be away."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from trodden.domain.errors import Unavailable
from trodden.domain.ids import new_id
from trodden.domain.pointer import Pointer, State, Unmet
from trodden.logs import log_failure
from trodden.pointers.resolver import NeedsApproval, Resolver, Result, Run, RunFailed
from trodden.pointers.values import Value, screen
from trodden.providers.outbound import OutboundError
from trodden.service.core import Service
from trodden.service.pointers.credentials import forms_of, secret_for
from trodden.service.pointers.keeping import Made, Task, keep, keep_failure, made_of
from trodden.service.pointers.shelf import load
from trodden.service.unit import UserGone, writing
from trodden.store.approvals import Approvals
from trodden.store.pointers import LEASE, Pointers
from trodden.store.tenant import Tenant

GONE = Unmet("source", "It, or a memory that it rests on, was revoked or deleted while it ran.")
UNAPPROVED = Unmet(
    "approval", "It may change something, so each run needs POST /v1/approvals, from a key with the `govern` scope."
)
_FIRST_LOOK_S, _SLOWEST_LOOK_S = 0.005, 0.05


@dataclass(frozen=True, slots=True)
class Landed:
    pointer: Pointer
    value: Value
    state: State


@dataclass(frozen=True, slots=True)
class Flown:
    outcome: Landed | Unmet
    cost_cents: float = 0


async def fly(service: Service, task: Task, *, may_write: bool) -> Flown:
    """Run it, or wait for the process that is running it. Only with `may_write` is an approval used."""
    seen, pause = task.pointer, _FIRST_LOOK_S
    while True:
        taken = await _take(service, replace(task, pointer=seen), may_write=may_write)
        if isinstance(taken, Task):
            return await _run_leased(service, taken)
        async with service.database.statements() as connection:
            now = (await Pointers(Tenant(connection, task.user.user_id)).get([seen.id])).get(seen.id)
        if now is None or not now.usable:
            return Flown(GONE)
        if now.runs != seen.runs and (outcome := await _adopt(service, task, now)):
            return Flown(outcome)
        if taken is not None and not now.running:
            return Flown(taken)
        seen = now
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, _SLOWEST_LOOK_S)


def may_probe(resolver: Resolver[Any], pointer: Pointer) -> bool:
    return resolver.probes and not pointer.known_write


async def _take(service: Service, task: Task, *, may_write: bool) -> Task | Unmet | None:
    """The task with its lease, or why it cannot start, or None when another process is ahead."""
    pointer, lease = task.pointer, new_id("run")
    if pointer.effect == "write" and may_write:
        with suppress(UserGone):
            # The approval is spent before anything is sent, so no crash can lead to a second run.
            async with writing(service.database, task.user.user_id) as unit:
                if not await Pointers(unit.tenant).take(pointer, lease):
                    return None
                if approval := await Approvals(unit.tenant).use(pointer.id):
                    return replace(task, lease=lease, approval=approval)
                await Pointers(unit.tenant).release(pointer.id, lease, ran=False)
    if pointer.effect == "write" and not may_probe(service.pointers.resolvers[pointer.resolver], pointer):
        return UNAPPROVED
    async with service.database.statements() as connection:
        taken = await Pointers(Tenant(connection, task.user.user_id)).take(pointer, lease)
    return replace(task, lease=lease) if taken else None


async def _adopt(service: Service, task: Task, now: Pointer) -> Landed | Unmet | None:
    """What another process's run came to, if it serves this task."""
    if now.error is not None:
        return Unmet("source", now.error) if now.failed_basis == task.basis else None
    is_new = now.fetched_at != task.pointer.fetched_at and now.basis == task.basis
    if is_new and (loaded := await load(service, task.user, now)):
        return Landed(now, loaded.value, "shared")
    return None


async def _run_leased(service: Service, task: Task) -> Flown:
    renewing = asyncio.create_task(_renew(service, task))
    try:
        return await _run(service, task)
    finally:
        renewing.cancel()


async def _renew(service: Service, task: Task) -> None:
    while task.lease:
        await asyncio.sleep(LEASE.total_seconds() / 4)
        with suppress(Unavailable):
            async with service.database.statements() as connection:
                await Pointers(Tenant(connection, task.user.user_id)).renew(task.pointer.id, task.lease)


async def _run(service: Service, task: Task) -> Flown:
    try:
        made, state = await _make(service, task, service.pointers.resolvers[task.pointer.resolver])
    except NeedsApproval:
        await keep_failure(service, task, None)
        return Flown(UNAPPROVED)
    except RunFailed as failure:
        doubt = " It may have taken effect all the same, and is not tried again." * bool(task.approval)
        await keep_failure(service, task, f"{failure}{doubt}")
        return Flown(Unmet("source", f"{failure}{doubt}"), failure.cost_cents)
    kept = await keep(service, task, made)
    return Flown(Landed(kept, made.value, state) if kept else GONE, made.cost_cents)


async def _make(service: Service, task: Task, resolver: Resolver[Any]) -> tuple[Made, State]:
    pointer = task.pointer
    args = args_of(resolver, pointer)
    secret = await secret_for(service, task.user, getattr(args, "credential", None), resolver.url_of(args))
    held = await load(service, task.user, pointer) if pointer.validators and pointer.effect == "read" else None
    validators = pointer.validators if held and pointer.basis == task.basis else {}
    run = Run(
        outbound=service.outbound, inputs=task.inputs, validators=validators, secret=secret, approval=task.approval
    )
    began = time.monotonic()
    result = await _call(resolver, args, run)
    took, hidden = time.monotonic() - began, forms_of(secret)
    try:
        value = held.value if result.unchanged and held else await asyncio.to_thread(screen, result.value, hidden)
        made = await asyncio.to_thread(made_of, task.user, value)
    except (RunFailed, TypeError) as error:
        message = str(error) if isinstance(error, RunFailed) else "The resolver gave a value that is not JSON."
        raise RunFailed(message, cost_cents=result.cost_cents) from None
    made = replace(
        made,
        cost_cents=result.cost_cents,
        run_s=pointer.run_s if result.unchanged else took,
        validators={name: text for name, text in result.validators.items() if not any(one in text for one in hidden)},
        unchanged=result.unchanged,
        safe=result.safe if resolver.probes else None,
    )
    return made, "revalidated" if result.unchanged else "ran"


def args_of(resolver: Resolver[Any], pointer: Pointer) -> Any:
    try:
        return resolver.args.model_validate(pointer.args)
    except ValidationError:
        raise RunFailed("Its resolver no longer takes these arguments. Delete it, and remember it anew.") from None


async def _call(resolver: Resolver[Any], args: Any, run: Run) -> Result:
    try:
        async with asyncio.timeout(resolver.timeout_s):
            return await resolver.run(args, run)
    except (RunFailed, NeedsApproval):
        raise
    except OutboundError as error:
        raise RunFailed(str(error)) from None
    except TimeoutError:
        raise RunFailed(f"The source did not answer within {resolver.timeout_s:g} s.") from None
    except Exception as error:  # noqa: BLE001 - a resolver's bug must become a visible failure, and free the lease
        log_failure("resolver_failed", error, resolver=resolver.name)
        raise RunFailed(f"The resolver hit an unexpected {type(error).__name__}. See the log.") from None
