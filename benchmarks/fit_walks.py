"""Refits how much score a shared name carries, and prints recall with and without walks, cross-validated."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.ranking.caches import Shelf, ShelvedEmbedder
from benchmarks.ranking.links import graph_of
from benchmarks.ranking.stores import PRESENT, index_of, question_of
from benchmarks.ranking.trials import Store, store_of
from benchmarks.sets import FOLDS, fold_of, read_set, recall_at
from trodden.domain.question import Ranking
from trodden.embedded.folders import cache_dir
from trodden.providers.embedder import Embedder
from trodden.retrieve.arrays import Floats, Mask, Rows
from trodden.retrieve.index import Index
from trodden.retrieve.network import fitted_weights
from trodden.retrieve.query import Query, read_query
from trodden.retrieve.ranker import draft
from trodden.retrieve.scoring import Scored, score
from trodden.retrieve.walks import steps
from trodden.retrieve.walks.detours import Terrain
from trodden.retrieve.walks.graph import Graph
from trodden.retrieve.walks.trails import Trails
from trodden.retrieve.walks.walker import Walker, rests_on_name
from trodden.settings import load_settings

_SETS = {"multihop": 5, "locomo": 10, "realtalk": 10}
_SHRINKAGE = 2e-4


@dataclass(frozen=True, slots=True)
class Trial:
    fold: int
    index: Index
    graph: Graph
    query: Query
    scored: Scored
    ranking: Ranking
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Example:
    """The first hop of one question. Places count its candidates, then the other rows that a step reaches."""

    chances: Floats
    right: Mask
    table: Floats
    start_chances: Floats
    ends: Rows
    weight: float


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench fit-walks", description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds NAME.jsonl.xz for {', '.join(_SETS)}")
    parser.add_argument("--cache", type=Path, default=cache_dir() / "fit.sqlite", help="keeps vectors and claims")
    arguments = parser.parse_args()
    shelf = Shelf(arguments.cache)
    embedder = ShelvedEmbedder(load_settings().embedding_model, cache_dir(), shelf)
    stores = {name: [store_of(case, embedder, shelf) for case in read_set(arguments.folder, name)] for name in _SETS}
    refit({name: trials_of(stores[name], embedder) for name in _SETS})


def refit(sets: dict[str, list[Trial]]) -> None:
    examples = [(t.fold, e) for trials in sets.values() for t in trials if (e := _example(t, 1 / len(trials)))]
    weights = _fit([example for _, example in examples])
    steps.WEIGHTS.write_text(
        json.dumps(dict(zip(steps.SIGNALS, weights.astype(float).round(3), strict=True)), indent=1) + "\n"
    )
    by_fold = [_fit([example for own, example in examples if own != fold]) for fold in range(FOLDS)]
    for name, trials in sets.items():
        k = _SETS[name]
        plain = np.mean([_recall(trial, trial.ranking, k) for trial in trials])
        walked = np.mean([_recall(trial, _walked(trial, by_fold[trial.fold]), k) for trial in trials])
        print(f"{name}: recall@{k} is {plain:.3f} without walks and {walked:.3f} with")


def trials_of(stores: Sequence[Store], embedder: Embedder) -> list[Trial]:
    trials = []
    for user, store in enumerate(stores):
        index, graph = index_of(store.entries, embedder.dimension), graph_of([entry.memory for entry in store.entries])
        for number, asked in enumerate(asked for asked in store.case.questions if asked.evidence):
            query = read_query(question_of(asked), embedder)
            if scored := score(index, query, fitted_weights()):
                ranking = draft(index, query, scored).finish()
                fold = fold_of(len(stores), user, number)
                trials.append(Trial(fold, index, graph, query, scored, ranking, asked.evidence))
    return trials


def _example(trial: Trial, weight: float) -> Example | None:
    index, scored = trial.index, trial.scored
    walker = Walker(index, trial.graph, scored, {}, steps.fitted_step_weights())

    def holder(row: int) -> int:
        return int(index.columns.turn[row]) or row

    seeds = walker.seeds(trial.ranking.hits)
    options = list(walker.options(seeds, lambda start, end, way: rests_on_name(way) and holder(start) != holder(end)))
    places = {row: place for place, row in enumerate(scored.candidates.rows.tolist())}
    ends = np.array([places.setdefault(holder(option.row), len(places)) for option in options])
    right = np.array([any(source.ref in trial.evidence for source in index.at(row).sources) for row in places])
    if not options or not right.any():
        return None
    top = float(scored.scores.max())
    chances = np.full(len(places), 1e-5, np.float32)
    chances[: len(scored.scores)] += np.exp(scored.scores - top)
    starts = np.exp([option.start.score - top for option in options])
    return Example(chances, right, walker.signals(options), starts, ends, weight / right.sum())


def _fit(examples: Sequence[Example]) -> Floats:
    """Each piece of evidence competes with the wrong candidates alone, since a question needs all of its evidence."""
    sizes = [len(example.chances) for example in examples]
    owner = np.repeat(np.arange(len(examples)), sizes)
    ends = np.concatenate([example.ends + at for example, at in zip(examples, np.cumsum([0, *sizes]), strict=False)])
    base, right, table, starts = (
        np.concatenate([getattr(example, name) for example in examples])
        for name in ("chances", "right", "table", "start_chances")
    )
    share = np.array([example.weight for example in examples])[owner] * right

    def loss(weights: Floats) -> tuple[float, Floats]:
        carried = starts * np.exp(steps.by_name(table, weights))
        chances = base + np.bincount(ends, carried, len(base))
        against = chances + np.bincount(owner, chances * ~right)[owner]
        slopes = share * (1 / against - 1 / chances) + ~right * np.bincount(owner, share / against)[owner]
        gradient = (slopes[ends] * carried / (1 + np.exp(table @ weights))) @ table
        value = share @ np.log(against / chances) + _SHRINKAGE * weights @ weights
        return float(value), gradient + 2 * _SHRINKAGE * weights

    start = np.zeros(len(steps.SIGNALS))
    start[0] = -3
    fitted: Floats = minimize(loss, start, jac=True, method="L-BFGS-B").x.astype(np.float32)
    return fitted


def _walked(trial: Trial, weights: Floats) -> Ranking:
    terrain = Terrain(graph=trial.graph, trails=Trails(), now=PRESENT, weights=weights)
    return draft(trial.index, trial.query, trial.scored, terrain).finish()


def _recall(trial: Trial, ranking: Ranking, k: int) -> float:
    memories = (trial.index.at(trial.index.rows[hit.id]) for hit in ranking.hits)
    return recall_at(k, (source.ref for memory in memories for source in memory.sources), trial.evidence)


if __name__ == "__main__":
    main()
