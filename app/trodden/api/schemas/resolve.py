from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import msgspec
from pydantic import Field, model_validator

from trodden.api.schemas.base import Body, Label, NotBlank, RawFilter, Reply, When, example, time_in
from trodden.api.schemas.memory import Memory, consent_notice
from trodden.api.schemas.pointers import Resolved, Staleness, Step
from trodden.domain.filters import parse_filter
from trodden.domain.limits import MAX_IDS, MAX_QUERY, MAX_RESULTS
from trodden.domain.memory import Category, Layer
from trodden.domain.pointer import Tier
from trodden.domain.question import Question
from trodden.service import resolve

_MEMORY_FIELDS = tuple(Memory.model_fields)
_memory_values = attrgetter(*_MEMORY_FIELDS)


class ResolveRequest(Body):
    """Exactly one of `query` and `pointer`."""

    model_config = example({"query": "When is a good time to call?"})

    query: Annotated[str, Field(max_length=MAX_QUERY), NotBlank] | None = None
    pointer: Label | None = Field(
        None, description="A pointer's id or key. What narrows a search does not apply to it."
    )
    limit: int = Field(10, ge=1, le=MAX_RESULTS)
    max_tokens: int = Field(2000, ge=0, le=1_000_000, description="The size of `context`. It never shortens `results`.")
    with_ids: bool = Field(False, description="Put each memory's id in its line of `context`, for a model with tools.")
    min_relevance: float | None = Field(None, ge=0, le=1, description="Results under it are left out. Low by default.")
    layers: list[Layer] | None = Field(None, min_length=1, max_length=16)
    scope: Label | None = Field(None, description="Also admits memories with no scope.")
    filter: RawFilter | None = None
    now: When | None = Field(None, description='What "last week" in the query is relative to.')
    as_of: When | None = Field(None, description="What was true then.")
    known_at: When | None = Field(None, description="What Trodden believed then.")
    history: bool = Field(False, description="Also superseded and expired claims.")
    effort: Literal["fast", "deep"] = Field("fast", description="`deep` adds the cross-encoder.")
    without: list[Label] = Field([], max_length=MAX_IDS, description="Memory ids to leave out.")
    learn: bool = Field(True, description="False leaves no footprint.")
    max_latency_ms: int | None = Field(None, ge=0, le=3_600_000, description="A deadline for the whole call.")
    max_stale_s: Staleness | None = Field(None, description="Accept a pointer's value this old; -1 for any.")
    budget_cents: float = Field(0, ge=0, allow_inf_nan=False, description="The most that pointers may spend in all.")
    force: bool = Field(False, description="Bypass every cache.")
    on_downgrade: Literal["error", "stale", "partial"] = "stale"

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        self.exactly_one("query", "pointer")
        return self

    def question(self, zone: ZoneInfo, present: datetime) -> Question:
        known_at = time_in(zone, self.known_at, "known_at")
        return Question(
            text=self.query or "",
            zone=zone,
            now=time_in(zone, self.now, "now") or present,
            as_of=time_in(zone, self.as_of, "as_of") or known_at or present,
            known_at=known_at,
            limit=self.limit,
            min_relevance=self.min_relevance,
            layers=None if self.layers is None else tuple(self.layers),
            scope=self.scope,
            filter=parse_filter(self.filter, zone) if self.filter else None,
            history=self.history,
            without=tuple(self.without),
        )

    def options(self) -> resolve.Options:
        return resolve.Options(
            max_tokens=self.max_tokens,
            with_ids=self.with_ids,
            deep=self.effort == "deep",
            learn=self.learn,
            force=self.force,
            max_latency_ms=self.max_latency_ms,
            max_stale_s=self.max_stale_s,
            budget_cents=self.budget_cents,
            on_downgrade=self.on_downgrade,
            as_sent=self.model_dump(exclude={"query", "pointer"}, exclude_defaults=True),
        )


class Result(Memory):
    score: float
    relevance: float = Field(description="From 0 to 1. It means the same in a store of any size.")
    reason: str
    signals: dict[str, float] = Field(description="The numbers behind the score.")
    path: list[dict[str, str | float]] = Field(description="The links walked to reach it.")
    in_context: bool
    outdated: bool = Field(description="A turn whose claim is no longer current.")
    resolved: Resolved | None = Field(description="What this call made of a pointer.")


class Answer(Reply):
    recall_id: str
    results: list[Result]
    context: str = Field(description="Text ready for a prompt.")
    tokens: int
    value: Any = Field(None, description="Null for a query.")
    tier: Tier = Field(description="The deepest tier that supplied content.")
    age_s: float = Field(description="Of the oldest part of any pointer's value.")
    cost_cents: float = 0
    provenance: list[Step] = Field(description="Each pointer that had a part, after its inputs.")
    degraded: list[str] = Field(description="What could not be met.")
    pending: int = Field(description="Turns that are not searchable yet.")
    withheld: dict[Category, int] = Field(description="Relevant memories that await consent, by category.")
    notice: str | None = Field(description="How to allow what is withheld.")


def encode(answer: resolve.Answer) -> bytes:
    """An `Answer` as JSON. Building the models first would take five times as long."""
    return msgspec.json.encode(
        {
            "recall_id": answer.recall_id,
            "results": [_result(result) for result in answer.results],
            "context": answer.context.text,
            "tokens": answer.context.tokens,
            "value": answer.value,
            "tier": answer.tier,
            "age_s": float(answer.pointers.age_s),
            "cost_cents": float(answer.pointers.cost_cents),
            "provenance": [Step.model_validate(step).model_dump() for step in answer.pointers.provenance],
            "degraded": answer.degraded,
            "pending": answer.pending,
            "withheld": answer.withheld,
            "notice": consent_notice(answer.withheld),
        }
    )


def _result(result: resolve.Result) -> dict[str, Any]:
    hit = result.hit
    return dict(
        zip(_MEMORY_FIELDS, _memory_values(result.memory), strict=True),
        score=hit.score,
        relevance=hit.relevance,
        reason=hit.reason,
        signals=hit.signals,
        path=hit.path,
        in_context=result.in_context,
        outdated=hit.outdated,
        resolved=result.resolved and Resolved.model_validate(result.resolved).model_dump(),
    )
