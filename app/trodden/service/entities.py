"""Listing, merging and splitting entities. One is seen only through the claims that the key may see."""

from collections.abc import Sequence
from dataclasses import replace

from trodden.domain.entity import Entity, Sighting
from trodden.domain.errors import Invalid, NotFound
from trodden.domain.ids import LATEST, new_id
from trodden.domain.page import Page, Paging
from trodden.domain.user import Caller, Reader
from trodden.reconcile.entities.descriptions import describe
from trodden.reconcile.entities.names import plain
from trodden.service.core import Service
from trodden.service.reconciling import load_claims, reinstate, rekey, review
from trodden.service.unit import Unit, once, reading
from trodden.store.mentions import Mentions
from trodden.store.records import Records


async def list_entities(service: Service, caller: Caller, paging: Paging) -> Page[Entity]:
    """In the order in which they were first mentioned."""
    async with reading(service.database, caller.user.user_id) as tenant:
        page = paging.page(await Mentions(tenant).page(caller.reader, paging), str)
        return Page(await _described(Mentions(tenant), caller.reader, page.items), page.next_cursor)


async def get_entity(service: Service, caller: Caller, entity_id: str) -> Entity:
    async with reading(service.database, caller.user.user_id) as tenant:
        mentions = Mentions(tenant)
        if entity_id == LATEST:
            entity_id = await mentions.newest(caller.reader) or LATEST
        if found := await _described(mentions, caller.reader, [entity_id]):
            return found[0]
    raise NotFound("No entity has that id. GET /v1/entities lists them.")


async def merge(service: Service, caller: Caller, ids: Sequence[str]) -> Entity:
    """The first id stays. Claims about the others are then weighed against its own."""

    async def act(unit: Unit) -> str:
        kept, *others = await _require(unit, ids)
        await review(unit, await _move(unit, await Mentions(unit.tenant).of_entities(others), kept))
        return kept

    return (await _shown(service, caller, [await once(service.database, caller, str, act)]))[0]


async def split(
    service: Service, caller: Caller, entity_id: str, aliases: Sequence[str], memory_ids: Sequence[str]
) -> list[Entity]:
    """Mentions by these names, and in these claims, become a new entity. Gives the old one and the new."""
    names, claims = set(map(plain, aliases)), set(memory_ids)

    async def act(unit: Unit) -> list[str]:
        [old_entity] = await _require(unit, [entity_id])
        seen = await Mentions(unit.tenant).of_entities([old_entity])
        if not names <= {plain(one.mention.name) for one in seen if one.mention.name}:
            raise Invalid("aliases holds a name that this entity does not have. GET /v1/entities lists its names.")
        if not claims <= {one.memory_id for one in seen}:
            raise Invalid("memory_ids holds a memory that does not mention this entity. GET /v1/entities lists them.")
        leaving = [one for one in seen if one.memory_id in claims or plain(one.mention.name or "") in names]
        if len(leaving) == len(seen):
            return [old_entity]
        new_entity = new_id("ent")
        moved = await _move(unit, leaving, new_entity)
        await review(unit, [*moved, *await _part(unit, {one.memory_id for one in seen}, set(moved))])
        return [old_entity, new_entity]

    return await _shown(service, caller, await once(service.database, caller, list[str], act))


async def _require(unit: Unit, ids: Sequence[str]) -> list[str]:
    mentions, reader = Mentions(unit.tenant), unit.views.reader
    newest = await mentions.newest(reader) if LATEST in ids else None
    ids = list(dict.fromkeys(newest if newest and entity_id == LATEST else entity_id for entity_id in ids))
    if len(await mentions.forms(reader, ids)) < len(ids):
        raise NotFound("No entity has that id. GET /v1/entities lists them.")
    return ids


async def _move(unit: Unit, sightings: Sequence[Sighting], entity_id: str) -> list[str]:
    """Gives the claims whose subject has moved."""
    await Mentions(unit.tenant).move(unit.user, sightings, entity_id)
    claims = await load_claims(unit, {one.memory_id for one in sightings if one.mention.is_subject})
    await rekey(unit, [replace(claim, stance=replace(claim.stance, subject_key=entity_id)) for claim in claims])
    return [claim.id for claim in claims]


async def _part(unit: Unit, ids: set[str], moved: set[str]) -> list[str]:
    """Undo what claims did to each other when they were taken to be about one entity. Gives those current again."""
    records, stayed = Records(unit.tenant), ids - moved
    claims = [(claim, stayed if claim.id in moved else moved) for claim in (await records.get(ids)).values()]
    at_peace = [
        replace(claim, conflicts_with=tuple(rival for rival in claim.conflicts_with if rival not in apart))
        for claim, apart in claims
        if claim.conflicts_with
    ]
    await records.save(at_peace, "conflicts_with")
    unit.changed.update(claim.id for claim in at_peace)
    displaced = [claim.id for claim, apart in claims if claim.superseded_by in apart]
    return await reinstate(unit, displaced, "what replaced it was about someone else")


async def _shown(service: Service, caller: Caller, ids: Sequence[str]) -> list[Entity]:
    async with reading(service.database, caller.user.user_id) as tenant:
        if entities := await _described(Mentions(tenant), caller.reader, ids):
            return entities
    raise NotFound("That was done, and the entity has since been forgotten.")


async def _described(mentions: Mentions, reader: Reader, ids: Sequence[str]) -> list[Entity]:
    forms, claims = await mentions.forms(reader, ids), await mentions.claims(reader, ids)
    return [describe(entity_id, forms[entity_id], *claims[entity_id]) for entity_id in ids if entity_id in forms]
