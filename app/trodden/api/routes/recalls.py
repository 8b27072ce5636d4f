from datetime import datetime
from typing import Annotated, Any

from fastapi import Query
from pydantic import Field

from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.problems import documented
from trodden.api.schemas.base import PathId, Reply
from trodden.api.schemas.resolve import ResolveRequest
from trodden.domain.errors import NotFound
from trodden.service import recalls

router = keyed_router("Resolve")


class Candidate(Reply):
    id: str
    score: float


class Served(Candidate):
    relevance: float
    reason: str | None
    signals: dict[str, float]
    in_context: bool


class Stage(Reply):
    name: str
    ms: float
    candidates: list[Candidate]


class Recall(Reply):
    id: str
    created_at: datetime
    key_id: str
    tier: str
    query: str | None = Field(description="Null once a memory that it served is deleted, or hidden from this key.")
    options: dict[str, Any] | None
    results: list[Served]
    stages: list[Stage]
    left_out: dict[str, str] = Field(description="Why each strong candidate was not returned.")
    degraded: list[str]
    why_not: str | None = Field(None, description="Why the memory named by `?memory=` was not returned.")


@router.get("/recalls/{id}", responses=documented(NotFound), openapi_extra=needs("read"))
async def get_recall(
    id: PathId, call: Keyed, memory: Annotated[str | None, Query(description="The id of a memory to explain.")] = None
) -> Recall:
    """Each stage's candidates, scores and time, and why a named memory was not returned."""
    recall = await recalls.get_recall(call.service, call.caller, id)
    reply = Recall.model_validate(recall)
    if memory:
        asked = ResolveRequest.model_construct(query="", **(recall.options or {}))
        question = asked.question(call.caller.user.zone, recall.created_at)
        reply.why_not = await recalls.explain_absence(call.service, call.caller, recall, question, memory)
    return reply
