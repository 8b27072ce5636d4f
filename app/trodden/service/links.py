"""Links that a caller draws, and the links of one memory."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from trodden.domain.errors import Invalid, NotFound
from trodden.domain.ids import LATEST
from trodden.domain.link import CALLER, Link, Trail
from trodden.domain.memory import Memory
from trodden.domain.page import Page, Paging
from trodden.domain.times import utcnow
from trodden.domain.user import Caller
from trodden.service.core import Service
from trodden.service.lookup import EVERYTHING, require
from trodden.service.unit import Unit, once, reading
from trodden.store.links import Links
from trodden.store.trails import TrailRows
from trodden.store.views import Views

_AFTER_CORRECTION = 0.7


@dataclass(frozen=True, slots=True)
class PathValue:
    kind: str
    towards: str
    value: float
    uses: int
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class Drawn:
    link: Link
    path_value: list[PathValue]
    other: Memory | None = None


async def draw_link(
    service: Service, caller: Caller, from_id: str, to_id: str, relation: str, confidence: float
) -> Drawn:
    async def act(unit: Unit) -> tuple[str, str]:
        link = Link(*await _ends(unit.views, from_id, to_id), relation, confidence, CALLER)
        await Links(unit.tenant).put(link)
        unit.changed.update((link.from_id, link.to_id))
        return link.from_id, link.to_id

    return Drawn(Link(*await once(service.database, caller, tuple[str, str], act), relation, confidence, CALLER), [])


async def remove_link(service: Service, caller: Caller, from_id: str, to_id: str, relation: str) -> None:
    async def act(unit: Unit) -> bool:
        ends = await _ends(unit.views, from_id, to_id)
        if not await Links(unit.tenant).remove(*ends, relation):
            raise NotFound("No link has those ends and that relation. GET /v1/memories/{id}/links lists them.")
        unit.changed.update(ends)
        return True

    await once(service.database, caller, bool, act)


async def _ends(views: Views, from_id: str, to_id: str) -> tuple[str, str]:
    """With `latest` at both ends, the two newest memories."""
    if from_id == to_id == LATEST:
        ends = await views.matching(EVERYTHING, 2)
    else:
        ends = await require(views, [from_id, to_id])
    if len(ends) != 2:
        raise Invalid("A link joins two different memories. Give another id for `from` or `to`.")
    return ends[0], ends[1]


async def list_links(service: Service, caller: Caller, memory_id: str, paging: Paging) -> Page[Drawn]:
    """The surest first."""
    async with reading(service.database, caller.user.user_id) as tenant:
        views, links = Views(tenant, caller.reader), Links(tenant)
        [memory_id] = await require(views, [memory_id])
        found = await links.touching([memory_id]) if caller.governs else await links.walkable([memory_id])
        if not caller.governs:
            # One that a caller has just drawn shows before its ends are indexed.
            found += [
                link for link in await links.touching([memory_id]) if link.evidence == CALLER and link not in found
            ]
        seen = await views.existing(link.other_end(memory_id) for link in found)
        found = [link for link in found if link.other_end(memory_id) in seen]
        page = paging.cut(sorted(found, key=lambda link: -link.confidence))
        others = await views.get(link.other_end(memory_id) for link in page.items)
        trails: dict[frozenset[str], list[Trail]] = defaultdict(list)
        for trail in await TrailRows(tenant).touching([memory_id]):
            trails[frozenset((trail.via_id, trail.memory_id))].append(trail)
    now = utcnow()
    items = [
        Drawn(
            link,
            [
                PathValue(trail.kind_id, trail.memory_id, round(trail.value_at(now), 3), trail.uses, trail.updated_at)
                for trail in trails[frozenset((link.from_id, link.to_id))]
            ],
            others[link.other_end(memory_id)],
        )
        for link in page.items
    ]
    return Page(items, page.next_cursor)


async def carry_links_over(unit: Unit, old_id: str, new_id: str) -> list[str]:
    """A caller's links pass to the correction, less surely: they were drawn to other words. Gives their other ends."""
    given = [link for link in await Links(unit.tenant).touching([old_id]) if link.evidence == CALLER]
    await Links(unit.tenant).add(
        replace(
            link,
            from_id=new_id if link.from_id == old_id else link.from_id,
            to_id=new_id if link.to_id == old_id else link.to_id,
            confidence=round(link.confidence * _AFTER_CORRECTION, 2),
        )
        for link in given
    )
    return sorted(await unit.views.existing(link.other_end(old_id) for link in given))
