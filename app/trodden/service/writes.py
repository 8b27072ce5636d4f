"""How far a write has got, and how far all of a user's have."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from trodden.domain.errors import NotFound
from trodden.domain.ids import LATEST
from trodden.domain.memory import Category, Memory
from trodden.domain.user import Caller
from trodden.service.backlog import CHECKED_EVERY, refuse_if_behind
from trodden.service.core import Service
from trodden.service.unit import Unit, reading
from trodden.store.arrivals import Writes
from trodden.store.forgotten import Forgotten
from trodden.store.records import Records, Sources
from trodden.store.users import Users
from trodden.store.views import Views
from trodden.store.work import Work

LONGEST_WAIT_S = 30


@dataclass(frozen=True, slots=True)
class Episode:
    id: str
    ref: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Write:
    id: str
    status: Literal["pending", "done", "failed"]
    error: str | None
    episodes: list[Episode]
    memories: list[Memory]
    withheld: dict[Category, int]
    forgotten: list[str]


@dataclass(frozen=True, slots=True)
class Standing:
    pending: int
    failed: int
    error: str | None
    counts: dict[str, int]
    counts_by_status: dict[str, int]


async def record_write(unit: Unit, memory_ids: Sequence[str]) -> str:
    """A write is named after what it holds, so a repeat has the same id."""
    if unit.last_seq // CHECKED_EVERY > unit.user.last_seq // CHECKED_EVERY:
        await refuse_if_behind(unit.tenant, unit.user)
    write_id = f"wrt_{unit.user.digest('write', memory_ids).hex()}"
    await Writes(unit.tenant).add(write_id, memory_ids)
    unit.news.append(("write.finished", [write_id]))
    return write_id


async def get_write(service: Service, caller: Caller, write_id: str, *, wait: bool = False) -> Write:
    deadline, pause = time.monotonic() + (LONGEST_WAIT_S if wait else 0), 0.01
    write, held = await _read(service, caller, write_id)
    while write.status == "pending" and time.monotonic() + pause < deadline:
        if service.draining.is_set():
            break
        await asyncio.sleep(pause)
        pause = min(pause * 1.4, 0.5)
        # Reading the whole write at each look would slow the worker that it waits for.
        async with reading(service.database, caller.user.user_id) as tenant:
            busy = (await Work(tenant).progress(held)).pending
        if not busy or time.monotonic() + pause >= deadline:
            write, held = await _read(service, caller, write.id)
    return write


async def _read(service: Service, caller: Caller, write_id: str) -> tuple[Write, list[str]]:
    """The write, and every memory that it holds, whether or not the caller may see it."""
    async with reading(service.database, caller.user.user_id) as tenant:
        writes = Writes(tenant)
        if write_id == LATEST:
            write_id = await writes.latest() or LATEST
        ids = await writes.memory_ids(write_id)
        if ids is None:
            raise NotFound("No write has that id. POST /v1/remember gives one.")
        sources = [source for source in await Sources(tenant).in_turns(ids) if not source.cited]
        records = await Records(tenant).get({*ids, *(source.memory_id for source in sources)})
        progress = await Work(tenant).progress(records)
        claims = [record for record in records.values() if not record.is_turn]
        reader = replace(caller.reader, user=await Users(tenant).get() or caller.user) if claims else caller.reader
        memories = await Views(tenant, reader).get(claim.id for claim in claims) if claims else {}
        # A request to forget is itself hidden once it has acted.
        asking = [record.id for record in records.values() if record.is_turn and record.shown != record.text]
        forgotten = await Forgotten(tenant).asked_in(asking) if asking else []
    turns = [records[turn_id] for turn_id in dict.fromkeys(ids) if turn_id in records and records[turn_id].is_turn]
    # A claim and its turn are one thing.
    own = turns or claims
    write = Write(
        id=write_id,
        status="pending" if progress.pending else "failed" if progress.failed else "done",
        error=progress.error,
        episodes=[Episode(turn.id, turn.ref if caller.governs or turn.hidden != "revoked" else None) for turn in turns],
        memories=list(memories.values()),
        withheld=dict(Counter(category for record in own for category in record.withheld)),
        forgotten=forgotten,
    )
    return write, list(records)


async def get_standing(service: Service, caller: Caller) -> Standing:
    async with reading(service.database, caller.user.user_id) as tenant:
        progress = await Work(tenant).progress()
        rows = await Views(tenant, caller.reader).counts()
    by_layer: Counter[str] = Counter()
    by_status: Counter[str] = Counter()
    for layer, status, count in rows:
        by_status[status] += count
        if status == "active":
            by_layer[layer] += count
    return Standing(progress.pending, progress.failed, progress.error, dict(by_layer), dict(by_status))
