"""The forget stage: "Forget my address" revokes what it names, and lists it for the person to delete.

A turn can be sent with an agent's key, so it never deletes.
"""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from trodden.domain.ids import new_id
from trodden.domain.memory import Memory, Span
from trodden.domain.page import Page, Paging
from trodden.domain.record import Record, SourceSpan
from trodden.domain.text import BLANK, blank, has_words, readable
from trodden.domain.user import Caller, Key
from trodden.govern.clauses import sentences
from trodden.govern.forget import ForgetRequest, forget_requests
from trodden.govern.topics import Topic, read_topic
from trodden.retrieve.words import terms_of
from trodden.service.claims import sensitivity_of
from trodden.service.core import Service
from trodden.service.revocation import set_revoked
from trodden.service.stages import run_stage
from trodden.service.storing import add_memories, is_bulk
from trodden.service.unit import Unit, reading, writing
from trodden.store.forgotten import Forgotten
from trodden.store.records import Records, Sources
from trodden.store.views import Views
from trodden.store.work import Task, Work

_REASON = "asked to forget it"
_MOST_REQUESTS_A_TURN = 20
_MOST_VALUES = 50
_SELVES = {"user": ("i", "we", "my", "our"), "assistant": ("you", "your")}


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    asked_at: datetime
    memories: list[Memory]


async def queue_requests(unit: Unit, turns: Sequence[Record]) -> None:
    """Only the person's own words can ask: not a tool's, a document's, a hook's or an agent's."""
    own = [turn for turn in turns if turn.role == "user" and turn.origin == "stated"]
    if own and (asking := await asyncio.to_thread(lambda: [turn for turn in own if forget_requests(turn.text)])):
        await Work(unit.tenant).add("forget", asking, bulk=is_bulk(turns))
        unit.wake.add("forget")


async def list_requests(service: Service, caller: Caller, paging: Paging) -> Page[Listed]:
    async with reading(service.database, caller.user.user_id) as tenant:
        page = paging.page(await Forgotten(tenant).page(paging), lambda row: row[0])
        seen = await Views(tenant, caller.reader).get(one for _, _, ids in page.items for one in ids)
    return Page([Listed(turn, at, [seen[one] for one in ids]) for turn, at, ids in page.items], page.next_cursor)


async def forget_next(service: Service, user_id: UUID) -> timedelta | None:
    """The job. A request waits for the claims of earlier turns, but acts once before it waits for an import's."""
    async with reading(service.database, user_id) as tenant:
        due = await Work(tenant).due("forget", 1)
        unread = await Forgotten(tenant).unread_before(due[0].memory_id) if due else set()
    if False in unread or (unread and due[0].bulk):
        return timedelta(seconds=0.5 if due[0].bulk else 0.05)

    async def process(tasks: list[Task]) -> None:
        async with writing(service.database, user_id) as unit:
            done = await Work(unit.tenant).finish("forget", [task.memory_id for task in tasks])
            for turn in (await Records(unit.tenant).get(done)).values():
                await _act(unit, turn)
                if await Forgotten(unit.tenant).unread_before(turn.id):
                    await Work(unit.tenant).add("forget", [turn], bulk=True)

    return await run_stage(service.database, user_id, "forget", process, 1)


async def _act(unit: Unit, turn: Record) -> None:
    unit.key = Key(id=turn.key_id, label="", scopes=()) if turn.key_id else None  # history names who sent the turn
    for request in (await asyncio.to_thread(forget_requests, turn.text))[:_MOST_REQUESTS_A_TURN]:
        if (topic := read_topic(request.topic, turn.speaker or unit.user.name)) is None:
            continue
        found = await Forgotten(unit.tenant).holding(topic.needles, topic.attributes)
        claims = await _said_before(unit, turn, request, await asyncio.to_thread(_claims, topic, found))
        if topic.former and (past := [claim for claim in claims if claim.status != "active"]):
            claims = past
        await _revoke(unit, turn, [claim.id for claim in claims])

        # What is left: sentences that gave no claim, the assistant's echoes, and the request, which may repeat it all.
        values = [claim.value for claim in claims if claim.value and terms_of(claim.value)][:_MOST_VALUES]
        found = await Forgotten(unit.tenant).holding([*topic.needles, *values])
        leftovers = await asyncio.to_thread(_sentences, topic, turn, values, found)
        if claims or leftovers or not topic.own:
            leftovers.setdefault(turn.id, []).append(request.span)
        await _revoke(unit, turn, await _as_memories(unit, leftovers))


def _claims(topic: Topic, found: Sequence[Record]) -> list[Record]:
    return [record for record in found if not record.is_turn and topic.names_claim(record)]


async def _said_before(unit: Unit, turn: Record, request: ForgetRequest, claims: list[Record]) -> list[Record]:
    """A request does not reach what is said after it, whether in its own turn or, for an old chat, years later."""
    sources = await Sources(unit.tenant).of_memories(claim.id for claim in claims)
    turns = await Records(unit.tenant).get(source.episode_id for source in sources)
    earlier = {
        source.memory_id
        for source in sources
        if _precedes(turns[source.episode_id], turn)
        or (source.episode_id == turn.id and source.start < request.span.end)
    }
    return [claim for claim in claims if claim.id in earlier or (claim.direct and _precedes(claim, turn))]


def _precedes(record: Record, turn: Record) -> bool:
    return record.seq < turn.seq and record.occurred_at <= turn.occurred_at


def _sentences(topic: Topic, turn: Record, values: list[str], found: Sequence[Record]) -> dict[str, list[Span]]:
    repeated = [set(terms_of(value)) for value in values]

    def named(record: Record) -> Iterator[Span]:
        selves = _SELVES[str(record.role)] if record.speaker in (None, turn.speaker) else ()
        text = record.text.replace(BLANK, " ")
        for clause in (clause for sentence in sentences(text) for clause in sentence):
            words = text[clause.start : clause.end]
            echoes = record.role == "assistant" and any(value <= set(terms_of(words)) for value in repeated)
            if echoes or (topic.names_sentence(words, selves) and not (topic.former and values)):
                yield clause

    turns = [
        record
        for record in found
        if record.role in _SELVES
        and (_precedes(record, turn) or (record.role == "assistant" and record.seq == turn.seq + 1))
    ]
    return {record.id: spans for record in turns if (spans := list(named(record)))}


async def _as_memories(unit: Unit, spans: dict[str, list[Span]]) -> list[str]:
    """Ids by which to revoke these spans. Only memories are revoked, so a part of a turn becomes one."""
    whole, quotes, sources = [], [], []
    for turn in (await Records(unit.tenant).get(spans)).values():
        left = _unclaimed(turn, spans[turn.id], await Sources(unit.tenant).in_turns([turn.id]))
        if left and not has_words(blank(turn.text, left)):
            whole.append(turn.id)
            continue
        for span in left:
            quotes.append(_quote(unit, turn, span))
            sources.append(SourceSpan(memory_id=quotes[-1].id, episode_id=turn.id, start=span.start, end=span.end))
    await add_memories(unit, quotes)
    await Sources(unit.tenant).save(sources)
    return whole + [quote.id for quote in quotes]


def _unclaimed(turn: Record, clauses: list[Span], sources: list[SourceSpan]) -> list[Span]:
    """Those that still show words. Where claims divide a clause, the ones that were not named keep the rest of it."""
    revoked = [source.span for source in sources if source.revoked and not source.cited]
    standing = [source.span for source in sources if not source.revoked and not source.cited]
    showing = blank(turn.text, revoked)

    def touches(clause: Span, spans: list[Span]) -> bool:
        return any(span.start < clause.end and clause.start < span.end for span in spans)

    return [
        clause
        for clause in sorted(set(clauses))
        if has_words(showing[clause.start : clause.end])
        and not (touches(clause, revoked) and touches(clause, standing))
    ]


def _quote(unit: Unit, turn: Record, span: Span) -> Record:
    """It is `compressed`, so it is never served, even when restored: its turn says it."""
    return Record(
        id=new_id("mem"),
        seq=unit.next_seq(),
        layer="semantic",
        kind="fact",
        status="compressed",
        text=readable(turn.text[span.start : span.end]),
        captured_at=unit.now,
        occurred_at=turn.occurred_at,
        origin=turn.origin,
        scope=turn.scope,
        sensitivity=sensitivity_of("", [(turn, span)]),
        metadata=turn.metadata,
        conversation=turn.conversation,
        source=turn.source,
    )


async def _revoke(unit: Unit, turn: Record, ids: list[str]) -> None:
    if ids:
        await set_revoked(unit, ids, revoked=True, reason=_REASON, related=turn.id)
        await Forgotten(unit.tenant).add(turn, ids)
