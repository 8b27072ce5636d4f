"""Ranks one user's memories for a question."""

import time

from trodden.domain.question import Hit, Ranking, Stage
from trodden.retrieve.arrays import Floats
from trodden.retrieve.index import Index
from trodden.retrieve.network import Weights, fitted_weights
from trodden.retrieve.query import Query
from trodden.retrieve.reasons import explain
from trodden.retrieve.scoring import Scored, score
from trodden.retrieve.slots import Slots


def rank(index: Index, query: Query, weights: Weights | None = None) -> Ranking:
    weights = weights or fitted_weights()
    scored = score(index, query, weights)
    return choose(index, query, scored, scored.scores, weights, query.question.limit) if scored else Ranking(hits=())


def choose(index: Index, query: Query, scored: Scored, scores: Floats, weights: Weights, limit: int) -> Ranking:
    """The hits that these scores earn."""
    began = time.perf_counter()
    least = query.question.min_relevance
    slots = Slots(index, query, scored)
    slots.fill(scores, weights.min_relevance if least is None else least, limit)
    places = [slot.place for slot in slots.taken]
    hits = []
    for slot, (reason, signals) in zip(slots.taken, explain(weights.order, scored.table[places]), strict=True):
        is_candidate = slot.row == scored.candidates.rows[slot.place]
        reason = "replaces an earlier claim that matches" if slot.replaces else reason
        hits.append(
            Hit(
                id=index.at(slot.row).id,
                score=round(float(scores[slot.place]), 4),
                relevance=float(scored.relevance[slot.place]),
                reason=f"{reason[0].upper()}{reason[1:]}{'; no longer current' if slot.outdated else ''}.",
                signals=signals,
                best=scored.evidence.passages.span(slot.place) if is_candidate else None,
                replies_to=slot.replies_to,
                said_in=slot.said_in,
                outdated=slot.outdated,
            )
        )
    chosen = Stage("choose", round((time.perf_counter() - began) * 1000, 3), tuple((hit.id, hit.score) for hit in hits))
    return Ranking(hits=tuple(hits), stages=(*scored.stages, chosen), left_out=slots.left_out)
