from typing import Annotated

from fastapi import Path

from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.problems import documented
from trodden.api.schemas import governance as schemas
from trodden.api.schemas.base import Paged, PageOf
from trodden.domain.errors import NotFound
from trodden.domain.memory import Category
from trodden.domain.user import CATEGORIES
from trodden.service import consent, correction, deletion, forgetting, revocation

router = keyed_router("Govern")
_MISSING = documented(NotFound)


@router.post("/correct", responses=_MISSING, openapi_extra=needs("write", idempotent=True))
async def correct(body: schemas.CorrectRequest, call: Keyed) -> schemas.Correction:
    """Replace a memory that never was true. What leaned on it goes back to `proposed`."""
    done = await correction.correct(call.service, call.caller, body.id, body.text, body.reason)
    return schemas.Correction.model_validate(done)


@router.post("/revoke", responses=_MISSING, openapi_extra=needs("write", idempotent=True))
async def revoke(body: schemas.RevokeRequest, call: Keyed) -> schemas.Revocation:
    """Hide all that a delete would remove. The data stays, and has no influence."""
    done = await revocation.revoke(call.service, call.caller, body.selection(call.caller.user.zone), body.reason)
    return schemas.Revocation.model_validate({"revoked": done.ids, "affected": done.affected})


@router.post("/restore", responses=_MISSING, openapi_extra=needs("govern", idempotent=True))
async def restore(body: schemas.DecisionRequest, call: Keyed) -> schemas.Restoration:
    """Undo the revocation of these memories, and no other."""
    done = await revocation.restore(call.service, call.caller, body.ids, body.reason)
    return schemas.Restoration.model_validate({"restored": done.ids, "affected": done.affected})


@router.post("/delete", responses=_MISSING, openapi_extra=needs("govern", idempotent=True))
async def delete(body: schemas.DeleteRequest, call: Keyed) -> schemas.Receipt:
    """Erase for good: the memories, their spans in each turn, and all that was derived from them."""
    selection = None if body.everything else body.selection(call.caller.user.zone)
    return schemas.Receipt.model_validate(
        await deletion.delete(call.service, call.caller, selection, dry_run=body.dry_run)
    )


@router.post("/confirm", responses=_MISSING, openapi_extra=needs("govern", idempotent=True))
async def confirm(body: schemas.IdsRequest, call: Keyed) -> schemas.Confirmation:
    """Make proposed claims active."""
    return schemas.Confirmation(confirmed=await consent.confirm(call.service, call.caller, body.ids))


@router.post("/reject", responses=_MISSING, openapi_extra=needs("govern", idempotent=True))
async def reject(body: schemas.DecisionRequest, call: Keyed) -> schemas.Rejection:
    """Say that proposed claims are wrong. The same evidence will not propose them again."""
    return schemas.Rejection.model_validate(await consent.reject(call.service, call.caller, body.ids, body.reason))


@router.get("/forget-requests", openapi_extra=needs("govern"))
async def list_forget_requests(call: Keyed, paging: Paged) -> PageOf[schemas.ForgetRequest]:
    """What the person's own turns asked to have forgotten. It is revoked, and waits to be deleted or restored."""
    page = await forgetting.list_requests(call.service, call.caller, paging)
    return PageOf[schemas.ForgetRequest].model_validate(page)


@router.get("/consents", openapi_extra=needs("read"))
async def list_consents(call: Keyed, paging: Paged) -> PageOf[schemas.Consent]:
    modes = [schemas.Consent(category=category, mode=call.caller.user.mode(category)) for category in CATEGORIES]
    return PageOf[schemas.Consent].model_validate(paging.cut(modes))


@router.put("/consents/{category}", openapi_extra=needs("govern"))
async def set_consent(
    category: Annotated[Category, Path(openapi_examples={"health": {"value": "health"}})],
    body: schemas.ConsentRequest,
    call: Keyed,
) -> schemas.Consent:
    """`ask` keeps it and withholds it; `allow` serves it; `deny` hides it and stores no more."""
    await consent.set_consent(call.service, call.caller, category, body.mode)
    return schemas.Consent(category=category, mode=body.mode)
