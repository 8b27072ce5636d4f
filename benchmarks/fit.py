"""Refits the ranker's weights, and prints recall cross-validated by user and with each set left out."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.ranking.caches import Shelf, ShelvedEmbedder, ShelvedReranker
from benchmarks.ranking.figures import Table, measure_trial, recall
from benchmarks.ranking.training import Lesson, as_json, fit, lesson_of
from benchmarks.ranking.trials import FOLDS, make_trials, store_of
from benchmarks.sets import CONVERSATION_SETS, read_set
from trodden.embedded.folders import cache_dir
from trodden.providers.reranker import Reranker
from trodden.retrieve.network import WEIGHTS
from trodden.retrieve.ranker import rank
from trodden.settings import load_settings

_SETS = (*CONVERSATION_SETS, "multihop")


def cross_validate(lessons: Sequence[Lesson], reranker: Reranker | None) -> tuple[Table, Table]:
    """Every figure by set, and recall@10 by kind of question."""
    table, kinds = Table(), Table()
    for fold in range(FOLDS):
        weights = fit([lesson for lesson in lessons if lesson.trial.fold != fold])
        for trial in (lesson.trial for lesson in lessons if lesson.trial.fold == fold):
            figures = measure_trial(trial, weights, reranker)
            table.add(trial.set, figures)
            if trial.set in CONVERSATION_SETS and "recall@10" in figures:
                kinds.add(trial.set, {trial.kind: figures["recall@10"]})
    return table, kinds


def leave_each_out(lessons: Sequence[Lesson], table: Table) -> None:
    for name in _SETS:
        weights = fit([lesson for lesson in lessons if lesson.trial.set != name])
        for trial in (lesson.trial for lesson in lessons if lesson.trial.set == name):
            if trial.evidence and trial.with_claims:
                hits = rank(trial.index, trial.query, weights).hits
                table.add(name, {"recall@10, the set left out of the fit": recall(trial, hits)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds NAME.jsonl.xz for {', '.join(_SETS)}")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="where the weights go (default: the package's own)")
    parser.add_argument("--cache", type=Path, default=cache_dir() / "fit.sqlite", help="keeps vectors and claims")
    parser.add_argument("--no-deep", action="store_true", help="skip the cross-encoder, which is the slowest part")
    arguments = parser.parse_args()
    cases = {name: read_set(arguments.folder, name) for name in _SETS}
    shelf = Shelf(arguments.cache)
    embedder = ShelvedEmbedder(load_settings().embedding_model, cache_dir(), shelf)
    sets = {}
    for name in _SETS:
        print(f"Reading {name}", flush=True)
        sets[name] = [store_of(case, embedder, shelf) for case in cases[name]]
    lessons = [lesson_of(trial) for trial in make_trials(sets, embedder, shelf)]
    arguments.out.write_text(as_json(fit(lessons)))
    print(f"Wrote {arguments.out}", flush=True)
    table, kinds = cross_validate(lessons, None if arguments.no_deep else ShelvedReranker(cache_dir(), shelf))
    leave_each_out(lessons, table)
    print(f"\nCross-validated in {FOLDS} folds\n\n{table}\n\nRecall@10 by kind of question\n\n{kinds}")


if __name__ == "__main__":
    main()
