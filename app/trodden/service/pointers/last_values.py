"""What the index stage needs so that a question finds a pointer by its last value."""

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from uuid import UUID

from trodden.domain.record import Record
from trodden.pointers.values import Value
from trodden.pointers.wording import searchable
from trodden.service.core import Service
from trodden.service.pointers.shelf import load
from trodden.service.unit import Unit, reading
from trodden.store.pointers import Pointers
from trodden.store.users import Users


@dataclass(frozen=True, slots=True)
class LastValue:
    digest: bytes | None
    words: str


async def last_values(service: Service, user_id: UUID, records: Iterable[Record]) -> dict[str, LastValue]:
    """Sensitive spans are never indexed, whatever the consent, so that no change of consent leaves one findable."""
    if not (ids := [record.id for record in records if record.layer == "pointer" and record.shown]):
        return {}
    async with reading(service.database, user_id) as tenant:
        user, pointers = await Users(tenant).get(), await Pointers(tenant).get(ids)
    found = {}
    for pointer in pointers.values():
        indexed = not (pointer.personal or pointer.carries)
        loaded = await load(service, user, pointer, promote=False) if user and indexed else None
        found[pointer.id] = LastValue(pointer.digest, await asyncio.to_thread(_words, loaded.value) if loaded else "")
    return found


async def moved_on(unit: Unit, read: Mapping[str, LastValue]) -> set[str]:
    """Those whose value has changed since it was read."""
    pointers = await Pointers(unit.tenant).get(read) if read else {}
    return {pointer.id for pointer in pointers.values() if pointer.digest != read[pointer.id].digest}


def _words(value: Value) -> str:
    return searchable(value.shown(()))
