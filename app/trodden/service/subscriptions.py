"""Making, listing and removing subscriptions."""

from collections.abc import Collection

from trodden.capture.hooks.signatures import check_secret, new_secret
from trodden.domain.errors import Conflict, Invalid, NotFound
from trodden.domain.ids import new_id
from trodden.domain.page import Page, Paging
from trodden.domain.subscription import EVENT_TYPES, EventType, Notice, Subscription
from trodden.domain.user import Caller
from trodden.providers.outbound import Refused
from trodden.service.core import Service
from trodden.service.signing import seal
from trodden.service.unit import Unit, once, reading, writing
from trodden.store.subscriptions import Notices, Subscriptions
from trodden.store.tenant import Tenant
from trodden.store.users import Users

MOST_SUBSCRIPTIONS = 10


async def subscribe(
    service: Service, caller: Caller, url: str, events: Collection[EventType], given_secret: str | None
) -> tuple[Subscription, str | None]:
    """The subscription and its secret, which a replay does not repeat."""
    try:
        service.outbound.check(url)
    except Refused as error:
        raise Invalid(f"url: {error}") from None
    secret, own_id = check_secret(given_secret or new_secret()), new_id("sub")
    sealed = await seal(service, caller.user.user_id, secret)
    wanted = tuple(kind for kind in EVENT_TYPES if kind in events)

    async def act(unit: Unit) -> str:
        subscriptions = Subscriptions(unit.tenant)
        if len(await subscriptions.all()) >= MOST_SUBSCRIPTIONS:
            raise Conflict(f"A user may have {MOST_SUBSCRIPTIONS} subscriptions. Remove one first.")
        await subscriptions.add(Subscription(id=own_id, url=url, events=wanted, secret=sealed, created_at=unit.now))
        await _note_wanted(unit.tenant)
        return own_id

    made = await once(service.database, caller, str, act)
    async with reading(service.database, caller.user.user_id) as tenant:
        return await _require(tenant, made), secret if made == own_id else None


async def list_subscriptions(service: Service, caller: Caller, paging: Paging) -> Page[Subscription]:
    async with reading(service.database, caller.user.user_id) as tenant:
        return paging.cut(await Subscriptions(tenant).all())


async def list_notices(service: Service, caller: Caller, subscription_id: str, paging: Paging) -> Page[Notice]:
    async with reading(service.database, caller.user.user_id) as tenant:
        return await Notices(tenant).page((await _require(tenant, subscription_id)).id, paging)


async def unsubscribe(service: Service, caller: Caller, subscription_id: str) -> None:
    async with writing(service.database, caller.user.user_id, caller) as unit:
        await Subscriptions(unit.tenant).remove((await _require(unit.tenant, subscription_id)).id)
        await _note_wanted(unit.tenant)
        unit.wake.add("notify")  # a job that waits hours for a retry then finds nothing to do, and ends


async def _note_wanted(tenant: Tenant) -> None:
    wanted = {kind for subscription in await Subscriptions(tenant).all() for kind in subscription.events}
    await Users(tenant).set(subscribed=sorted(wanted))


async def _require(tenant: Tenant, subscription_id: str) -> Subscription:
    if (subscription := await Subscriptions(tenant).get(subscription_id)) is None:
        raise NotFound("This user has no subscription with that id. GET /v1/subscriptions lists them.")
    return subscription
