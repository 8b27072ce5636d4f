import asyncio

from fastapi import Response

from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.problems import documented
from trodden.api.schemas.base import PathId
from trodden.api.schemas.remember import RememberRequest, Standing, Write
from trodden.capture.messages import read_messages
from trodden.domain.errors import NotFound
from trodden.service import facts, turns, writes
from trodden.service.pointers.recipes import remember_pointer

router = keyed_router("Remember")
_REPLIES = {202: {"model": Write, "description": "Stored, with work still to do"}, **documented(NotFound)}


@router.post("/remember", responses=_REPLIES, openapi_extra=needs("write", idempotent=True))
async def remember(body: RememberRequest, call: Keyed, response: Response) -> Write:
    """Store a turn, a document, a list of chat messages, a fact or a pointer. Once this replies, it is in Postgres."""
    service, caller, zone = call.service, call.caller, call.caller.user.zone
    envelope = body.envelope(zone)
    if body.fact is not None:
        write_id = await facts.remember_fact(service, caller, body.fact.record(zone), envelope)
    elif body.pointer is not None:
        write_id = await remember_pointer(service, caller, body.pointer.record(), envelope)
    elif body.text is not None:
        write_id = await turns.remember_text(service, caller, body.text, envelope)
    else:
        messages = await asyncio.to_thread(read_messages, body.messages or [], zone)
        write_id = await turns.remember_messages(service, caller, messages, envelope)
    return _reply(await writes.get_write(service, caller, write_id, wait=body.wait), response)


@router.get("/writes/{id}", responses=_REPLIES, openapi_extra=needs("read"))
async def get_write(id: PathId, call: Keyed, response: Response) -> Write:
    """What `remember` would say of that write now."""
    return _reply(await writes.get_write(call.service, call.caller, id), response)


@router.get("/status", openapi_extra=needs("read"))
async def get_status(call: Keyed) -> Standing:
    """How much work is left, and how many memories there are."""
    return Standing.model_validate(await writes.get_standing(call.service, call.caller))


def _reply(write: writes.Write, response: Response) -> Write:
    response.status_code = 202 if write.status == "pending" else 200
    return Write.model_validate(write)
