"""Gives the pointers that a question found their values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from msgspec import structs

from trodden.domain.memory import Memory
from trodden.domain.pointer import Limits, Pointer, Resolved
from trodden.domain.question import Hit, Question
from trodden.domain.times import utcnow
from trodden.domain.user import User
from trodden.pointers.wording import line_for
from trodden.service.core import Service
from trodden.service.pointers.report import Report, is_usable, resolve_graphs
from trodden.service.pointers.shelf import sized
from trodden.store.pointers import Pointers
from trodden.store.tenant import Tenant

MOST_A_QUESTION = 16
_LEFT_ALONE = Resolved(error="This question did not run it. Resolve it by its id.")


@dataclass(frozen=True, slots=True)
class Filled:
    hits: list[Hit]
    memories: Mapping[str, Memory]
    """As `context` shows them: a pointer's text has its value."""
    report: Report


async def fill_pointers(
    service: Service,
    user: User,
    question: Question,
    hits: Sequence[Hit],
    memories: Mapping[str, Memory],
    limits: Limits,
    max_tokens: int,
) -> Filled:
    found = [hit.id for hit in hits if memories[hit.id].layer == "pointer"]
    if not found:
        return Filled(list(hits), memories, Report())
    async with service.database.statements() as connection:
        pointers = await Pointers(Tenant(connection, user.user_id)).graphs(found)
    usable = [pointers[key] for key in found if key in pointers and is_usable(pointers[key], pointers)]
    roots = [pointer for pointer in usable if _suits(pointer, pointers, question)][:MOST_A_QUESTION]
    report = await resolve_graphs(service, user, roots, pointers, limits, beside=list(memories.values()))
    if limits.on_downgrade == "error":
        report.insist()
    # A question never runs a write, so that is no limit that went unmet.
    unmet = {key: why for key, why in report.unmet.items() if why.cause != "approval"}
    withdrawn = report.withdrawn
    resolved = {key: report.resolved.get(key, _LEFT_ALONE) for key in found if key not in withdrawn}
    # Values share the room with each other, and leave half of it to any other results.
    room = max_tokens // len(found) // (2 if len(hits) > len(found) else 1)
    lines = {key: await as_line(memories[key], each, question.text, room) for key, each in resolved.items()}
    kept = [structs.replace(hit, best=None) if hit.id in lines else hit for hit in hits if hit.id not in withdrawn]
    standing = {key: memory for key, memory in memories.items() if key not in withdrawn}
    return Filled(kept, standing | lines, replace(report, resolved=resolved, unmet=unmet))


async def as_line(memory: Memory, resolved: Resolved, query: str, tokens: int) -> Memory:
    text = await sized(resolved.size_bytes, lambda: line_for(memory.text, resolved, query, tokens))
    return replace(memory, text=text, occurred_at=utcnow() - timedelta(seconds=resolved.age_s or 0), valid_from=None)


def _suits(root: Pointer, pointers: Mapping[str, Pointer], question: Question) -> bool:
    """A pointer must be no way round what the question left out."""
    if not set(question.without).isdisjoint(root.graph):
        return False
    recalls = [pointer for step in root.graph if (pointer := pointers[step]).personal and not pointer.input_ids]
    narrowed = question.without or question.filter or question.known_at
    return not recalls or not (narrowed or any(question.scope not in (None, each.scope) for each in recalls))
