from datetime import timedelta
from typing import Any
from urllib.parse import unquote_to_bytes

from fastapi import APIRouter, Request

from trodden.api.access import Keyed, keyed_router, needs, service_of
from trodden.api.body import parse_json, read_body
from trodden.api.problems import documented
from trodden.api.schemas import webhooks as schemas
from trodden.api.schemas.base import Paged, PageOf, PathId
from trodden.capture.hooks.slack import challenge_of
from trodden.domain.errors import BadSignature, Invalid, NotFound, RateLimited, TooLarge, Unavailable
from trodden.domain.hook import Hook
from trodden.domain.text import clean
from trodden.service import deliveries, hooks

router = keyed_router("Webhooks in")
receiver = APIRouter(tags=["Webhooks in"])
_MISSING = documented(NotFound)


@router.post("/hooks", status_code=201, openapi_extra=needs("govern", idempotent=True))
async def create_hook(body: schemas.HookRequest, call: Keyed, request: Request) -> schemas.IssuedHook:
    """Make a URL to which Standard Webhooks, GitHub or Slack can send events. What they bring is `observed`."""
    hook, secret = await hooks.create_hook(call.service, call.caller, hooks.NewHook(**body.model_dump()))
    return schemas.IssuedHook(**_described(hook, request), secret=secret)


@router.get("/hooks", openapi_extra=needs("govern"))
async def list_hooks(call: Keyed, paging: Paged, request: Request) -> PageOf[schemas.Hook]:
    page = await hooks.list_hooks(call.service, call.caller, paging)
    items = [schemas.Hook(**_described(hook, request)) for hook in page.items]
    return PageOf[schemas.Hook](items=items, next_cursor=page.next_cursor)


@router.post("/hooks/{id}/rotate", responses=_MISSING, openapi_extra=needs("govern", idempotent=True))
async def rotate_hook(
    id: PathId, call: Keyed, request: Request, body: schemas.RotationRequest | None = None
) -> schemas.IssuedHook:
    """Replace the secret, and keep the URL."""
    body = body or schemas.RotationRequest()
    overlap = timedelta(seconds=body.overlap_s)
    hook, secret = await hooks.rotate_hook(call.service, call.caller, id, body.secret, overlap)
    return schemas.IssuedHook(**_described(hook, request), secret=secret)


@router.get("/hooks/{id}/deliveries", responses=_MISSING, openapi_extra=needs("govern"))
async def list_hook_deliveries(id: PathId, call: Keyed, paging: Paged) -> PageOf[schemas.Delivery]:
    """The last 30 days, newest first, with no content."""
    return PageOf[schemas.Delivery].model_validate(await hooks.list_deliveries(call.service, call.caller, id, paging))


@router.delete("/hooks/{id}", status_code=204, responses=_MISSING, openapi_extra=needs("govern"))
async def remove_hook(id: PathId, call: Keyed) -> None:
    """What it brought stays. To erase that too, delete by the filter `{"metadata.hook": id}`."""
    await hooks.remove_hook(call.service, call.caller, id)


@receiver.post(
    "/hooks/{owner}/{id}", responses=documented(BadSignature, NotFound, TooLarge, Invalid, RateLimited, Unavailable)
)
async def receive_delivery(owner: str, id: str, request: Request) -> schemas.Delivery | schemas.Challenge:
    """A hook's `url`. It takes the sender's signature in place of a key, and replies once the event is stored."""
    service, headers = service_of(request), dict(request.headers)
    inbox = await deliveries.find_inbox(service, owner, clean(id))
    raw = await read_body(request)
    await deliveries.admit(service, inbox, headers, raw)
    try:
        body = await parse_json(_payload(raw))
        if inbox.hook.format == "slack" and (challenge := challenge_of(body)) is not None:
            return schemas.Challenge(challenge=challenge)
        return schemas.Delivery.model_validate(await deliveries.receive(service, inbox, headers, body))
    except Invalid as error:
        await deliveries.log_refusal(service, inbox, error)
        raise


def _payload(raw: bytes) -> bytes:
    """GitHub sends a form unless it is told otherwise."""
    return unquote_to_bytes(raw.removeprefix(b"payload=").replace(b"+", b" ")) if raw.startswith(b"payload=") else raw


def _described(hook: Hook, request: Request) -> dict[str, Any]:
    url = request.url_for("receive_delivery", owner=request.state.caller.user.user_id.hex, id=hook.id)
    return {name: str(url) if name == "url" else getattr(hook, name) for name in schemas.Hook.model_fields}
