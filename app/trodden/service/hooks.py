"""Making, listing, rotating and removing hooks."""

from dataclasses import dataclass, replace
from datetime import timedelta

from trodden.capture.hooks.signatures import check_secret, new_secret
from trodden.domain.errors import NotFound
from trodden.domain.hook import Delivery, Hook, HookFormat
from trodden.domain.ids import new_id
from trodden.domain.page import Page, Paging
from trodden.domain.user import Caller
from trodden.service.core import Service
from trodden.service.signing import seal
from trodden.service.unit import Unit, once, reading, writing
from trodden.store.hooks import Deliveries, Hooks
from trodden.store.tenant import Tenant


@dataclass(frozen=True, slots=True, kw_only=True)
class NewHook:
    format: HookFormat
    secret: str | None
    label: str | None
    scope: str | None


async def create_hook(service: Service, caller: Caller, wanted: NewHook) -> tuple[Hook, str | None]:
    """The hook and its secret, which a replay does not repeat."""
    secret, own_id = check_secret(wanted.secret or new_secret(), wanted.format), new_id("hook")
    sealed = await seal(service, caller.user.user_id, secret)

    async def act(unit: Unit) -> str:
        hook = Hook(
            id=own_id, format=wanted.format, label=wanted.label, scope=wanted.scope, secret=sealed, created_at=unit.now
        )
        await Hooks(unit.tenant).add(hook)
        return own_id

    made = await once(service.database, caller, str, act)
    return await get_hook(service, caller, made), secret if made == own_id else None


async def rotate_hook(
    service: Service, caller: Caller, hook_id: str, given: str | None, overlap: timedelta
) -> tuple[Hook, str | None]:
    secret = given or new_secret()
    sealed = await seal(service, caller.user.user_id, secret)

    async def act(unit: Unit) -> str:
        hook = await _require(unit.tenant, hook_id)
        check_secret(secret, hook.format)
        rotated = replace(
            hook,
            secret=sealed,
            rotated_at=unit.now,
            old_secret=hook.secret if overlap else None,
            old_secret_until=unit.now + overlap if overlap else None,
        )
        await Hooks(unit.tenant).save(rotated)
        return hook.id

    hook = await get_hook(service, caller, await once(service.database, caller, str, act))
    return hook, secret if hook.secret == sealed else None


async def get_hook(service: Service, caller: Caller, hook_id: str) -> Hook:
    async with reading(service.database, caller.user.user_id) as tenant:
        return await _require(tenant, hook_id)


async def list_hooks(service: Service, caller: Caller, paging: Paging) -> Page[Hook]:
    async with reading(service.database, caller.user.user_id) as tenant:
        return await Hooks(tenant).page(paging)


async def list_deliveries(service: Service, caller: Caller, hook_id: str, paging: Paging) -> Page[Delivery]:
    async with reading(service.database, caller.user.user_id) as tenant:
        return await Deliveries(tenant, (await _require(tenant, hook_id)).id).page(paging)


async def remove_hook(service: Service, caller: Caller, hook_id: str) -> None:
    async with writing(service.database, caller.user.user_id, caller) as unit:
        await Hooks(unit.tenant).remove((await _require(unit.tenant, hook_id)).id)


async def _require(tenant: Tenant, hook_id: str) -> Hook:
    if (hook := await Hooks(tenant).get(hook_id)) is None:
        raise NotFound("This user has no hook with that id. GET /v1/hooks lists them.")
    return hook
