"""Remembering a fact that the caller has already worded."""

import asyncio
from dataclasses import replace

from trodden.capture.turns import ROLE_OF_TEXT, origin_of, without_own_context
from trodden.domain.errors import Invalid
from trodden.domain.ids import new_id
from trodden.domain.memory import Kind, Layer, Origin
from trodden.domain.record import Record
from trodden.domain.user import Caller
from trodden.domain.write import Arrival, Envelope, Fact
from trodden.govern.secrets import redact, redact_json
from trodden.govern.sensitivity import classify
from trodden.reconcile.layers import authority_of, needs_confirming
from trodden.service.claims import store_fact
from trodden.service.core import Service
from trodden.service.lookup import require
from trodden.service.unit import Unit, once
from trodden.service.writes import record_write
from trodden.store.arrivals import Arrivals
from trodden.store.records import Records

_CONFIDENCE: dict[Origin, float] = {"stated": 0.95, "observed": 0.8, "inferred": 0.6}


def capture_fact(fact: Fact) -> Fact:
    """The fact with its secrets gone and its sensitivity known."""
    text = redact(without_own_context(fact.text)).strip()
    if not text:
        raise Invalid("The text holds nothing but Trodden's own context. Send the fact itself.")
    subject, attribute, value = (part and redact(part) for part in (fact.subject, fact.attribute, fact.value))
    if value and text != fact.text.strip() and value in fact.text and value not in text:
        value = "[redacted]"  # a password is known as one only by the words around it
    value = value and redact_json(value, (attribute or "").replace(" ", "_"))
    stated = f"My {attribute.replace('_', ' ')} is {value}" if attribute and value else ""
    found = {
        category for part in (text, value or "", stated) for span in classify(part) for category in span.categories
    }
    sensitivity = tuple(sorted(found.union(fact.sensitivity)))
    return replace(fact, text=text, subject=subject, attribute=attribute, value=value, sensitivity=sensitivity)


async def remember_fact(service: Service, caller: Caller, fact: Fact, envelope: Envelope) -> str:
    """Gives the id of the write."""
    captured = await asyncio.to_thread(capture_fact, fact)

    async def act(unit: Unit) -> str:
        return await record_write(unit, await add_fact(unit, captured, envelope))

    return await once(service.database, caller, str, act)


async def add_fact(unit: Unit, captured: Fact, envelope: Envelope) -> tuple[str, ...]:
    return await _store_once(unit, captured, await _record(unit, captured, envelope))


async def _store_once(unit: Unit, fact: Fact, record: Record) -> tuple[str, ...]:
    if not unit.user.categories("deny").isdisjoint(record.sensitivity):
        return ()
    arrivals = Arrivals(unit.tenant)
    thread = unit.user.digest("facts")
    # The same words about another subject, or for another time, are another fact.
    said = (record.text, record.layer, record.kind, fact.subject, fact.attribute, fact.value, fact.sensitivity)
    term = [moment and moment.timestamp() for moment in (fact.valid_from, fact.valid_until)]
    arrival = Arrival(position=0, digest=unit.user.digest("fact", record.scope, record.origin, said, term))
    if earlier := await arrivals.like([arrival]):
        for first in (await Records(unit.tenant).get(earlier[-1].memory_ids)).values():
            lapsed = first.valid_until is not None and first.valid_until <= unit.now
            if first.status not in ("superseded", "compressed") and (
                not lapsed or first.valid_until == record.valid_until
            ):
                return (first.id,)
    memory_id = await store_fact(unit, record)
    position = (await arrivals.last_position(thread) or 0) + 1
    await arrivals.add(thread, [replace(arrival, position=position, memory_ids=(memory_id,))])
    return (memory_id,)


async def _record(unit: Unit, fact: Fact, envelope: Envelope) -> Record:
    origin = fact.origin or origin_of(ROLE_OF_TEXT[envelope.source], envelope.source)
    if origin == "stated" and envelope.source in ("tool", "document"):
        raise Invalid(f"A fact from a {envelope.source} is `observed`, not `stated`. Change its origin or its source.")
    layer: Layer = fact.layer or ("procedural" if fact.kind == "procedure" else "semantic")
    kind: Kind = fact.kind or ("procedure" if layer == "procedural" else "fact")
    valid_until = min(filter(None, (fact.valid_until, envelope.expires_at)), default=None)
    if fact.valid_from and valid_until and valid_until <= fact.valid_from:
        raise Invalid("fact.valid_from must come before fact.valid_until and expires_at.")
    parent_ids = await require(unit.views, fact.derived_from)
    parents = await Records(unit.tenant).get(parent_ids)
    inherited = {category for parent in parents.values() for category in parent.sensitivity}
    occurred_at = envelope.occurred_at or unit.now
    return Record(
        id=new_id("mem"),
        seq=unit.next_seq(),
        layer=layer,
        kind=kind,
        text=fact.text,
        captured_at=unit.now,
        occurred_at=occurred_at,
        origin=origin,
        status="proposed" if needs_confirming(layer, origin) else "active",
        confidence=_CONFIDENCE[origin] if fact.confidence is None else fact.confidence,
        authority=authority_of(layer, origin, governed=unit.governs),
        subject=fact.subject,
        attribute=fact.attribute,
        value=fact.value,
        scope=envelope.scope,
        sensitivity=tuple(sorted(inherited.union(fact.sensitivity))),
        metadata=envelope.metadata,
        valid_from=fact.valid_from or (None if valid_until and valid_until <= occurred_at else occurred_at),
        valid_until=valid_until,
        derived_from=tuple(parent_ids),
        conversation=envelope.conversation,
        source=envelope.source,
        key_id=unit.key.id if unit.key else None,
        governed=unit.governs,
        direct=True,
    )
