from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.problems import documented
from trodden.api.schemas import claims as schemas
from trodden.api.schemas.base import Paged, PageOf, PathId
from trodden.domain.errors import NotFound
from trodden.service import consolidation, entities, traces

router = keyed_router("Write path")
_MISSING = documented(NotFound)


@router.get("/episodes/{id}/trace", responses=_MISSING, openapi_extra=needs("read"))
async def get_trace(id: PathId, call: Keyed) -> schemas.Trace:
    """What each stage did with a turn, and why it dropped what it did."""
    return schemas.Trace.model_validate(await traces.get_trace(call.service, call.caller, id))


@router.get("/entities", openapi_extra=needs("read"))
async def list_entities(call: Keyed, paging: Paged) -> PageOf[schemas.Entity]:
    """The people, places and things that claims name, as far as this key may see those claims."""
    return PageOf[schemas.Entity].model_validate(await entities.list_entities(call.service, call.caller, paging))


@router.get("/entities/{id}", responses=_MISSING, openapi_extra=needs("read"))
async def get_entity(id: PathId, call: Keyed) -> schemas.Entity:
    return schemas.Entity.model_validate(await entities.get_entity(call.service, call.caller, id))


@router.post("/entities/merge", responses=_MISSING, openapi_extra=needs("govern", idempotent=True))
async def merge_entities(body: schemas.MergeRequest, call: Keyed) -> schemas.Entity:
    """Make several entities one. Their claims are then reconciled with each other."""
    return schemas.Entity.model_validate(await entities.merge(call.service, call.caller, body.ids))


@router.post("/entities/split", responses=_MISSING, openapi_extra=needs("govern", idempotent=True))
async def split_entity(body: schemas.SplitRequest, call: Keyed) -> schemas.Split:
    """Make some of an entity's mentions a new entity. A claim that was superseded across the two is current again."""
    parts = await entities.split(call.service, call.caller, body.id, body.aliases or (), body.memory_ids or ())
    return schemas.Split.model_validate({"entities": parts})


@router.post("/consolidate", openapi_extra=needs("write", idempotent=True))
async def consolidate(call: Keyed) -> schemas.Consolidated:
    """Do now what the worker does when a conversation goes quiet, and daily. Doing it twice changes nothing."""
    return schemas.Consolidated.model_validate(await consolidation.consolidate_now(call.service, call.caller))
