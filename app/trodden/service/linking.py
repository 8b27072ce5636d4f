"""Links memories as they become searchable, in the transaction that stores their entries."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from zlib import crc32

import numpy as np

from trodden.domain.entry import Analysis
from trodden.domain.link import Holder, Link, Name
from trodden.domain.record import Record, SourceSpan
from trodden.evolve import linking
from trodden.retrieve.packing import vector_of
from trodden.service.unit import Unit
from trodden.store.links import Links, Names, Neighbours
from trodden.store.mentions import Mentions
from trodden.store.records import Records, Sources

_REMINDERS_AMONG = 400
"""A claim is compared with those among this many memories before it, so the cost does not grow with the store."""


async def link_memories(
    unit: Unit, records: Sequence[Record], names: Mapping[str, Sequence[Name]], analyses: Mapping[str, Analysis]
) -> None:
    """`records` are in order of arrival."""
    if not records:
        return
    claims = [record for record in records if not record.is_turn]
    entities = await Mentions(unit.tenant).entities_of([claim.id for claim in claims]) if claims else {}
    held = {
        record.id: [*names[record.id], *(Name(crc32(key.encode()), True, False) for key in entities.get(record.id, ()))]
        for record in records
    }
    sources = await Sources(unit.tenant).of_memories(claim.id for claim in claims)
    # A claim shares every name with its own turn, which says nothing.
    same = {frozenset((source.memory_id, source.episode_id)) for source in sources}
    found = [link for link in await _by_name(unit, records, held) if frozenset((link.from_id, link.to_id)) not in same]
    previous = await Neighbours(unit.tenant).previous_turns([record.id for record in records if record.is_turn])
    replaced: dict[str | None, list[Record]] = defaultdict(list)
    if claims:
        for earlier in await Records(unit.tenant).replaced_by(claim.id for claim in claims):
            replaced[earlier.superseded_by].append(earlier)
        found += await _within_turns(unit, sources) + await _reminders(unit, claims, analyses)
    found += [link for one in records for link in linking.by_record(one, previous.get(one.id), replaced[one.id])]
    await Names(unit.tenant).add({record.id: (record.seq, held[record.id]) for record in records})
    await Links(unit.tenant).review(held)
    await Links(unit.tenant).add(found)


async def _by_name(unit: Unit, records: Sequence[Record], held: Mapping[str, Sequence[Name]]) -> list[Link]:
    # A turn that lost a span lost its links by name too, so it also looks at what came after it.
    last_seq = unit.user.last_seq + 1
    horizon = {record.id: last_seq if record.cut_at else record.seq for record in records}
    keys = {name.key for own in held.values() for name in own}
    holders = await Names(unit.tenant).holders(keys, max(horizon.values()), linking.HOLDERS_READ)
    found: list[Link] = []
    for record in records:
        known = {name.key: linking.nearest_holders(holders[name.key], horizon[record.id]) for name in held[record.id]}
        found += linking.by_name(record.id, record.kind, held[record.id], known)
        for name in held[record.id]:
            holders[name.key].append(Holder(record.id, record.seq, name.sure, name.about))
    return [link for link in found if link.from_id != link.to_id]


async def _within_turns(unit: Unit, sources: Sequence[SourceSpan]) -> list[Link]:
    first_turns = {source.memory_id: source.episode_id for source in sources}
    spans: dict[str, list[SourceSpan]] = defaultdict(list)
    for source in await Sources(unit.tenant).in_turns(set(first_turns.values())):
        if not source.cited:
            spans[source.episode_id].append(source)
    turns = await Records(unit.tenant).get(turn_id for turn_id, own in spans.items() if len(own) > 1)
    found = (link for turn in turns.values() for link in linking.within_turn(turn.text, spans[turn.id]))
    return [link for link in found if link.from_id in first_turns or link.to_id in first_turns]


async def _reminders(unit: Unit, claims: Sequence[Record], analyses: Mapping[str, Analysis]) -> list[Link]:
    semantic = [claim for claim in claims if claim.layer == "semantic"]
    if not semantic:
        return []
    recent = await Neighbours(unit.tenant).recent_claims(semantic[0].seq, _REMINDERS_AMONG)
    ids = [key for key, _ in recent] + [claim.id for claim in semantic]
    own = [analyses[claim.id].vector for claim in semantic]
    vectors = np.array([vector_of(packed, len(own[0])) for _, packed in recent] + own)
    return [
        link
        for place in range(len(recent), len(ids))
        for link in linking.reminders(ids[place], vectors[place], ids[:place], vectors[:place])
    ]
