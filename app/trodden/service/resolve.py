"""Answers a question: ranked memories, and the context to put in a prompt."""

import asyncio
import time
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any, Literal, NamedTuple
from zlib import crc32

from trodden.assemble.context import Context, assemble
from trodden.domain.errors import DeadlineMissed
from trodden.domain.ids import new_id
from trodden.domain.memory import Category, Memory, status_at
from trodden.domain.pointer import Limits, Resolved, Tier
from trodden.domain.question import Hit, Question, Ranking
from trodden.domain.times import utcnow
from trodden.domain.user import Caller, User
from trodden.govern.secrets import redact, redact_json
from trodden.retrieve.walks.chains import with_chain
from trodden.retrieve.walks.credit import Served
from trodden.retrieve.words import terms_of
from trodden.service.core import Service
from trodden.service.indexing import index_small_writes
from trodden.service.pointers.questions import fill_pointers
from trodden.service.pointers.report import Report
from trodden.service.search import Search, search
from trodden.store.recalls import Recall

_LOGGED_QUERY_CHARS = 2_000
_LOGGED_SOURCES = 5
_INLINE_CHARS = 20_000
_EXPLORES_ONE_IN = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """How to answer, as against what is asked."""

    max_tokens: int = 2000
    with_ids: bool = False
    deep: bool = False
    learn: bool = True
    force: bool = False
    max_latency_ms: int | None = None
    max_stale_s: float | None = None
    budget_cents: float = 0
    on_downgrade: Literal["error", "stale", "partial"] = "stale"
    as_sent: Mapping[str, Any]
    """The options that the caller set, for the cache's key and the log."""

    def limits(self) -> Limits:
        """With the deadline counted from now."""
        return Limits(
            deadline=None if self.max_latency_ms is None else time.monotonic() + self.max_latency_ms / 1000,
            max_stale_s=self.max_stale_s,
            budget_cents=self.budget_cents,
            force=self.force,
            on_downgrade=self.on_downgrade,
        )


class Result(NamedTuple):
    memory: Memory
    hit: Hit
    in_context: bool
    resolved: Resolved | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    recall_id: str
    results: list[Result]
    context: Context
    tier: Tier
    degraded: list[str]
    pending: int
    withheld: Mapping[Category, int]
    value: Any = None
    pointers: Report = field(default_factory=Report)


async def resolve(service: Service, caller: Caller, question: Question, options: Options) -> Answer:
    limits = options.limits()
    deadline = limits.deadline
    user, pending = await index_small_writes(service, caller.user) if caller.backlog else (caller.user, 0)
    now = utcnow()
    key = None if options.force else _cache_key(user, question, options, now)
    explore = _exploration(user, question) if options.learn else None
    asked = Search(user=user, question=question, deep=options.deep, deadline=deadline, explore=explore, cache_key=key)
    with service.precedence.question():
        found = await search(service, asked)
    hits = [with_chain(hit, found.memories) for hit in found.ranked.ranking.hits if hit.id in found.memories]
    filled = await fill_pointers(service, user, question, hits, found.memories, limits, options.max_tokens)
    hits, live = filled.hits, filled.report
    withheld = Counter(found.ranked.withheld) + Counter(live.withheld) if live.withheld else found.ranked.withheld

    def make_context() -> Context:
        identity = [filled.memories[key] for key in found.ranked.identity if key in filled.memories]
        return assemble(
            hits,
            filled.memories.get,
            identity=identity,
            withheld={str(category): count for category, count in withheld.items()},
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
        results=[
            Result(_as_it_stands(found.memories[hit.id], now), hit, hit.id in context.ids, live.resolved.get(hit.id))
            for hit in hits
        ],
        context=context,
        tier=max(found.tier, live.tier),
        degraded=[*live.degraded, *degraded],
        pending=pending,
        withheld=withheld,
        pointers=live,
    )
    if options.learn and user.created_at is not None:
        service.footprints.leave(user, partial(footprint, caller, question.text, options, found.ranked.ranking, answer))
    return answer


def _exploration(user: User, question: Question) -> int | None:
    """Seeded by the question and the state of the store, so that the same inputs still give the same answer."""
    choice, draw = divmod(crc32(f"{user.version} {user.learned_version} {question.text}".encode()), _EXPLORES_ONE_IN)
    return None if draw else choice


def _cache_key(user: User, question: Question, options: Options, now: datetime) -> bytes:
    # With no `now` given, "today" and "this morning" move with the clock, so such a ranking lasts for its minute.
    minute = None if "now" in options.as_sent else int(now.timestamp()) // 60
    return user.digest("ranking", user.era, user.version, user.learned_version, question.text, options.as_sent, minute)


def _as_it_stands(memory: Memory, now: datetime) -> Memory:
    status = status_at(memory, now)
    return memory if status == memory.status else replace(memory, status=status)


def footprint(caller: Caller, asked: str, options: Options, ranking: Ranking, answer: Answer) -> Recall:
    served = {*answer.context.ids, *answer.pointers.served, *(result.memory.id for result in answer.results)}
    served.update(source.episode_id for result in answer.results for source in result.memory.sources)
    served.update(str(step["from"]) for result in answer.results for step in result.hit.path)
    query = redact(asked[:_LOGGED_QUERY_CHARS])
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
            "kind": b64encode(ranking.kind).decode(),
        },
        ranking={
            "results": [
                {
                    "id": result.hit.id,
                    "score": result.hit.score,
                    "relevance": result.hit.relevance,
                    "signals": result.hit.signals,
                    "in_context": result.in_context,
                    "turns": [source.episode_id for source in result.memory.sources[:_LOGGED_SOURCES]],
                    "path": Served.of(result.hit).path,
                }
                for result in answer.results
            ],
            "stages": ranking.stages,
            "left_out": ranking.left_out,
            "degraded": answer.degraded,
        },
    )
