"""Sending memories back to the person, when what they rest on has given way."""

from collections.abc import Sequence
from dataclasses import replace

from trodden.domain.record import Record
from trodden.service.unit import Unit
from trodden.store.records import Records


async def doubt(unit: Unit, records: Sequence[Record], reason: str, related: str | None = None) -> list[str]:
    """They become `proposed`, and lose any authority that confirming gave them."""
    doubted = [replace(record, status="proposed", authority="context") for record in records]
    await Records(unit.tenant).save(doubted, "status", "authority")
    ids = [record.id for record in doubted]
    unit.changed.update(ids)
    unit.note("proposed", ids, reason=reason, related=related)
    return ids
