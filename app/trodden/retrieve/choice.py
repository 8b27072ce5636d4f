"""Turns scored candidates into hits, each with its reason."""

import time

from trodden.domain.question import Hit, Ranking, Stage
from trodden.retrieve.index import Index
from trodden.retrieve.query import Query
from trodden.retrieve.reasons import explain
from trodden.retrieve.scoring import Scored
from trodden.retrieve.slots import Slots


def choose(index: Index, query: Query, scored: Scored, limit: int) -> Ranking:
    began = time.perf_counter()
    slots = Slots(index, query, scored)
    slots.fill(scored.least_relevance, limit)
    table = scored.table.take([slot.place for slot in slots.taken], axis=0)
    hits = []
    for slot, (reason, signals) in zip(slots.taken, explain(scored.weights.order, table), strict=True):
        is_candidate = slot.row == scored.candidates.rows.item(slot.place)
        reason = "replaces an earlier claim that matches" if slot.replaces else reason
        hits.append(
            Hit(
                id=index.ids[slot.row],
                score=round(scored.scores.item(slot.place), 4),
                relevance=scored.relevance.item(slot.place),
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
