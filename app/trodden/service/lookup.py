"""Turns the ids and filters that a caller gives into memories that the caller may see."""

from collections.abc import Sequence
from dataclasses import dataclass

from trodden.domain.errors import NotFound
from trodden.domain.filters import And, Filter, OneOf
from trodden.domain.ids import LATEST
from trodden.domain.memory import Status
from trodden.service.homes import without_said_elsewhere
from trodden.service.unit import Unit
from trodden.store.views import Views

EVERYTHING = And(())


@dataclass(frozen=True, slots=True)
class Selection:
    """Either ids or a filter."""

    ids: Sequence[str] = ()
    filter: Filter | None = None


async def selected(unit: Unit, selection: Selection) -> list[str]:
    if selection.filter is None:
        return await require(unit.views, selection.ids)
    return await without_said_elsewhere(unit, await unit.views.matching(selection.filter), selection.filter)


async def require(views: Views, ids: Sequence[str], prefer: Status = "active") -> list[str]:
    """The ids, once each. `latest` becomes the newest memory with the preferred status, or else the newest of all."""
    if LATEST in ids:
        newest = await views.matching(OneOf("status", (prefer,)), 1) or await views.matching(EVERYTHING, 1)
        if not newest:
            raise NotFound("There is no memory yet. Add one with POST /v1/remember.")
        ids = [newest[0] if memory_id == LATEST else memory_id for memory_id in ids]
    existing = await views.existing(ids) if ids else set()
    for position, memory_id in enumerate(ids):
        if memory_id not in existing:
            which = f"the id at position {position}" if len(ids) > 1 else "that id"
            raise NotFound(f"No memory has {which}. GET /v1/memories lists them.")
    return list(dict.fromkeys(ids))
