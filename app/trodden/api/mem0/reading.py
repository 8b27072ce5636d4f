"""Mem0's `search`, `get_all`, `get` and `history`."""

from typing import Any

from starlette.datastructures import URL

from trodden.api.mem0.filters import parsed, translate
from trodden.api.mem0.labels import KEY, first_id, public_id, show, stamp
from trodden.api.mem0.requests import GetAll, Search, moment_of
from trodden.api.schemas.memory import consent_notice
from trodden.api.schemas.resolve import ResolveRequest
from trodden.domain.errors import Invalid, NotFound
from trodden.domain.filters import And, Not, OneOf, Or
from trodden.domain.limits import MAX_RESULTS
from trodden.domain.memory import Memory
from trodden.domain.times import utcnow
from trodden.domain.user import Caller
from trodden.service import memories, resolve
from trodden.service.core import Service

_CLAIMS = And((OneOf("layer", ("semantic", "procedural", "identity")), Not(OneOf("kind", ("summary",)))))
_NOTES = And((OneOf("layer", ("episodic",)), OneOf(f"metadata.{KEY}.note", (True,))))


async def search(service: Service, caller: Caller, request: Search) -> dict[str, Any]:
    zone, wanted = caller.user.zone, request.limit or request.top_k
    now = moment_of(request.reference_date, zone, "reference_date")
    asked = ResolveRequest(
        query=request.query,
        limit=min(3 * wanted + 10, MAX_RESULTS),  # to spare, since some will repeat others
        max_tokens=0,
        min_relevance=request.threshold,
        layers=["episodic", "semantic", "procedural", "identity"],
        filter=translate(request.selection, zone) or None,
        now=now and stamp(now),
        history=len(request.statuses) > 1,
        effort="deep" if request.rerank else "fast",
    )
    answer = await resolve.resolve(service, caller, asked.question(zone, utcnow()), asked.options())
    results, score = [], 1.0
    for result in _worth_showing(answer.results, request)[:wanted]:
        # Callers sort by the score, and relevance alone does not always fall with the rank.
        score = min(score, result.hit.relevance)
        results.append(_only({**show(result.memory, caller), "score": score}, request.fields))
    return {"results": results, "message": consent_notice(answer.withheld)}


def _worth_showing(results: list[resolve.Result], request: Search) -> list[resolve.Result]:
    """The claims, and those of the user's turns that none of them repeats. Those hold what extraction missed."""
    quoted = {source.episode_id for result in results if result.memory.role is None for source in result.memory.sources}

    def worth(memory: Memory, outdated: bool) -> bool:
        if memory.layer != "episodic":
            return memory.status in request.statuses
        current = memory.status in (*request.statuses, "compressed") and not (outdated and request.latest_only)
        return current and memory.role not in ("assistant", "system") and memory.id not in quoted

    return [result for result in results if worth(result.memory, result.hit.outdated)]


async def get_all(service: Service, caller: Caller, request: GetAll, url: URL) -> dict[str, Any]:
    claims = And((_CLAIMS, OneOf("status", request.statuses)))
    notes = And((_NOTES, OneOf("status", (*request.statuses, "compressed"))))
    narrowed = And((Or((claims, notes)), parsed(request.selection, caller.user.zone)))
    start = (request.page - 1) * request.page_size
    count, page = await memories.slice_memories(service, caller, narrowed, start, request.page_size)
    return {
        "count": count,
        "next": str(url.include_query_params(page=request.page + 1)) if start + request.page_size < count else None,
        "previous": str(url.include_query_params(page=request.page - 1)) if request.page > 1 else None,
        "results": [_only(show(memory, caller), request.fields) for memory in page],
    }


def _only(shown: dict[str, Any], fields: list[str] | None) -> dict[str, Any]:
    if unknown := [name for name in fields or () if name not in shown]:
        raise Invalid(f"fields: Trodden does not give `{unknown[0][:80]}`. Choose from {', '.join(shown)}.")
    return {name: shown[name] for name in fields or shown}


async def current(service: Service, caller: Caller, memory_id: str) -> Memory:
    """The memory as its last update left it."""
    memory = await memories.get_memory(service, caller, memory_id)
    while memory.status == "corrected" and memory.superseded_by:
        memory = await memories.get_memory(service, caller, memory.superseded_by)
    if memory.status in ("corrected", "revoked"):
        raise NotFound("That memory has been withdrawn. get_all lists the others.")
    return memory


async def history(service: Service, caller: Caller, memory_id: str) -> list[dict[str, Any]]:
    memory = await current(service, caller, memory_id)
    entries: list[dict[str, Any]] = []
    versions = await memories.get_ancestry(service, caller, [memory.id])
    for version in (each for each in versions if each.status != "revoked"):
        shown, when = show(version, caller), stamp(version.captured_at)
        entries.append(
            {
                "id": public_id(version.id, caller),
                "memory_id": public_id(first_id(memory), caller),
                "event": "UPDATE" if entries else "ADD",
                "old_memory": entries[-1]["new_memory"] if entries else None,
                "new_memory": version.text,
                "input": [{"role": "user", "content": source.quote} for source in version.sources],
                "user_id": shown["user_id"],
                "metadata": shown["metadata"],
                "created_at": when,
                "updated_at": when,
            }
        )
    return entries
