"""The memories that consolidation makes: summaries, and proposed patterns and routines.

Each is drafted with no lock held, from what agents may see, and stored only if its evidence is then still the same.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from trodden.domain.ids import new_id
from trodden.domain.memory import Memory, Span
from trodden.domain.record import Record, SourceSpan
from trodden.domain.text import blank
from trodden.domain.user import Caller, User
from trodden.evolve.draft import Draft
from trodden.evolve.patterns import find_patterns
from trodden.evolve.routines import find_routines
from trodden.evolve.summaries import FEWEST_TURNS, summarise
from trodden.service.claims import sensitivity_of
from trodden.service.storing import add_memories
from trodden.service.unit import Unit, UserGone, reading, writing
from trodden.store.conversations import Conversations, Spent, Stretch
from trodden.store.database import Database
from trodden.store.records import Records, Sources
from trodden.store.tenant import Tenant
from trodden.store.users import Users

_CONVERSATIONS_A_UNIT = 20
_LATEST_EVIDENCE = 2000


@dataclass(frozen=True, slots=True)
class _Evidence:
    records: Mapping[str, Record]
    claims: Mapping[str, list[tuple[Span, Record]]]
    """By turn, with the span that each rests on."""

    def memory(self, memory_id: str) -> Memory:
        """With blanks for all that is hidden or superseded. What the caller gave an expiry is not kept any longer."""
        record = self.records[memory_id]
        usable = record.status in ("active", "compressed" if record.is_turn else "active") and not record.valid_until
        past = (span for span, claim in self.claims.get(memory_id, ()) if claim.superseded_by)
        return Memory(
            id=record.id,
            seq=record.seq,
            layer=record.layer,
            kind=record.kind,
            text=blank(record.shown or "", past) if usable else "",
            captured_at=record.captured_at,
            occurred_at=record.occurred_at,
            origin=record.origin,
            subject=record.subject,
            scope=record.scope,
            conversation=record.conversation,
            role=record.role,
            speaker=record.speaker,
        )

    def agrees(self, earlier: "_Evidence", draft: Draft) -> bool:
        return all(i in self.records and self.memory(i) == earlier.memory(i) for i in draft.evidence)


async def summarise_old(
    database: Database, user_id: UUID, caller: Caller | None, said_before: datetime, stored_before: datetime
) -> tuple[list[str], list[str]]:
    """Gives the new summaries, and the turns that they compress."""
    async with reading(database, user_id) as tenant:
        user = await _user(tenant)
        old = await Conversations(tenant).old(said_before, stored_before, FEWEST_TURNS)
        examined = await Spent(tenant).among(_state(user, stretch) for stretch in old)
    due = [stretch for stretch in old if _state(user, stretch) not in examined]
    summaries: list[str] = []
    compressed: list[str] = []
    for start in range(0, len(due), _CONVERSATIONS_A_UNIT):
        stretches = due[start : start + _CONVERSATIONS_A_UNIT]
        async with reading(database, user_id) as tenant:
            read = await _evidence(tenant, await Conversations(tenant).turns(stretches))
        drafts = await asyncio.to_thread(_summaries, stretches, read, user)
        async with writing(database, user_id, caller) as unit:
            for summary, turns in await _store_summaries(unit, drafts, read):
                summaries.append(summary)
                compressed += turns
    return summaries, compressed


async def propose(database: Database, user_id: UUID, caller: Caller | None) -> list[str]:
    async with reading(database, user_id) as tenant:
        user, latest = await _user(tenant), Conversations(tenant).latest
        read = await _evidence(tenant, await latest("event", _LATEST_EVIDENCE) + await latest("turn", _LATEST_EVIDENCE))
    drafts = await asyncio.to_thread(_proposals, read, user, frozenset())
    if not drafts:
        return []
    async with reading(database, user_id) as tenant:
        used = await _used(tenant, user, drafts)
    drafts = await asyncio.to_thread(_proposals, read, user, used)
    if not drafts:
        return []
    async with writing(database, user_id, caller) as unit:
        current = await _read_again(unit, [i for draft in drafts for i in draft.evidence])
        used = await _used(unit.tenant, unit.user, drafts)
        drafts = [draft for draft in drafts if current.agrees(read, draft) and used.isdisjoint(draft.evidence)]
        await Spent(unit.tenant).add(_use(unit.user, i) for draft in drafts for i in draft.evidence)
        return await _store(unit, drafts, current)


async def _user(tenant: Tenant) -> User:
    if user := await Users(tenant).get():
        return user
    raise UserGone


async def _evidence(tenant: Tenant, records: Sequence[Record]) -> _Evidence:
    sources = [s for s in await Sources(tenant).in_turns(r.id for r in records if r.is_turn) if not s.cited]
    resting = await Records(tenant).get({source.memory_id for source in sources})
    claims: defaultdict[str, list[tuple[Span, Record]]] = defaultdict(list)
    for source in sources:
        claims[source.episode_id].append((source.span, resting[source.memory_id]))
    return _Evidence({record.id: record for record in records}, claims)


async def _read_again(unit: Unit, ids: Iterable[str]) -> _Evidence:
    return await _evidence(unit.tenant, list((await Records(unit.tenant).get(ids)).values()))


def _state(user: User, stretch: Stretch) -> bytes:
    return user.digest("examined", stretch.first_seq, stretch.last_seq, stretch.state)


def _wording(user: User, draft: Draft) -> bytes:
    return user.digest("summary", draft.excerpts)


def _use(user: User, memory_id: str) -> bytes:
    return user.digest("proposal", memory_id)


def _turns_of(stretch: Stretch, evidence: _Evidence) -> list[Record]:
    here = (stretch.conversation, stretch.scope)
    return [turn for turn in evidence.records.values() if (turn.conversation, turn.scope) == here]


def _summaries(stretches: Sequence[Stretch], read: _Evidence, user: User) -> dict[Stretch, Draft | None]:
    return {one: summarise([read.memory(turn.id) for turn in _turns_of(one, read)], user.zone) for one in stretches}


async def _store_summaries(
    unit: Unit, drafts: Mapping[Stretch, Draft | None], read: _Evidence
) -> list[tuple[str, list[str]]]:
    current, spent = await _read_again(unit, read.records), Spent(unit.tenant)
    sound = {one: draft for one, draft in drafts.items() if not draft or current.agrees(read, draft)}
    made_before = await spent.among(_wording(unit.user, draft) for draft in sound.values() if draft)
    new = {one: draft for one, draft in sound.items() if draft and _wording(unit.user, draft) not in made_before}
    await spent.add([*(_state(unit.user, one) for one in sound), *(_wording(unit.user, d) for d in new.values())])
    made, compressed = [], []
    for stretch, summary_id in zip(new, await _store(unit, list(new.values()), current), strict=True):
        turns = [turn for turn in _turns_of(stretch, current) if turn.status == "active" and not turn.valid_until]
        compressed += [replace(turn, status="compressed") for turn in turns]
        unit.note("compressed", (turn.id for turn in turns), related=summary_id)
        made.append((summary_id, [turn.id for turn in turns]))
    await Records(unit.tenant).save(compressed, "status")
    unit.changed.update(turn.id for turn in compressed)
    return made


def _proposals(read: _Evidence, user: User, without: frozenset[str]) -> list[Draft]:
    memories = [read.memory(memory_id) for memory_id in read.records]
    events = [memory for memory in memories if memory.kind == "event" and memory.id not in without]
    turns = [memory for memory in memories if memory.kind == "turn"]
    return find_patterns(events, user.zone) + find_routines(turns, user.zone, without)


async def _used(tenant: Tenant, user: User, drafts: Sequence[Draft]) -> frozenset[str]:
    """Evidence serves once. While a proposal is kept, confirmed or revoked, more of the same makes no second one."""
    evidence = {memory_id for draft in drafts for memory_id in draft.evidence}
    digests = await Spent(tenant).among(_use(user, memory_id) for memory_id in evidence)
    used = {memory_id for memory_id in evidence if _use(user, memory_id) in digests}
    children = (await Records(tenant).get(await Records(tenant).children(used))).values()
    kept = {i for child in children if child.kind != "summary" and not child.direct for i in child.derived_from}
    return frozenset(used.union(*(draft.evidence for draft in drafts if not kept.isdisjoint(draft.evidence))))


async def _store(unit: Unit, drafts: Sequence[Draft], evidence: _Evidence) -> list[str]:
    records = await asyncio.to_thread(lambda: [_record(unit, draft, evidence) for draft in drafts])
    await add_memories(unit, records)
    citations = {
        (record.id, cited.turn_id, cited.span.start): SourceSpan(
            memory_id=record.id, episode_id=cited.turn_id, start=cited.span.start, end=cited.span.end, cited=True
        )
        for record, draft in zip(records, drafts, strict=True)
        for cited in draft.excerpts
    }
    await Sources(unit.tenant).save(list(citations.values()))
    return [record.id for record in records]


def _record(unit: Unit, draft: Draft, evidence: _Evidence) -> Record:
    parents = [evidence.records[memory_id] for memory_id in draft.evidence]
    leaned_on = [parent for parent in parents if not parent.is_turn] + [
        claim
        for cited in draft.excerpts
        for span, claim in evidence.claims.get(cited.turn_id, ())
        if span.start < cited.span.end and cited.span.start < span.end
    ]
    own = sensitivity_of(draft.text, ((evidence.records[cited.turn_id], cited.span) for cited in draft.excerpts))
    return Record(
        id=new_id("mem"),
        seq=unit.next_seq(),
        layer="procedural" if draft.kind == "procedure" else "semantic",
        kind=draft.kind,
        text=draft.text,
        captured_at=unit.now,
        occurred_at=draft.occurred_at,
        origin="inferred",
        # A summary only quotes. The rest is Trodden's own guess.
        status="active" if draft.kind == "summary" else "proposed",
        confidence=draft.confidence,
        subject=draft.subject,
        scope=draft.scope,
        sensitivity=tuple(sorted({*own, *(category for claim in leaned_on for category in claim.sensitivity)})),
        metadata={k: v for k, v in parents[0].metadata.items() if all((k, v) in p.metadata.items() for p in parents)},
        valid_from=draft.occurred_at,
        derived_from=draft.evidence,
        conversation=draft.conversation,
        source="agent",
    )
