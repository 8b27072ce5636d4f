"""Every place where a memory has influence."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from trodden.domain.memory import Memory
from trodden.domain.record import Record
from trodden.domain.user import Caller
from trodden.retrieve.words import terms_of
from trodden.service.core import Service
from trodden.service.lookup import require
from trodden.service.unit import reading
from trodden.store.entries import Entries
from trodden.store.links import Links
from trodden.store.recalls import Recalls
from trodden.store.records import Records, Sources
from trodden.store.tenant import Tenant
from trodden.store.views import Views

_MOST_CLAIMS = 10
_MOST_REPEATS = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Influence:
    id: str
    derived: list[Memory]
    turns: list[Memory]
    replaced: list[Memory]
    linked: list[Memory]
    repeated_in: list[Memory]
    recalls: list[str]


async def get_influence(service: Service, caller: Caller, memory_id: str) -> Influence:
    await service.footprints.flush()
    async with reading(service.database, caller.user.user_id) as tenant:
        views, sources = Views(tenant, caller.reader), Sources(tenant)
        [memory_id] = await require(views, [memory_id])
        record = (await Records(tenant).get([memory_id]))[memory_id]
        own = [source for source in await sources.of_memories([memory_id]) if caller.governs or not source.revoked]
        resting = {source.memory_id for source in await sources.in_turns([memory_id])}
        resting |= {
            other.memory_id
            for other in await sources.in_turns(source.episode_id for source in own if not source.cited)
            for source in own
            if other.cited and other.episode_id == source.episode_id
            if other.start < source.end and source.start < other.end
        }
        derived = await views.get(resting | await Records(tenant).descendants([memory_id, *resting]))
        turns = await views.get(source.episode_id for source in own)
        repeats = await views.get(set(await repeats_of(tenant, [record])) - {memory_id, *derived, *turns})
        links = await (Links(tenant).touching if caller.governs else Links(tenant).walkable)([memory_id])
        linked = await views.get(link.other_end(memory_id) for link in links)
        return Influence(
            id=memory_id,
            derived=list(derived.values()),
            turns=list(turns.values()),
            replaced=await views.replaced_by([memory_id]),
            linked=list(linked.values()),
            repeated_in=list(repeats.values()),
            recalls=await Recalls(tenant).that_served([memory_id, *derived]),
        )


async def repeats_of(tenant: Tenant, claims: Iterable[Record], unindexed: Sequence[Record] = ()) -> list[str]:
    """Some memories that hold the words of these claims' values, such as an assistant's echo. Nothing ties them."""
    values = [terms for claim in claims if (terms := terms_of(claim.value or ""))][:_MOST_CLAIMS]
    found = {one for terms in values for one in await Entries(tenant).holding(terms, _MOST_REPEATS)}
    if values and unindexed:
        held = await asyncio.to_thread(lambda: {one.id: set(terms_of(one.text)) for one in unindexed[:_MOST_REPEATS]})
        found.update(one for one, own in held.items() if any(own.issuperset(terms) for terms in values))
    return sorted(found)
