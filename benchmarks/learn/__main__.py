"""Gives feedback on half of each user's questions, then scores rewordings of those, and the other half."""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

from scipy.stats import t

from benchmarks.learn.learner import Learner
from benchmarks.learn.plot import Figure, svg
from benchmarks.learn.rewording import reworded
from benchmarks.ranking.caches import Shelf, ShelvedEmbedder
from benchmarks.ranking.trials import store_of
from benchmarks.sets import SetQuestion, read_set, recall_at
from trodden.embedded.folders import cache_dir
from trodden.retrieve.walks.credit import Served, branch, steps_of, unattributed
from trodden.settings import load_settings

NO_WALKS, NO_LEARNING = "no walks", "walks, no learning"
EVERYTHING, ABLATION, USED = "credit for all served", "credit by ablation", "credit for what was used"
LINKS = "credit for the links walked"
CLEAN, NOISY, CHANGING = "right feedback", "a fifth of it wrong", "the answer changes midway"
_ARMS = (NO_WALKS, NO_LEARNING, EVERYTHING, LINKS, ABLATION, USED)
_MEASURES = ("rewordings", "the other half")
_K, _ROUNDS = 3, 4
_WRONG, _EXPLORES = 0.2, 0.05
_BRANCHES_A_ROUND = 5


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench learn", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the sets, as NAME.jsonl.xz")
    parser.add_argument("--sets", nargs="+", default=["locomo", "realtalk", "multihop"])
    parser.add_argument("--questions", type=int, default=60, help="drawn from each user, for each seed (default 60)")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--no-ablation", action="store_true", help="skip that arm, which is the slowest")
    parser.add_argument("--plot", type=Path, help="write an SVG here")
    parser.add_argument("--cache", type=Path, default=cache_dir() / "fit.sqlite", help="keeps vectors and claims")
    arguments = parser.parse_args()
    if arguments.seeds < 2:
        parser.error("an interval needs at least two seeds")
    shelf = Shelf(arguments.cache)
    embedder = ShelvedEmbedder(load_settings().embedding_model, cache_dir(), shelf)
    cases = [case for name in arguments.sets for case in read_set(arguments.folder, name)]
    learners = (Learner(store_of(case, embedder, shelf), embedder) for case in cases)
    arms = [arm for arm in _ARMS if not (arm == ABLATION and arguments.no_ablation)]
    figures = experiment(learners, arms, arguments.questions, arguments.seeds)
    if arguments.plot:
        arguments.plot.write_text(svg(f"Recall@{_K} after feedback", figures), "utf-8")


def experiment(
    learners: Iterable[Learner], arms: Sequence[str], questions: int, seeds: int
) -> dict[str, dict[str, dict[str, Figure]]]:
    conditions = (CLEAN, NOISY, CHANGING)
    scores: dict[tuple[str, str, str, int], list[float]] = defaultdict(list)
    for learner in learners:
        for condition, arm, seed in product(conditions, arms, range(seeds)):
            for measure, own in zip(_MEASURES, _run(learner, arm, condition, questions, seed), strict=True):
                scores[condition, arm, measure, seed] += own
    figures: dict[str, dict[str, dict[str, Figure]]] = {condition: {} for condition in conditions}
    for condition, arm in product(conditions, arms):
        means = {
            measure: [fmean(scores[condition, arm, measure, seed]) for seed in range(seeds)] for measure in _MEASURES
        }
        figures[condition][arm] = {measure: _interval(own) for measure, own in means.items()}
        cells = (f"{measure} {mean:.3f} ± {margin:.3f}" for measure, (mean, margin) in figures[condition][arm].items())
        print(f"{condition:<27}{arm:<29}{'   '.join(cells)}")
    return figures


def _interval(means: Sequence[float]) -> Figure:
    """95%, over seeds."""
    return fmean(means), float(t.ppf(0.975, len(means) - 1) * stdev(means) / len(means) ** 0.5)


def _run(learner: Learner, arm: str, condition: str, questions: int, seed: int) -> tuple[list[float], list[float]]:
    # The draws that shape the task are apart from those of the feedback, so that every arm meets the same task.
    task, chance = random.Random(seed), random.Random(-seed - 1)
    drawn = task.sample(learner.questions, min(questions, len(learner.questions)))
    taught, others = drawn[::2], drawn[1::2]
    wordings = [reworded(asked.text, task) for asked in taught]
    learner.forget()
    for phase in range(2 if condition == CHANGING else 1):
        if phase:
            taught = [_with_another_answer(learner, asked, task) for asked in taught]
        for _ in range(0 if arm in (NO_WALKS, NO_LEARNING) else _ROUNDS):
            for asked in taught:
                _teach(learner, arm, asked, _WRONG if condition == NOISY else 0, chance)
            learner.apply_rewards()

    def scored(asked: SetQuestion) -> float:
        return recall_at(_K, learner.served_refs(learner.ask(asked, walks=arm != NO_WALKS)), asked.evidence)

    return [scored(replace(a, text=text)) for a, text in zip(taught, wordings, strict=True)], list(map(scored, others))


def _with_another_answer(learner: Learner, asked: SetQuestion, task: random.Random) -> SetQuestion:
    """A weaker match becomes the right one."""
    weaker = learner.served_refs(learner.ask(asked, walks=False))[_K:]
    wrong = [ref for ref in weaker if ref and ref not in asked.evidence]
    return replace(asked, evidence=(task.choice(wrong),)) if wrong else asked


def _teach(learner: Learner, arm: str, asked: SetQuestion, wrong: float, chance: random.Random) -> None:
    """The outcome is the share of the evidence that was served, from -1 for none to 1 for all."""

    def outcome(refs: list[str | None]) -> float:
        return 2 * recall_at(len(refs), refs, asked.evidence) - 1

    ranking = learner.ask(asked, explore=chance.getrandbits(16) if chance.random() < _EXPLORES else None)
    served, reward = [Served.of(hit) for hit in ranking.hits], outcome(learner.served_refs(ranking))
    if not served:
        return
    if arm in (EVERYTHING, LINKS):
        steps = steps_of(served) if arm == EVERYTHING else unattributed(served)
        learner.reward(ranking, steps, -reward if chance.random() < wrong else reward)
    elif arm == USED:
        used = [result for result in served if set(learner.refs(result.id)) & set(asked.evidence)]
        learner.reward(ranking, steps_of([chance.choice(served)] if chance.random() < wrong else used), 1)
    else:
        for result in chance.sample(served, min(_BRANCHES_A_ROUND, len(served))):
            baseline = learner.ask(asked, without=(result.id,))
            difference = max(-1, min(1, reward - outcome(learner.served_refs(baseline))))
            if chance.random() < wrong:
                difference = -difference or chance.choice((-1, 1))
            if difference:
                cut = branch(served, {result.id}, {hit.id for hit in baseline.hits})
                learner.reward(ranking, steps_of(cut), difference)


if __name__ == "__main__":
    main()
