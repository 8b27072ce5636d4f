"""The index stage: embeds and analyses memories so that they can be found."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import partial
from uuid import UUID

from trodden.domain.entry import Analysis
from trodden.domain.errors import EmbeddingFailed, StageError
from trodden.domain.link import Name
from trodden.domain.memory import Memory
from trodden.domain.record import Record
from trodden.domain.text import readable
from trodden.domain.user import User
from trodden.evolve.names import find_names
from trodden.providers.embedder import Embedder
from trodden.retrieve.analysis import analyse
from trodden.service.consolidation import schedule_consolidation
from trodden.service.core import Service
from trodden.service.linking import link_memories
from trodden.service.pointers.last_values import LastValue, last_values, moved_on
from trodden.service.stages import run_stage
from trodden.service.storing import SMALL_WRITE
from trodden.service.unit import reading, writing
from trodden.store.entries import Entries
from trodden.store.records import Records
from trodden.store.users import Users
from trodden.store.work import Task, Work


async def index_batch(service: Service, user_id: UUID) -> timedelta | None:
    return await run_stage(service.database, user_id, "index", partial(_index_or_fail, service, user_id))


async def _index_or_fail(service: Service, user_id: UUID, tasks: Sequence[Task]) -> None:
    """An endpoint's outage is shown in the write's status, where the database's could not be."""
    try:
        await _index(service, user_id, tasks)
    except EmbeddingFailed as failure:
        raise StageError(failure.detail, retry_after_s=failure.retry_after_s) from None


async def index_small_writes(service: Service, user: User) -> tuple[User, int]:
    """Do now what the worker has not reached of the latest small writes, so that a resolve sees them.

    Gives the user as they then stand, and how many memories are still not searchable.
    """
    async with reading(service.database, user.user_id) as tenant:
        tasks = await Work(tenant).latest_small("index", 2 * SMALL_WRITE)
    if tasks:
        await _index(service, user.user_id, tasks)
    async with reading(service.database, user.user_id) as tenant:
        progress = await Work(tenant).progress(stage="index")
        return await Users(tenant).get() or user, progress.pending + progress.failed


async def _index(service: Service, user_id: UUID, tasks: Sequence[Task]) -> None:
    async with reading(service.database, user_id) as tenant:
        read = await Records(tenant).get(task.memory_id for task in tasks)
    values = await last_values(service, user_id, read.values())
    shown, withheld = await asyncio.to_thread(_analyse, list(read.values()), values, service.embedder)
    names = await asyncio.to_thread(_names, read.values())
    async with writing(service.database, user_id) as unit:
        # What was revoked, cut or deleted meanwhile stays on the list, or is gone, and this work on it is dropped.
        current = await Records(unit.tenant).get(read)
        same = [
            record.id
            for record in current.values()
            if (record.shown, record.withheld_text) == (read[record.id].shown, read[record.id].withheld_text)
        ]
        done = await Work(unit.tenant).finish("index", set(same) - await moved_on(unit, values))
        await Entries(unit.tenant).remove(list(done & values.keys()))
        for analyses, is_withheld in ((shown, False), (withheld, True)):
            await Entries(unit.tenant).add({key: analyses[key] for key in done & analyses.keys()}, withheld=is_withheld)
        await link_memories(unit, [current[key] for key in current if key in done and key in shown], names, shown)
        unit.changed |= done
        if done:
            await schedule_consolidation(unit)


def _names(records: Iterable[Record]) -> dict[str, list[Name]]:
    return {record.id: find_names(readable(record.shown)) for record in records if record.shown}


def _analyse(
    records: list[Record], values: dict[str, LastValue], embedder: Embedder
) -> tuple[dict[str, Analysis], dict[str, Analysis]]:
    words = {key: f"\n{value.words}" for key, value in values.items() if value.words}
    shown = [_with_text(record, record.shown + words.get(record.id, "")) for record in records if record.shown]
    withheld = [_with_text(record, record.withheld_text) for record in records if record.withheld_text]
    analyses = iter(analyse(shown + withheld, embedder) if shown or withheld else ())
    return {memory.id: next(analyses) for memory in shown}, {memory.id: next(analyses) for memory in withheld}


def _with_text(record: Record, text: str) -> Memory:
    return Memory(
        id=record.id,
        seq=record.seq,
        layer=record.layer,
        kind=record.kind,
        text=readable(text),
        captured_at=record.captured_at,
        occurred_at=record.occurred_at,
        role=record.role,
        speaker=record.speaker,
    )
