"""Adds memories, each with its work, in the caller's transaction."""

from collections.abc import Sequence

from trodden.domain.record import Record
from trodden.govern.visibility import veil_claim, veil_turn
from trodden.service.unit import Unit
from trodden.store.records import Records
from trodden.store.work import Work

SMALL_WRITE = 64
"""A write of at most this many memories, and `SMALL_WRITE_CHARS`, is seen by the very next resolve."""
SMALL_WRITE_CHARS = 40_000


def is_bulk(records: Sequence[Record]) -> bool:
    return len(records) > SMALL_WRITE or sum(len(record.text) for record in records) > SMALL_WRITE_CHARS


async def add_memories(unit: Unit, records: Sequence[Record], *, bulk: bool | None = None) -> list[Record]:
    """Store them with what awaits consent already hidden. If a sensitive claim then gets sources, `settle` it."""
    veiled = [
        veil_turn(record, (), unit.user, revoked=False)
        if record.is_turn
        else veil_claim(record, unit.user, revoked=False)
        for record in records
    ]
    await Records(unit.tenant).add(veiled)
    await queue_indexing(unit, veiled, bulk=bulk)
    unit.changed.update(record.id for record in veiled)
    unit.news.append(("memory.proposed", [record.id for record in veiled if record.status == "proposed"]))
    return veiled


async def queue_extraction(unit: Unit, turns: Sequence[Record]) -> None:
    if turns:
        await Work(unit.tenant).add("extract", turns, bulk=is_bulk(turns))
        unit.wake.add("extract")


async def queue_indexing(unit: Unit, records: Sequence[Record], *, bulk: bool | None = None) -> None:
    if worded := [record for record in records if record.shown or record.withheld_text]:
        await Work(unit.tenant).add("index", worded, bulk=is_bulk(worded) if bulk is None else bulk)
        unit.wake.add("index")
