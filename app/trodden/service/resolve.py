"""Answers a question: ranked memories, and the context to put in a prompt."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from trodden.assemble.context import Context, assemble
from trodden.domain.errors import DeadlineMissed
from trodden.domain.ids import new_id
from trodden.domain.memory import Category, Memory, status_at
from trodden.domain.question import Hit, Question
from trodden.domain.times import utcnow
from trodden.domain.user import Caller, User
from trodden.govern.secrets import redact, redact_json
from trodden.retrieve.words import terms_of
from trodden.service.core import Service
from trodden.service.indexing import index_small_writes
from trodden.service.search import Found, Search, Tier, search
from trodden.store.recalls import Recall

_LOGGED_QUERY_CHARS = 2_000
_INLINE_CHARS = 20_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """How to answer, as against what is asked."""

    max_tokens: int = 2000
    with_ids: bool = False
    deep: bool = False
    learn: bool = True
    force: bool = False
    max_latency_ms: int | None = None
    on_downgrade: Literal["error", "stale", "partial"] = "stale"
    as_sent: Mapping[str, Any]
    """The options that the caller set, for the cache's key and the log."""


@dataclass(frozen=True, slots=True)
class Result:
    memory: Memory
    hit: Hit
    in_context: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    recall_id: str
    results: list[Result]
    context: Context
    tier: Tier
    degraded: list[str]
    pending: int
    withheld: Mapping[Category, int]


async def resolve(service: Service, caller: Caller, question: Question, options: Options) -> Answer:
    deadline = None if options.max_latency_ms is None else time.monotonic() + options.max_latency_ms / 1000
    user, pending = await index_small_writes(service, caller.user) if caller.backlog else (caller.user, 0)
    now = utcnow()
    key = None if options.force else _cache_key(user, question, options, now)
    found = await search(
        service, Search(user=user, question=question, deep=options.deep, deadline=deadline, cache_key=key)
    )
    hits = [hit for hit in found.ranked.ranking.hits if hit.id in found.memories]

    def make_context() -> Context:
        identity = [found.memories[key] for key in found.ranked.identity if key in found.memories]
        return assemble(
            hits,
            found.memories.get,
            identity=identity,
            withheld={str(category): count for category, count in found.ranked.withheld.items()},
            zone=question.zone,
            max_tokens=options.max_tokens,
            with_ids=options.with_ids,
        )

    # Passing to a thread costs more than assembling a few short lines does.
    small = sum(len(memory.text) for memory in found.memories.values()) <= _INLINE_CHARS
    context = make_context() if small else await asyncio.to_thread(make_context)
    degraded = list(found.ranked.ranking.degraded)
    if deadline is not None and time.monotonic() > deadline:
        degraded.append("max_latency_ms: the answer came after the deadline")
    if degraded and options.on_downgrade == "error":
        raise DeadlineMissed(
            "The answer could not be completed within max_latency_ms. Allow longer, or set on_downgrade to `partial`."
        )
    answer = Answer(
        recall_id=new_id("rec"),
        results=[Result(_as_it_stands(found.memories[hit.id], now), hit, hit.id in context.ids) for hit in hits],
        context=context,
        tier=found.tier,
        degraded=degraded,
        pending=pending,
        withheld=found.ranked.withheld,
    )
    if options.learn and user.created_at is not None:
        service.footprints.leave(user, _footprint(caller, question, options, found, answer))
    return answer


def _cache_key(user: User, question: Question, options: Options, now: datetime) -> bytes:
    # With no `now` given, "today" and "this morning" move with the clock, so such a ranking lasts for its minute.
    minute = None if "now" in options.as_sent else int(now.timestamp()) // 60
    return user.digest("ranking", user.version, question.text, options.as_sent, minute)


def _as_it_stands(memory: Memory, now: datetime) -> Memory:
    status = status_at(memory, now)
    return memory if status == memory.status else replace(memory, status=status)


def _footprint(caller: Caller, question: Question, options: Options, found: Found, answer: Answer) -> Recall:
    ranking = found.ranked.ranking
    served = {*answer.context.ids, *(result.memory.id for result in answer.results)}
    served.update(source.episode_id for result in answer.results for source in result.memory.sources)
    query = redact(question.text[:_LOGGED_QUERY_CHARS])
    return Recall(
        id=answer.recall_id,
        created_at=utcnow(),
        key_id=caller.key.id,
        tier=answer.tier,
        served=sorted(served),
        query=query,
        terms=sorted(set(terms_of(f"{query} {options.as_sent.get('filter') or ''}"[: 2 * _LOGGED_QUERY_CHARS]))),
        worded={
            "options": redact_json(dict(options.as_sent)),
            "reasons": [result.hit.reason for result in answer.results],
        },
        ranking={
            "results": [
                {
                    "id": result.hit.id,
                    "score": result.hit.score,
                    "relevance": result.hit.relevance,
                    "signals": result.hit.signals,
                    "in_context": result.in_context,
                }
                for result in answer.results
            ],
            "stages": ranking.stages,
            "left_out": ranking.left_out,
            "degraded": answer.degraded,
        },
    )
