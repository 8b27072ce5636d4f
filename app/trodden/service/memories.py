"""Reading memories and their history."""

from dataclasses import dataclass
from datetime import datetime

from trodden.domain.errors import NotFound
from trodden.domain.filters import Filter
from trodden.domain.memory import Memory
from trodden.domain.page import Page, Paging
from trodden.domain.record import Action, Event
from trodden.domain.user import Caller
from trodden.service.core import Service
from trodden.service.lookup import require
from trodden.service.unit import reading
from trodden.store.events import Events
from trodden.store.records import Records
from trodden.store.views import Views

_MOST_WORDS = 20
_LONGEST_LINEAGE = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class HistoryEntry:
    action: Action
    at: datetime
    memory_id: str
    text: str | None
    key_id: str | None
    reason: str | None
    related_id: str | None


def search_words(search: str) -> list[str]:
    return search.split(maxsplit=_MOST_WORDS)


async def list_memories(
    service: Service, caller: Caller, narrowed: Filter, search: str, paging: Paging
) -> Page[Memory]:
    async with reading(service.database, caller.user.user_id) as tenant:
        return await Views(tenant, caller.reader).page(narrowed, search_words(search), paging)


async def slice_memories(
    service: Service, caller: Caller, narrowed: Filter, start: int, size: int
) -> tuple[int, list[Memory]]:
    """How many match, and those from a position on, newest first. For a protocol that numbers its pages."""
    async with reading(service.database, caller.user.user_id) as tenant:
        views = Views(tenant, caller.reader)
        ids = await views.matching(narrowed)
        return len(ids), list((await views.get(ids[start : start + size])).values())[::-1]


async def get_ancestry(service: Service, caller: Caller, ids: list[str]) -> list[Memory]:
    """The memories and those that they replaced, however long ago, oldest first."""
    async with reading(service.database, caller.user.user_id) as tenant:
        views = Views(tenant, caller.reader)
        wave = found = await views.get(ids)
        while wave := {memory.id: memory for memory in await views.replaced_by(wave) if memory.id not in found}:
            found = found | wave
    return sorted(found.values(), key=lambda memory: memory.seq)


async def get_memory(service: Service, caller: Caller, memory_id: str) -> Memory:
    async with reading(service.database, caller.user.user_id) as tenant:
        views = Views(tenant, caller.reader)
        [memory_id] = await require(views, [memory_id])
        return (await views.get([memory_id]))[memory_id]


async def get_history(service: Service, caller: Caller, memory_id: str, paging: Paging) -> Page[HistoryEntry]:
    """What happened to the memory, and to the versions before and after it, oldest first."""
    async with reading(service.database, caller.user.user_id) as tenant:
        views = Views(tenant, caller.reader)
        try:
            [memory_id] = await require(views, [memory_id])
        except NotFound:
            # That a memory was deleted, when and by which key, outlives it, for the person alone to see.
            if not caller.governs or not (events := await Events(tenant).of([memory_id])):
                raise
            return paging.cut([_entry(event, None) for event in events])
        versions = await _lineage(views, memory_id)
        events = [
            Event(memory_id=record.id, action="created", at=record.captured_at, key_id=record.key_id)
            for record in (await Records(tenant).get(versions)).values()
        ]
        events += await Events(tenant).of(versions)
    # Validity is judged when read, so a memory can have expired before consolidation has made a note of it.
    noted = {event.memory_id for event in events if event.action == "expired"}
    events += [
        Event(memory_id=memory.id, action="expired", at=max(memory.valid_until, memory.captured_at))
        for memory in versions.values()
        if memory.status == "expired" and memory.valid_until and memory.id not in noted
    ]
    events.sort(key=lambda event: event.at)
    return paging.cut([_entry(event, versions[event.memory_id].text, reasons=caller.governs) for event in events])


async def _lineage(views: Views, memory_id: str) -> dict[str, Memory]:
    versions = await views.get([memory_id])
    wave = list(versions.values())
    while wave and len(versions) < _LONGEST_LINEAGE:
        later = await views.get(memory.superseded_by for memory in wave if memory.superseded_by)
        found = [*later.values(), *await views.replaced_by(memory.id for memory in wave)]
        wave = [memory for memory in found if memory.id not in versions]
        versions.update((memory.id, memory) for memory in wave)
    return versions


def _entry(event: Event, text: str | None, *, reasons: bool = True) -> HistoryEntry:
    # Why the person once revoked something is theirs to know, even after they restore it.
    private = event.action in ("revoked", "restored") and not reasons
    return HistoryEntry(
        action=event.action,
        at=event.at,
        memory_id=event.memory_id,
        text=text,
        key_id=event.key_id,
        reason=None if private else event.reason,
        related_id=event.related_id,
    )
