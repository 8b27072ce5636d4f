"""Mem0's `update`, `delete` and `delete_all`."""

from typing import Any

from trodden.api.mem0.filters import parsed, translate
from trodden.api.mem0.labels import KEY, first_id, labels_of, show, stamp
from trodden.api.mem0.reading import current
from trodden.api.mem0.requests import Delete, DeleteAll, Update, moment_of
from trodden.domain.times import utcnow
from trodden.domain.user import Caller
from trodden.service import correction, deletion, memories
from trodden.service.core import Service
from trodden.service.labels import relabel
from trodden.service.lookup import Selection


async def update(service: Service, caller: Caller, memory_id: str, request: Update) -> dict[str, Any]:
    memory = await current(service, caller, memory_id)
    before = show(memory, caller)
    labels = {"id": first_id(memory), "created_at": before["created_at"], "updated_at": stamp(utcnow())}
    metadata = before["metadata"] if request.metadata is None else request.metadata
    valid_until = memory.valid_until
    if "expiration_date" in request.model_fields_set:
        valid_until = moment_of(request.expiration_date, caller.user.zone, "expiration_date")
    # First, because a correction inherits both.
    await relabel(service, caller, memory.id, {**metadata, KEY: {**labels_of(memory), **labels}}, valid_until)
    if request.text is None or request.text == memory.text:
        after = await current(service, caller, memory.id)
    elif corrected := (await correction.correct(service, caller, memory.id, request.text, None)).memory:
        after = corrected
    else:
        return {"id": before["id"], "message": "Updated. The new text is sensitive, and awaits the user's consent."}
    return {**show(after, caller), "text": after.text}


async def delete(service: Service, caller: Caller, memory_id: str, request: Delete) -> dict[str, Any]:
    memory = await current(service, caller, memory_id)
    doomed = [memory.id]
    if request.delete_linked:
        # One sentence can give an event and a state. They go together, and either may be what superseded something.
        falling = (await deletion.delete(service, caller, Selection(doomed), dry_run=True)).ids
        doomed = [each.id for each in await memories.get_ancestry(service, caller, falling)]
    await deletion.delete(service, caller, Selection(doomed), dry_run=False)
    return {"message": "Memory deleted successfully!"}


async def delete_all(service: Service, caller: Caller, request: DeleteAll) -> dict[str, Any]:
    zone = caller.user.zone
    narrowed = Selection(filter=parsed(request.selection, zone)) if translate(request.selection, zone) else None
    receipt = await deletion.delete(service, caller, narrowed, dry_run=False)
    return {"message": "Memories deleted successfully!", "deleted": receipt.deleted}
