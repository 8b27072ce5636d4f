"""Importing a ChatGPT, Claude or Mem0 export. Each batch is a transaction, so what is stored survives a break."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

import msgspec

from trodden.capture.imports.reader import ExportReader
from trodden.capture.turns import capture
from trodden.domain.errors import Invalid
from trodden.domain.imports import Chat, ImportProblem, ImportReport, Note
from trodden.domain.user import Caller
from trodden.domain.write import Captured, Envelope, Fact
from trodden.service.archive_import import Added
from trodden.service.core import Service
from trodden.service.facts import add_fact, capture_fact
from trodden.service.storing import SMALL_WRITE
from trodden.service.turns import store_messages
from trodden.service.unit import Unit, once, reading, writing
from trodden.store.imports import Imported
from trodden.store.users import Users

MOST_PROBLEMS = 100
_GUESSED = (
    "The file is not UTF-8, so it was read as Windows-1252. If its letters look wrong, import it again with `encoding`."
)


async def import_history(service: Service, caller: Caller, reader: ExportReader) -> AsyncIterator[ImportReport]:
    """The report so far, after each batch."""
    await once(service.database, caller, Added, _nothing)
    # Old chats hold much that was pasted in, so nothing in them becomes guidance unless it is confirmed.
    caller = replace(caller, key=replace(caller.key, scopes=("read", "write")))
    report, batches = ImportReport(), reader.batches()
    while (batch := await asyncio.to_thread(next, batches, None)) is not None:
        problems = [entry for entry in batch if isinstance(entry, ImportProblem)]
        entries = [entry for entry in batch if not isinstance(entry, ImportProblem)]
        # Shielded: a caller who hangs up must not break a transaction off half-way.
        done = await asyncio.shield(_store(service, caller, entries, report.added)) if entries else Added(0, 0)
        report = ImportReport(
            format=reader.format,
            progress=reader.progress,
            added=report.added + done.added,
            skipped=report.skipped + done.skipped,
            rejected=report.rejected + len(problems),
            problems=(*report.problems, *problems)[:MOST_PROBLEMS],
            warnings=(_GUESSED,) if reader.guessed_encoding else (),
        )
        if report.format:
            yield report
    if report.format is None:
        first = "".join(f" At {problem.position}: {problem.detail}" for problem in report.problems[:1])
        raise Invalid(
            f"The body holds no conversation or memory.{first} "
            "Send an export of Trodden, ChatGPT, Claude or Mem0 as the whole body, not in a form."
        )


async def _nothing(_: Unit) -> Added:
    """An import is safe to repeat by itself. Its `Idempotency-Key` is kept only to refuse another file under it."""
    return Added(0, 0)


async def _store(service: Service, caller: Caller, entries: Sequence[Chat | Note], added_before: int) -> Added:
    hashes = await asyncio.to_thread(lambda: [_hash(entry) for entry in entries])
    async with reading(service.database, caller.user.user_id) as tenant:
        user = await Users(tenant).get() or caller.user
        known = await Imported(tenant).among(user.digest("import", one) for one in hashes)
    new = {one: entry for one, entry in zip(hashes, entries, strict=True) if user.digest("import", one) not in known}
    total = sum(len(entry.messages) if isinstance(entry, Chat) else 1 for entry in entries)
    if not new:
        return Added(0, total)
    captured = await asyncio.to_thread(lambda: [_capture(service, entry) for entry in new.values()])
    async with writing(service.database, caller.user.user_id, caller) as unit:
        imported, digests = Imported(unit.tenant), [unit.user.digest("import", one) for one in new]
        unclaimed = await imported.claim(digests)
        for digest, entry, content in zip(digests, new.values(), captured, strict=True):
            if digest in unclaimed:
                await _store_entry(unit, entry, content)
        added = await imported.count_after(unit.user.last_seq)
        if added_before + added > SMALL_WRITE:
            await imported.mark_bulk_after(unit.user.last_seq)
        unit.news = [(kind, ids) for kind, ids in unit.news if kind != "write.finished"]  # no caller knows their ids
    # A long attachment is one message and several memories.
    extra = sum(len(one.pieces) - 1 for content in captured if isinstance(content, list) for one in content)
    return Added(added, max(0, total + extra - added))


def _hash(entry: Chat | Note) -> str:
    return hashlib.sha256(msgspec.json.encode(entry if isinstance(entry, Chat) else (entry.id, entry.text))).hexdigest()


def _capture(service: Service, entry: Chat | Note) -> list[Captured] | Fact:
    if isinstance(entry, Note):
        return capture_fact(Fact(text=entry.text))
    return capture(service.precedence.between_questions(entry.messages), "user")


async def _store_entry(unit: Unit, entry: Chat | Note, content: list[Captured] | Fact) -> None:
    match entry, content:
        case Chat() as chat, list() as messages:
            envelope = Envelope(conversation=chat.conversation, metadata={"import": chat.format})
            await store_messages(unit, messages, envelope)
        case Note() as note, Fact() as fact:
            envelope = Envelope(occurred_at=note.occurred_at, expires_at=note.expires_at, metadata=note.metadata)
            await add_fact(unit, fact, envelope)
