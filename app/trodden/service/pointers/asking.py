"""Resolves one pointer, named by its id or key."""

import time
from dataclasses import replace
from functools import partial

from trodden.assemble.context import assemble
from trodden.domain.errors import DeadlineMissed, NotFound, Unapproved
from trodden.domain.ids import LATEST, new_id
from trodden.domain.memory import Memory
from trodden.domain.pointer import Pointer
from trodden.domain.question import Hit, Ranking
from trodden.domain.user import Caller, Reader, User
from trodden.service.core import Service
from trodden.service.indexing import index_small_writes
from trodden.service.pointers.questions import as_line
from trodden.service.pointers.report import Report, is_usable, resolve_graphs
from trodden.service.resolve import Answer, Options, Result, footprint
from trodden.store.pointers import Pointers
from trodden.store.tenant import Tenant
from trodden.store.views import Views

NO_POINTER = "No pointer that may be used has that id or key. GET /v1/pointers lists them."
_REASON = "It was asked for by name."


async def resolve_pointer(service: Service, caller: Caller, ref: str, options: Options) -> Answer:
    limits, user, pending = options.limits(), caller.user, 0
    root, memory, pointers = await _find(service, user, ref)
    if root.personal and caller.backlog:
        user, pending = await index_small_writes(service, user)
    report = await resolve_graphs(service, user, [root], pointers, limits, may_write=True)
    if (resolved := report.resolved.get(root.id)) is None:
        raise NotFound(NO_POINTER)
    await _require_approval(service, user, root, report, strict=options.on_downgrade == "error")
    if options.on_downgrade == "error":
        report.insist()
    hit = Hit(id=root.id, score=1, relevance=1, reason=_REASON)
    line = await as_line(memory, resolved, "", options.max_tokens)
    withheld = {str(category): count for category, count in report.withheld.items()}
    context = assemble(
        [hit],
        {root.id: line}.get,
        identity=(),
        withheld=withheld,
        zone=user.zone,
        max_tokens=options.max_tokens,
        with_ids=options.with_ids,
    )
    answer = Answer(
        recall_id=new_id("rec"),
        results=[Result(replace(memory, effect=report.effects[root.id]), hit, root.id in context.ids, resolved)],
        context=context,
        tier=resolved.tier or "L2",
        degraded=report.degraded or _lateness(options, limits.deadline),
        pending=pending,
        withheld=report.withheld,
        value=resolved.value,
        pointers=report,
    )
    if options.learn:
        service.footprints.leave(user, partial(footprint, caller, "", options, Ranking(hits=(hit,)), answer))
    return answer


async def _find(service: Service, user: User, ref: str) -> tuple[Pointer, Memory, dict[str, Pointer]]:
    async with service.database.statements() as connection:
        tenant = Tenant(connection, user.user_id)
        if ref == LATEST:
            ref = await Pointers(tenant).latest() or ref
        pointers = await Pointers(tenant).graphs([ref])
        root = next((pointer for pointer in pointers.values() if ref in (pointer.id, pointer.key)), None)
        if root and is_usable(root, pointers) and (memory := await Views(tenant, Reader(user)).one(root.id)):
            return root, memory, pointers
    raise NotFound(NO_POINTER)


async def _require_approval(service: Service, user: User, root: Pointer, report: Report, *, strict: bool) -> None:
    """Without one, a write gives the result of its last run if there is one, and says so in `degraded`."""
    waiting = {key: unmet for key, unmet in report.unmet.items() if unmet.cause == "approval"}
    if waiting and (strict or report.resolved[root.id].tier is None):
        async with service.database.statements() as connection:
            for pointer_id in waiting:
                await Pointers(Tenant(connection, user.user_id)).set(pointer_id, requested=True)
        pointer_id, unmet = next(iter(waiting.items()))
        raise Unapproved(f"Pointer {pointer_id}: {unmet.detail}")


def _lateness(options: Options, deadline: float | None) -> list[str]:
    if deadline is None or time.monotonic() <= deadline:
        return []
    if options.on_downgrade == "error":
        raise DeadlineMissed("The value came after max_latency_ms. Allow longer, or set on_downgrade to `stale`.")
    return ["max_latency_ms: the answer came after the deadline"]
