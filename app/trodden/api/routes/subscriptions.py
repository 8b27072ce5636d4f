from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.problems import documented
from trodden.api.schemas import webhooks as schemas
from trodden.api.schemas.base import Paged, PageOf, PathId
from trodden.domain.errors import NotFound
from trodden.service import subscriptions

router = keyed_router("Webhooks out")
_MISSING = documented(NotFound)


@router.post("/subscriptions", status_code=201, openapi_extra=needs("govern", idempotent=True))
async def subscribe(body: schemas.SubscriptionRequest, call: Keyed) -> schemas.IssuedSubscription:
    """Have events POSTed to a URL, signed as Standard Webhooks. They carry ids and no content."""
    made, secret = await subscriptions.subscribe(call.service, call.caller, body.url, body.wanted(), body.secret)
    return schemas.IssuedSubscription(**dict(schemas.Subscription.model_validate(made)), secret=secret)


@router.get("/subscriptions", openapi_extra=needs("govern"))
async def list_subscriptions(call: Keyed, paging: Paged) -> PageOf[schemas.Subscription]:
    page = await subscriptions.list_subscriptions(call.service, call.caller, paging)
    return PageOf[schemas.Subscription].model_validate(page)


@router.get("/subscriptions/{id}/deliveries", responses=_MISSING, openapi_extra=needs("govern"))
async def list_subscription_deliveries(id: PathId, call: Keyed, paging: Paged) -> PageOf[schemas.Notice]:
    """The last 7 days, newest first."""
    return PageOf[schemas.Notice].model_validate(
        await subscriptions.list_notices(call.service, call.caller, id, paging)
    )


@router.delete("/subscriptions/{id}", status_code=204, responses=_MISSING, openapi_extra=needs("govern"))
async def unsubscribe(id: PathId, call: Keyed) -> None:
    """Events that are still queued for it are dropped."""
    await subscriptions.unsubscribe(call.service, call.caller, id)
