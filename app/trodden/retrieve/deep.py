"""`effort: deep`: the cross-encoder reads the best hits, for as long as the deadline allows."""

import time
from dataclasses import dataclass
from itertools import groupby

from msgspec.structs import replace

from trodden.domain.memory import Span
from trodden.domain.question import Hit, Ranking, Stage
from trodden.providers.reranker import Reranker
from trodden.retrieve.arrays import Mask
from trodden.retrieve.choice import choose
from trodden.retrieve.index import Index
from trodden.retrieve.query import Query
from trodden.retrieve.scoring import Scored
from trodden.retrieve.sentences import Trait
from trodden.retrieve.slots import BELOW_LIMIT

_READ = 30
_PASSAGE = 600
_LEAD_IN = 200
_FIRST_GUESS_S = 0.01


@dataclass(frozen=True, slots=True)
class Shortlist:
    """All that `rerank` needs, so that it can run without the index."""

    reranker: Reranker
    question: str
    limit: int
    weight: float
    ranking: Ranking
    groups: tuple[tuple[Hit, ...], ...]
    """Hits that one candidate earned, such as a claim and the turn that it outdates, move together."""
    passages: tuple[str, ...]


def shortlist(index: Index, query: Query, scored: Scored, reranker: Reranker) -> Shortlist:
    limit = query.question.limit
    ranking = choose(index, query, scored, max(limit, _READ + 10))
    groups = tuple(tuple(hits) for _, hits in groupby(ranking.hits, lambda hit: hit.score))
    places = {round(float(value), 4): place for place, value in enumerate(scored.scores)}
    passages = tuple(
        _passage(index, scored.candidates.rows[place], scored.evidence.passages.span(place), scored.rules.usable)
        for place in (places[group[0].score] for group in groups[:_READ])
    )
    return Shortlist(reranker, query.text, limit, scored.weights.cross_encoder, ranking, groups, passages)


def _passage(index: Index, row: int, best: Span, usable: Mask) -> str:
    """The best part of the memory, after the end of the turn before it."""
    memory, before = index.at(row), index.columns.before[row]
    start = max(0, min(best.start - _LEAD_IN, len(memory.text) - _PASSAGE))
    text = (f"{memory.speaker}: " if memory.speaker else "") + memory.text[start : start + _PASSAGE]
    if usable[before] and index.columns.last_traits[before] & Trait.ASKS.value and len(text) < _PASSAGE:
        return f"{index.at(before).text[-_LEAD_IN // 2 :]} {text}"
    return text


def rerank(listed: Shortlist, deadline: float | None) -> Ranking:
    """`deadline` is a `time.monotonic()`. Hits that were not read keep their order, below those that were."""
    began = now = time.monotonic()
    logits: list[float] = []
    for passage in listed.passages:
        if deadline is not None and now + (2 * (now - began) / len(logits) if logits else _FIRST_GUESS_S) > deadline:
            break
        logits.append(listed.reranker.score(listed.question, passage))
        now = time.monotonic()
    lowest = min(logits, default=0)
    hits = [
        _lifted(hit, logits[place], listed.weight * (logits[place] - lowest)) if place < len(logits) else hit
        for place, group in enumerate(listed.groups)
        for hit in group
    ]
    hits.sort(key=lambda hit: -hit.score)
    read = tuple((hit.id, hit.score) for hit in hits if "cross_encoder" in hit.signals)
    cut = f"effort: the deadline let the cross-encoder read {len(logits)} of {len(listed.passages)} candidates"
    return Ranking(
        hits=tuple(hits[: listed.limit]),
        stages=(*listed.ranking.stages, Stage("rerank", round((now - began) * 1000, 3), read)),
        left_out={**listed.ranking.left_out, **{hit.id: BELOW_LIMIT for hit in hits[listed.limit :]}},
        degraded=(cut,) if len(logits) < len(listed.passages) else (),
    )


def _lifted(hit: Hit, logit: float, lift: float) -> Hit:
    reason = f"{hit.reason[:-1]}; the cross-encoder reads it as an answer." if logit > 0 else hit.reason
    signals = {**hit.signals, "cross_encoder": round(logit, 3)}
    return replace(hit, score=round(hit.score + lift, 4), reason=reason, signals=signals)
