"""The extract stage: read turns, let go of the database, extract, then lock, check again, reconcile and commit."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from uuid import UUID

from trodden.domain.claim import Dropped, Extraction, Turn
from trodden.domain.limits import MAX_CLAIMS_A_TURN
from trodden.domain.memory import Span
from trodden.domain.record import Record
from trodden.domain.text import BLANK, blank, has_words
from trodden.domain.trace import Step, Trace
from trodden.domain.user import User
from trodden.extract.extractor import Extractor
from trodden.reconcile.findings import Finding
from trodden.service.claims import findings_in, store_findings
from trodden.service.core import Service
from trodden.service.stages import BATCH, run_stage
from trodden.service.unit import UserGone, reading, writing
from trodden.store.conversations import Conversations
from trodden.store.records import Records
from trodden.store.traces import Traces
from trodden.store.users import Users
from trodden.store.work import Task, Work

_TURNS_BEFORE = 3
_TOO_MANY = "more claims than one turn may have: kept as a searchable turn"
_MODEL_BATCH = 10
"""About one call's worth: a failure then wastes little, and other users wait for no more than that."""


async def extract_batch(service: Service, user_id: UUID) -> timedelta | None:
    assert service.extractor, "only a worker extracts"
    limit = BATCH if service.settings.llm_provider == "none" else _MODEL_BATCH
    process = partial(_extract, service, service.extractor, user_id)
    return await run_stage(service.database, user_id, "extract", process, limit)


async def _extract(service: Service, extractor: Extractor, user_id: UUID, tasks: Sequence[Task]) -> None:
    ids = [task.memory_id for task in tasks]
    async with reading(service.database, user_id) as tenant:
        user = await Users(tenant).get()
        if user is None:
            raise UserGone
        read = {record.id: record for record in await Conversations(tenant).with_earlier(ids, _TURNS_BEFORE)}
    turns = _turns(ids, read, user)
    extractions = dict(zip(turns, map(_bounded, await extractor.extract(list(turns.values()))), strict=True))
    findings = await asyncio.to_thread(_findings, extractions, read)

    async with writing(service.database, user_id) as unit:
        # A turn that would now be read otherwise stays on the list, and this work on it is dropped.
        current = await Records(unit.tenant).get(read)
        again = _turns(ids, current, unit.user)
        unchanged = [turn_id for turn_id in ids if again.get(turn_id) == turns.get(turn_id)]
        done = await Work(unit.tenant).finish("extract", unchanged)
        kept = [finding for finding in findings if finding.turn.id in done]
        steps = await store_findings(unit, kept, bulk=tasks[0].bulk)
        traces = []
        for turn_id in done:
            extraction = extractions.get(turn_id)
            traces.append(_trace(turn_id, extraction, steps[turn_id]) if extraction else Trace(memory_id=turn_id))
        await Traces(unit.tenant).add(traces)


def _bounded(made: Extraction) -> Extraction:
    """A turn's claims are reconciled under the user's lock, which every other write of theirs waits for."""
    kept, rest = made.claims[:MAX_CLAIMS_A_TURN], made.claims[MAX_CLAIMS_A_TURN:]
    if not rest:
        return made
    span = Span(min(claim.span.start for claim in rest), max(claim.span.end for claim in rest))
    return replace(made, claims=kept, dropped=(*made.dropped, Dropped(span, _TOO_MANY)))


def _findings(extractions: Mapping[str, Extraction], records: Mapping[str, Record]) -> list[Finding]:
    return [found for turn_id, made in extractions.items() for found in findings_in(records[turn_id], made.claims)]


def _trace(turn_id: str, extraction: Extraction, steps: list[Step]) -> Trace:
    dropped = [Step(part.span, part.why) for part in extraction.dropped]
    return Trace(
        memory_id=turn_id,
        extractor=extraction.extractor,
        input_tokens=extraction.input_tokens,
        output_tokens=extraction.output_tokens,
        steps=tuple(sorted(steps + dropped, key=lambda step: step.span.start)),
    )


def _turns(ids: Sequence[str], records: Mapping[str, Record], user: User) -> dict[str, Turn]:
    """Those of `ids` that may be read, each with what came before it. `records` are in order of arrival."""
    wanted, turns = set(ids), {}
    threads: defaultdict[object, list[Turn]] = defaultdict(list)
    for record in records.values():
        earlier = threads[record.conversation or record.captured_at]
        if record.id in wanted and has_words(text := _readable(record, user)):
            turns[record.id] = replace(_turn(record, text, user), before=tuple(earlier[-_TURNS_BEFORE:]))
        # Words that agents may not see must not find their way into the next turn's claims.
        earlier.append(_turn(record, (record.status != "corrected" and record.shown) or "", user))
    return turns


def _readable(record: Record, user: User) -> str:
    """What awaits consent is read, and its claims await consent too. What is denied is not."""
    if record.hidden == "revoked" or record.status == "corrected":
        return ""
    denied = user.categories("deny") if record.sensitive_spans else frozenset()
    spans = (Span(span.start, span.end) for span in record.sensitive_spans if denied.intersection(span.categories))
    return blank(record.text, spans)


def _turn(record: Record, text: str, user: User) -> Turn:
    return Turn(
        id=record.id,
        text=text.replace(BLANK, " "),
        role=record.role or "user",
        origin=record.origin,
        occurred_at=record.occurred_at,
        zone=user.zone,
        speaker=record.speaker,
        scope=record.scope,
    )
