"""Mem0's `add`, and the event that reports on it."""

import asyncio
import hashlib
from dataclasses import replace
from typing import Any

from trodden.api.mem0.labels import KEY, PARTS, labels_of, public_id, show, stamp
from trodden.api.mem0.requests import Add, moment_of
from trodden.api.schemas.remember import Write
from trodden.capture.messages import read_messages
from trodden.domain.errors import Invalid
from trodden.domain.limits import MAX_FACT, MAX_LABEL
from trodden.domain.memory import Memory
from trodden.domain.user import Caller
from trodden.domain.write import Envelope, Fact, Message
from trodden.extract.words import load
from trodden.retrieve.words import content_words, tokens
from trodden.service import facts, memories, turns, writes
from trodden.service.core import Service
from trodden.service.labels import relabel

_OPENERS = frozenset(load("words")["classes"]["openers"].split())
_STATUSES = {"pending": "PENDING", "done": "SUCCEEDED", "failed": "FAILED"}


async def add(service: Service, caller: Caller, request: Add) -> dict[str, Any]:
    envelope = _envelope(request, caller)
    messages = await asyncio.to_thread(read_messages, request.messages, caller.user.zone)
    if not request.infer:
        return await _add_verbatim(service, caller, messages, envelope)
    if len(messages) == 1 and messages[0] == Message(role="user", text=messages[0].text):
        # A statement, unlike a history sent again, may say once more what was deleted or superseded.
        write_id = await turns.remember_text(service, caller, messages[0].text, envelope)
        if not request.async_mode and (note := await _kept_as_note(service, caller, write_id)):
            return {**await event(service, caller, write_id), "results": [_added(note, caller)]}
        return await event(service, caller, write_id)
    write_id = await turns.remember_messages(service, caller, messages, envelope)
    return await event(service, caller, write_id, wait=not request.async_mode)


async def event(service: Service, caller: Caller, write_id: str, *, wait: bool = False) -> dict[str, Any]:
    write = await writes.get_write(service, caller, write_id, wait=wait)
    return {
        "status": _STATUSES[write.status],
        "event_id": public_id(write.id, caller),
        "message": write.error or Write.model_validate(write).notice,
        "results": [
            _added(memory, caller) for memory in write.memories if memory.status in ("active", "superseded", "expired")
        ],
    }


def _added(memory: Memory, caller: Caller) -> dict[str, Any]:
    return {**show(memory, caller), "event": "ADD", "data": {"memory": memory.text}}


async def _kept_as_note(service: Service, caller: Caller, write_id: str) -> Memory | None:
    """Mem0's callers add notes such as "Likes cricket", or write in another language, and expect to see them listed.

    So a lone statement that gave no claim stands as a memory itself.
    """
    write = await writes.get_write(service, caller, write_id, wait=True)
    if write.status != "done" or write.memories or write.withheld or write.forgotten or not write.episodes:
        return None
    turn = await memories.get_memory(service, caller, write.episodes[0].id)
    words = set(content_words(tokens(turn.text[:MAX_FACT]))) - _OPENERS
    if turn.status != "active" or len(words) < 2 or turn.text.rstrip().endswith(("?", "？")):
        return None
    await relabel(service, caller, turn.id, {**turn.metadata, KEY: {**labels_of(turn), "note": True}}, turn.valid_until)
    return turn


async def _add_verbatim(
    service: Service, caller: Caller, messages: list[Message], envelope: Envelope
) -> dict[str, Any]:
    kept = [message for message in messages if message.role != "system"]
    if not kept or any(len(message.text) > MAX_FACT for message in kept):
        raise Invalid(f"With infer=False each message is one memory, and needs 1 to {MAX_FACT:,} characters.")
    events = []
    for message in kept:
        own = message.role == "user"
        fact = Fact(text=message.text, origin="stated" if own else "observed")
        sent = replace(envelope, source="user" if own else "agent" if message.role == "assistant" else "tool")
        write_id = await facts.remember_fact(service, caller, fact, sent)
        events.append(await event(service, caller, write_id, wait=False))
    return {
        **events[-1],
        "status": "SUCCEEDED",
        "message": next(filter(None, (each["message"] for each in events)), None),
        "results": list({result["id"]: result for each in events for result in each["results"]}.values()),
    }


def _envelope(request: Add, caller: Caller) -> Envelope:
    zone = caller.user.zone
    parts = {part: value for part in PARTS if (value := getattr(request, part))}
    occurred_at = moment_of(request.timestamp, zone, "timestamp")
    labels = parts | ({"created_at": stamp(occurred_at)} if occurred_at else {})
    return Envelope(
        conversation=request.run_id,
        occurred_at=occurred_at,
        scope=_scope(parts),
        metadata=request.metadata | ({KEY: labels} if labels else {}),
        expires_at=moment_of(request.expiration_date, zone, "expiration_date"),
    )


def _scope(parts: dict[str, str]) -> str | None:
    """Mem0 keeps each agent's, app's and run's memories apart, and so does reconciling for each scope."""
    scope = " ".join(f"{part.removesuffix('_id')}:{value}" for part, value in parts.items())
    return hashlib.sha256(scope.encode()).hexdigest() if len(scope) > MAX_LABEL else scope or None
