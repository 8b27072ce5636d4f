"""Refits the ranker's weights, and prints recall in process, cross-validated by user."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.ranking.caches import Shelf, ShelvedEmbedder
from benchmarks.ranking.figures import Table, measure_trial
from benchmarks.ranking.training import Lesson, as_json, fit, lesson_of
from benchmarks.ranking.trials import make_trials, store_of
from benchmarks.sets import CONVERSATION_SETS, FOLDS, read_set
from trodden.embedded.folders import cache_dir
from trodden.retrieve.network import WEIGHTS, Weights
from trodden.settings import load_settings

_SETS = (*CONVERSATION_SETS, "multihop")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench fit", description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds NAME.jsonl.xz for {', '.join(_SETS)}")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="where the weights go (default: the package's own)")
    parser.add_argument("--cache", type=Path, default=cache_dir() / "fit.sqlite", help="keeps vectors and claims")
    parser.add_argument("--held-out", type=Path, help="write weights without each fold and set here, for `recall`")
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

    by_fold = [fit([lesson for lesson in lessons if lesson.trial.fold != fold]) for fold in range(FOLDS)]
    if arguments.held_out:
        arguments.held_out.mkdir(parents=True, exist_ok=True)
        for left_out, weights in (*enumerate(by_fold), *_without_each_set(lessons)):
            (arguments.held_out / f"without-{left_out}.json").write_text(as_json(weights))
    table = Table()
    for lesson in lessons:
        table.add(lesson.trial.set, measure_trial(lesson.trial, by_fold[lesson.trial.fold]))
    print(f"\nCross-validated in {FOLDS} folds\n\n{table}")


def _without_each_set(lessons: Sequence[Lesson]) -> Iterator[tuple[str, Weights]]:
    return ((name, fit([lesson for lesson in lessons if lesson.trial.set != name])) for name in _SETS)


if __name__ == "__main__":
    main()
