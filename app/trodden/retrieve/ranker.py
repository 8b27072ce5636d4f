"""Ranks one user's memories for a question: the stages, in their order."""

from dataclasses import dataclass

from trodden.domain.question import Ranking
from trodden.providers.reranker import Reranker
from trodden.retrieve.choice import choose
from trodden.retrieve.deep import Shortlist, rerank, shortlist
from trodden.retrieve.index import Index
from trodden.retrieve.network import Weights, fitted_weights
from trodden.retrieve.query import Query
from trodden.retrieve.scoring import Scored, score
from trodden.retrieve.walks.detours import Detours, Terrain, find_detours, take_detours


@dataclass(frozen=True, slots=True)
class Draft:
    """All that needed the index. The cross-encoder is slow, and runs after the index is given up."""

    ranking: Ranking
    limit: int
    short: Shortlist | None = None
    detours: Detours | None = None

    def finish(self, deadline: float | None = None) -> Ranking:
        ranking = rerank(self.short, deadline) if self.short else self.ranking
        return take_detours(ranking, self.detours, self.limit) if self.detours else ranking


def draft(
    index: Index, query: Query, scored: Scored | None, terrain: Terrain | None = None, reranker: Reranker | None = None
) -> Draft:
    """With no terrain, no link is walked. A reranker makes it `deep`."""
    limit = query.question.limit
    if scored is None:
        return Draft(Ranking(hits=()), limit)
    short = shortlist(index, query, scored, reranker) if reranker else None
    ranking = short.ranking if short else choose(index, query, scored, limit)
    detours = find_detours(index, query, scored, ranking.hits[:limit], terrain) if terrain else None
    return Draft(ranking, limit, short, detours)


def rank(
    index: Index,
    query: Query,
    weights: Weights | None = None,
    terrain: Terrain | None = None,
    reranker: Reranker | None = None,
) -> Ranking:
    """For an index that no other thread is using."""
    return draft(index, query, score(index, query, weights or fitted_weights()), terrain, reranker).finish()
