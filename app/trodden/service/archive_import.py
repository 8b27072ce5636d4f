"""Importing Trodden's own export.

It is one transaction. Rows lean on each other, so leaving out a bad one could show what it was hiding.
"""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import IO

from trodden.domain.errors import Conflict, Invalid
from trodden.domain.record import Record
from trodden.domain.times import check_zone
from trodden.domain.user import CATEGORIES, Caller, User
from trodden.service.core import Service
from trodden.service.pointers.transfer import import_recipes
from trodden.service.reconciling import load_claims, rekey
from trodden.service.storing import SMALL_WRITE, queue_indexing
from trodden.service.unit import Unit, once
from trodden.service.visibility import settle
from trodden.store.archive import BATCH, Archive, RefusedRow, Row
from trodden.store.archive_lines import Header, Reader
from trodden.store.entries import Changes
from trodden.store.mentions import Mentions
from trodden.store.records import Records
from trodden.store.tables.memories import memories
from trodden.store.tables.pointers import recipes
from trodden.store.users import Users


@dataclass(frozen=True, slots=True)
class Added:
    added: int
    skipped: int


async def import_export(service: Service, caller: Caller, file: IO[bytes]) -> Added:
    reader = await asyncio.to_thread(Reader, file)
    return await once(service.database, caller, Added, partial(_import, service, reader))


async def _import(service: Service, reader: Reader, unit: Unit) -> Added:
    archive, before = Archive(unit.tenant), unit.user
    await _adopt(unit, reader.header)
    added = skipped = 0
    batches = reader.batches()
    while batch := await asyncio.to_thread(next, batches, None):
        table, rows = batch
        if table is recipes:
            await import_recipes(service, unit, rows, before.last_seq)
            continue
        if table is memories:
            new = await _new_memories(unit, rows, before)
            added, skipped = added + len(new), skipped + len(rows) - len(new)
            rows = new
        try:
            await archive.add(table, rows, before.last_seq)
        except RefusedRow:
            raise Invalid(
                f"One of the {len(rows)} `{table.name}` rows before line {reader.line} holds a value that cannot be "
                "stored. Send the file as GET /v1/export gave it. Nothing was imported."
            ) from None
    for after in range(before.last_seq, before.last_seq + added, BATCH):
        arrived = await Records(unit.tenant).between(after, after + BATCH)
        await _take_in(unit, arrived, reader.header, bulk=added > SMALL_WRITE)
    for category in (one for one in CATEGORIES if unit.user.mode(one) != before.mode(one)):
        await settle(unit, await Records(unit.tenant).sensitive(category, up_to=before.last_seq))
    if added:
        await Users(unit.tenant).count_lesson()  # path values may have come with them
        unit.wake.update(("extract", "forget"))
    return Added(added, skipped)


async def _adopt(unit: Unit, header: Header) -> None:
    """What the user has set here wins."""
    consents = {str(category): mode for category, mode in header.consents.items()} | dict(unit.user.consents)
    user = replace(unit.user, name=unit.user.name or header.name, consents=consents)
    if not await Records(unit.tenant).exist() and user.hash_key != header.hash_key:
        timezone = check_zone(header.timezone) if user.timezone == "UTC" else user.timezone
        user = replace(user, timezone=timezone, secret=header.hash_key + secrets.token_bytes(16))
    if user != unit.user:
        unit.user = user = replace(user, version=user.version + 1)
        values = {name: getattr(user, name) for name in ("name", "timezone", "consents", "secret", "version")}
        await Users(unit.tenant).set(**values)


async def _new_memories(unit: Unit, rows: Sequence[Row], before: User) -> list[Row]:
    """What is here already stays as it is, and what was deleted here does not come back."""
    held = await Archive(unit.tenant).ever_held([row["id"] for row in rows])
    new = list({row["id"]: row for row in rows if row["id"] not in held}.values())
    if denied := before.categories("deny").intersection(category for row in new for category in row["sensitivity"]):
        raise Conflict(f"The export holds {min(denied)} memories, and consent for those is `deny`. Change it first.")
    return [{**row, "seq": unit.next_seq()} for row in new]


async def _take_in(unit: Unit, records: Sequence[Record], header: Header, *, bulk: bool) -> None:
    """Make them searchable, under the consents that hold here."""
    await queue_indexing(unit, records, bulk=bulk or None)
    await settle(unit, (one.id for one in records if one.sensitivity or one.hidden or one.veiled or one.revoked_at))
    if unit.user.hash_key != header.hash_key:
        await Mentions(unit.tenant).rehash(unit.user, [record.id for record in records])
        await rekey(unit, await load_claims(unit, (record.id for record in records)))
    # Logged now, and not when the unit ends, so that memory does not grow with the file.
    await Changes(unit.tenant).log({*unit.changed, *(record.id for record in records)}, unit.user.version + 1)
    unit.changed.clear()
