from typing import Annotated, Literal

from fastapi import Query

from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.body import parse_json
from trodden.api.problems import documented
from trodden.api.schemas.base import Paged, PageOf, PathId
from trodden.api.schemas.governance import Influence
from trodden.api.schemas.memory import HistoryEntry, Memory
from trodden.domain.errors import NotFound
from trodden.domain.filters import And, OneOf, parse_filter
from trodden.domain.limits import MAX_REASON
from trodden.domain.memory import Kind, Layer, Status
from trodden.service import influence, memories

router = keyed_router("Memories")


@router.get("/memories", openapi_extra=needs("read"))
async def list_memories(
    call: Keyed,
    paging: Paged,
    layer: Layer | None = None,
    kind: Kind | None = None,
    status: Literal[Status, "all"] = "active",
    conversation: str | None = None,
    scope: str | None = None,
    subject: str | None = None,
    q: Annotated[str, Query(max_length=MAX_REASON, description="Words that the text must all hold.")] = "",
    filter: Annotated[str | None, Query(description="A filter as `resolve` takes it, written as JSON.")] = None,
) -> PageOf[Memory]:
    """Newest first. A key with `govern` also sees what is revoked or withheld."""
    wanted = {"layer": layer, "kind": kind, "conversation": conversation, "scope": scope, "subject": subject}
    wanted["status"] = None if status == "all" else status
    filters = [parse_filter(await parse_json(filter.encode()), call.caller.user.zone)] if filter else []
    narrowed = And((*(OneOf(name, (value,)) for name, value in wanted.items() if value), *filters))
    return PageOf[Memory].model_validate(await memories.list_memories(call.service, call.caller, narrowed, q, paging))


@router.get("/memories/{id}", responses=documented(NotFound), openapi_extra=needs("read"))
async def get_memory(id: PathId, call: Keyed) -> Memory:
    return Memory.model_validate(await memories.get_memory(call.service, call.caller, id))


@router.get("/memories/{id}/history", responses=documented(NotFound), openapi_extra=needs("read"))
async def get_history(id: PathId, call: Keyed, paging: Paged) -> PageOf[HistoryEntry]:
    """What happened to it and to its other versions, oldest first: when, by which key, and why."""
    return PageOf[HistoryEntry].model_validate(await memories.get_history(call.service, call.caller, id, paging))


@router.get("/memories/{id}/influence", responses=documented(NotFound), openapi_extra=needs("read"))
async def get_influence(id: PathId, call: Keyed) -> Influence:
    """What leans on it, where its words are repeated, and which recalls served it."""
    return Influence.model_validate(await influence.get_influence(call.service, call.caller, id))
