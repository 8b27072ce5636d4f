"""Remembering turns: a text, a document or a list of messages."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from trodden.capture.lineup import Thread, line_up
from trodden.capture.turns import ROLE_OF_TEXT, capture, origin_of
from trodden.domain.ids import new_id
from trodden.domain.memory import Span
from trodden.domain.record import Record
from trodden.domain.text import BLANK, blank, has_words
from trodden.domain.user import Caller
from trodden.domain.write import Arrival, Captured, Envelope, Message, Piece
from trodden.service.core import Service
from trodden.service.correction import retire_edited
from trodden.service.forgetting import queue_requests
from trodden.service.storing import add_memories, queue_extraction
from trodden.service.unit import Unit, once
from trodden.service.writes import record_write
from trodden.store.arrivals import Arrivals
from trodden.store.records import Records


async def remember_text(service: Service, caller: Caller, text: str, envelope: Envelope) -> str:
    """Gives the id of the write."""
    message = Message(role=ROLE_OF_TEXT[envelope.source], text=text, occurred_at=envelope.occurred_at)
    captured = await asyncio.to_thread(capture, [message], envelope.source)

    async def act(unit: Unit) -> str:
        intake = Intake(unit, envelope, captured)
        thread = await intake.thread()
        return await intake.store([await _repeated(unit, new, thread) for new in intake.incoming], thread)

    return await once(service.database, caller, str, act)


async def remember_messages(service: Service, caller: Caller, messages: Sequence[Message], envelope: Envelope) -> str:
    """Gives the id of the write."""
    captured = await asyncio.to_thread(capture, messages, envelope.source)
    return await once(service.database, caller, str, lambda unit: store_messages(unit, captured, envelope))


async def store_messages(unit: Unit, captured: Sequence[Captured], envelope: Envelope) -> str:
    intake = Intake(unit, envelope, captured)
    thread = await intake.thread()
    messages, dated = [item.message for item in captured], envelope.occurred_at is not None
    return await intake.store(await asyncio.to_thread(line_up, messages, intake.incoming, thread, dated=dated), thread)


async def _repeated(unit: Unit, new: Arrival, thread: Thread) -> Arrival | None:
    """The same text at the same time, or else on the same day, unless it has been superseded or erased since."""
    same = [
        old
        for old in thread.stored
        if (old.time_digest == new.time_digest if new.time_digest else old.day_digest == new.day_digest)
    ]
    if not same:
        return None
    records = Records(unit.tenant)
    turns = await records.get(same[-1].memory_ids)
    whole = len(turns) == len(same[-1].memory_ids) and not any(turn.cut_at for turn in turns.values())
    statuses = await records.claim_statuses(turns)
    # As a new statement, it would undo the correction.
    return same[-1] if "corrected" in statuses or (whole and "superseded" not in statuses) else None


class Intake:
    """One write's messages on their way into the store."""

    def __init__(self, unit: Unit, envelope: Envelope, captured: Sequence[Captured]) -> None:
        self._unit, self._envelope, self._captured = unit, envelope, captured
        self._thread = unit.user.digest("thread", envelope.conversation, envelope.scope, envelope.source)
        self._parts: Counter[str | None] = Counter()
        self.incoming = [self._arrival(item.message) for item in captured]

    async def thread(self) -> Thread:
        arrivals = Arrivals(self._unit.tenant)
        return Thread(await arrivals.like(self.incoming), await arrivals.last_position(self._thread))

    async def store(self, twins: Sequence[Arrival | None], thread: Thread) -> str:
        """Store each message that has no twin, and each that its ref shows to be an edit of one."""
        unit = self._unit
        edited = await Records(unit.tenant).get(
            memory_id
            for new, twin in zip(self.incoming, twins, strict=True)
            if twin and twin.digest != new.digest
            for memory_id in twin.memory_ids
        )
        previous, position = thread.last_position, thread.last_position or 0
        ids: list[str] = []
        turns: list[Record] = []
        arrived: list[Arrival] = []
        edits: list[tuple[list[Record], str]] = []
        for item, new, twin in zip(self._captured, self.incoming, twins, strict=True):
            # An edit of a message that was revoked or erased, even in part, must not bring its words back.
            old = [edited[memory_id] for memory_id in twin.memory_ids if memory_id in edited] if twin else []
            if twin is None or (old and not any(turn.cut_at or turn.revoked_at for turn in old)):
                made = [turn for piece in item.pieces if (turn := self._turn(item.message, piece))]
                position += 1
                twin = replace(new, position=position, previous=previous, memory_ids=tuple(turn.id for turn in made))
                turns += made
                arrived.append(twin)
                if old and made:
                    edits.append((old, made[0].id))
            ids += twin.memory_ids
            if item.message.role != "system":
                previous = twin.position
        await add_memories(unit, turns)
        if self._envelope.extract:
            await queue_extraction(unit, turns)
        await queue_requests(unit, turns)
        await Arrivals(unit.tenant).add(self._thread, arrived)
        for old, successor in edits:
            await retire_edited(unit, old, successor)
        return await record_write(unit, ids)

    def _arrival(self, message: Message) -> Arrival:
        user, envelope = self._unit.user, self._envelope
        when = message.occurred_at or envelope.occurred_at or self._unit.now
        digest = user.digest(
            envelope.conversation, envelope.scope, envelope.source, message.role, message.speaker, message.text
        )
        self._parts[message.ref] += 1
        # With no conversation a ref alone says too little: two chats may both have a message "1".
        ref = (envelope.conversation or digest.hex(), message.ref, self._parts[message.ref])
        return Arrival(
            position=0,
            digest=digest,
            ref_digest=None if message.ref is None else user.digest("ref", *ref),
            time_digest=user.digest(message.occurred_at) if message.occurred_at else None,
            day_digest=user.digest(when.astimezone(user.zone).date()),
        )

    def _turn(self, message: Message, piece: Piece) -> Record | None:
        """None when all of it is in a category that the user has denied."""
        unit, envelope = self._unit, self._envelope
        denied = unit.user.categories("deny")
        kept = tuple(span for span in piece.sensitive if denied.isdisjoint(span.categories))
        text = blank(piece.text, (Span(span.start, span.end) for span in piece.sensitive if span not in kept))
        if BLANK in text and not has_words(text):
            return None
        return Record(
            id=new_id("mem"),
            seq=unit.next_seq(),
            layer="episodic",
            kind="document" if message.role == "document" else "turn",
            text=text,
            captured_at=unit.now,
            occurred_at=message.occurred_at or envelope.occurred_at or unit.now,
            origin=origin_of(message.role, envelope.source),
            scope=envelope.scope,
            sensitivity=tuple(sorted({category for span in kept for category in span.categories})),
            sensitive_spans=kept,
            metadata=envelope.metadata,
            valid_until=envelope.expires_at,
            conversation=envelope.conversation,
            source=envelope.source,
            role=message.role,
            speaker=message.speaker,
            ref=message.ref,
            key_id=unit.key.id if unit.key else None,
            governed=unit.governs,
        )
