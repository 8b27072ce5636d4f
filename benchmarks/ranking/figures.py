"""What is measured of one trial, through the same calls that the service makes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.ranking.cold import cold_index
from benchmarks.ranking.stores import ZONE
from benchmarks.ranking.trials import Trial
from benchmarks.sets import recall_at
from trodden.assemble.context import assemble
from trodden.domain.question import Hit
from trodden.providers.reranker import Reranker
from trodden.retrieve.deep import rerank, shortlist
from trodden.retrieve.network import Weights
from trodden.retrieve.ranker import rank

_CONTEXT_TOKENS = 2000


def _refs(trial: Trial, ids: Sequence[str]) -> list[str | None]:
    return [source.ref for id in ids for source in trial.index.at(trial.index.rows[id]).sources]


def recall(trial: Trial, hits: Sequence[Hit], k: int = 10) -> float:
    return recall_at(k, _refs(trial, [hit.id for hit in hits]), trial.evidence)


def measure_trial(trial: Trial, weights: Weights, reranker: Reranker | None) -> dict[str, float]:
    index, query = trial.index, trial.query
    hits = rank(index, query, weights).hits
    if not trial.evidence:
        return {"nothing for another's question": not hits}
    if not trial.with_claims:
        return {"recall@10 with no claims": recall(trial, hits)}
    unbounded = replace(query, question=replace(query.question, min_relevance=0))
    context = assemble(hits, index.get, identity=(), withheld={}, zone=ZONE, max_tokens=_CONTEXT_TOKENS)
    held = _refs(trial, context.ids)
    figures = {
        "recall@10": recall(trial, hits),
        "recall@5": recall(trial, hits, 5),
        "first result is evidence": recall(trial, hits, 1) > 0,
        "recall@10 with min_relevance 0": recall(trial, rank(index, unbounded, weights).hits),
        "evidence in a 2,000-token context": recall_at(len(held), held, trial.evidence),
        "results": len(hits),
    }
    if trial.entries:
        figures["recall@10, cold"] = recall(trial, rank(cold_index(index, trial.entries, query), query, weights).hits)
    if reranker and trial.entries:
        figures["recall@10, deep"] = recall(trial, rerank(shortlist(index, query, weights), reranker, None).hits)
    return figures


class Table:
    """Means by figure and set."""

    def __init__(self) -> None:
        self._values: dict[str, dict[str, list[float]]] = {}

    def add(self, column: str, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            self._values.setdefault(name, {}).setdefault(column, []).append(value)

    def __str__(self) -> str:
        columns = list(dict.fromkeys(column for row in self._values.values() for column in row))
        lines = [["", *columns], ["---"] * (len(columns) + 1)]
        for name, row in self._values.items():
            lines.append([name, *(f"{np.mean(row[column]):.3f}" if column in row else "" for column in columns)])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
