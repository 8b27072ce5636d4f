"""Finds a question's ranking in the nearest tier that has it: Redis, the loaded index, or Postgres."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

import msgspec

from trodden.domain.memory import Category, Memory
from trodden.domain.pointer import Tier
from trodden.domain.question import Question, Ranking
from trodden.domain.times import utcnow
from trodden.domain.user import User
from trodden.govern.secrets import redact
from trodden.retrieve.index import Corpus, Index
from trodden.retrieve.network import fitted_weights
from trodden.retrieve.query import Query, read_query
from trodden.retrieve.ranker import draft
from trodden.retrieve.scoring import score
from trodden.retrieve.walks.detours import Terrain
from trodden.retrieve.withheld import count_withheld
from trodden.service.core import Service
from trodden.service.indexes import UserIndex
from trodden.service.unit import reading
from trodden.store.candidates import Candidates
from trodden.store.entries import Batch, Searchable
from trodden.telemetry import STAGE_SECONDS


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    user: User
    question: Question
    deep: bool = False
    deadline: float | None = None
    """On the clock of `time.monotonic`."""
    explore: int | None = None
    cache_key: bytes | None = None
    """None bypasses every cache."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Ranked:
    """What Redis keeps: ids and numbers."""

    ranking: Ranking
    identity: tuple[str, ...]
    withheld: dict[Category, int]
    good_until: datetime | None
    """When some memory next starts or stops being true."""

    @property
    def ids(self) -> list[str]:
        hits = self.ranking.hits
        own = (key for hit in hits for key in (hit.id, hit.replies_to, hit.said_in) if key)
        return [*self.identity, *own, *(str(step["from"]) for hit in hits for step in hit.path)]


@dataclass(frozen=True, slots=True)
class Found:
    ranked: Ranked
    memories: Mapping[str, Memory]
    tier: Tier


_AFTER_THE_REPLY_S = 0.002
_stage_seconds = cache(STAGE_SECONDS.labels)
_RANKED = msgspec.msgpack.Decoder(Ranked)


async def search(service: Service, asked: Search) -> Found:
    user = asked.user
    if asked.cache_key is None:
        return await _search_postgres(service, asked)
    index, just_read = await service.indexes.current(user)
    tier: Tier = "L2" if just_read else "L1"
    # Redis costs a tenth of a fast ranking each way, so a loaded index uses it only for a repeated question.
    likely = index is None or just_read or asked.deep or asked.cache_key in index.asked
    if likely and (ranked := await _cached(service, user, asked.cache_key)) is not None:
        memories = await _fetch(service, user, index, ranked.ids)
        if len(memories) == len(set(ranked.ids)):
            return Found(ranked, memories, tier if index else "L2")
    if index is None:
        found = await _search_postgres(service, asked)
    else:
        index.asked.append(asked.cache_key)
        await service.indexes.teach(index, user)
        found = await asyncio.to_thread(_search_index, service, asked, index, None, tier)
    # A cold ranking is close to the loaded index's, but it must not stand in for it once that is there.
    if likely and not found.ranked.ranking.degraded and (index is not None or not service.indexes.will_load(user)):
        service.background.start(_keep(service, user, asked.cache_key, found.ranked))
    return found


async def _keep(service: Service, user: User, key: bytes, ranked: Ranked) -> None:
    await asyncio.sleep(_AFTER_THE_REPLY_S)
    await service.cache.keep_ranking(user.user_id, user.version, key, msgspec.msgpack.encode(ranked))


async def _cached(service: Service, user: User, key: bytes) -> Ranked | None:
    if (encoded := await service.cache.ranking(user.user_id, key)) is None:
        return None
    try:
        ranked = _RANKED.decode(encoded)
    except msgspec.DecodeError:
        return None  # written by another version of Trodden, during an upgrade
    return ranked if ranked.good_until is None or ranked.good_until > utcnow() else None


async def _fetch(service: Service, user: User, index: UserIndex | None, ids: list[str]) -> dict[str, Memory]:
    if index is not None:
        return await asyncio.to_thread(_look_up, index, ids)
    async with reading(service.database, user.user_id) as tenant:
        return await Searchable(tenant, user).memories(ids)


def _look_up(index: UserIndex, ids: list[str]) -> dict[str, Memory]:
    with index.lock:
        return {memory_id: memory for memory_id in ids if (memory := index.shown.get(memory_id))}


async def _search_postgres(service: Service, asked: Search) -> Found:
    user, dimension = asked.user, service.embedder.dimension
    query = await asyncio.to_thread(_read, service, asked.question)
    async with service.indexes.cold_turn, reading(service.database, user.user_id) as tenant:
        found = await Candidates(tenant, user, asked.question).find(
            query.vector, [*query.terms, *query.bearings], query.spellings
        )
        batch = Batch(found.entries, await Searchable(tenant, user).withheld(), found.links)
    part = UserIndex(
        user.lineage, user.version, Index(dimension, Corpus(found.size, found.frequencies)), Index(dimension)
    )
    await service.indexes.teach(part, user)

    def rank_part() -> Found:
        part.apply(batch)
        return _search_index(service, asked, part, query, "L2")

    return await asyncio.to_thread(rank_part)


def _read(service: Service, question: Question) -> Query:
    if service.settings.embedding_base_url:  # the words are about to leave this machine
        question = replace(question, text=redact(question.text))
    return read_query(question, service.embedder)


def _search_index(service: Service, asked: Search, index: UserIndex, query: Query | None, tier: Tier) -> Found:
    """Models run outside the index's lock, so that one slow question does not hold up the user's others."""
    query = query or _read(service, asked.question)
    shown, now = index.shown, utcnow()
    with index.lock:
        terrain = Terrain(graph=index.graph, trails=index.trails, now=now, explore=asked.explore)
        scored = score(shown, query, fitted_weights(service.settings.ranker_weights))
        drafted = draft(shown, query, scored, terrain, service.reranker if asked.deep else None)
        identity = tuple(memory.id for memory in shown.identity(asked.question))
        withheld = count_withheld(index.withheld, query)
        good_until = shown.next_change(now)
    ranking = drafted.finish(asked.deadline)
    for stage in ranking.stages:
        _stage_seconds(stage.name).observe(stage.ms / 1000)
    ranked = Ranked(ranking=ranking, identity=identity, withheld=withheld, good_until=good_until)
    return Found(ranked, _look_up(index, ranked.ids), tier)
