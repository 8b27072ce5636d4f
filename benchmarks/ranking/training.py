"""Turns trials into tables of signals, and those into weights."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.ranking.descent import Recipe, descend
from benchmarks.ranking.trials import Trial
from trodden.retrieve.arrays import Floats, Mask, Rows
from trodden.retrieve.candidates import select
from trodden.retrieve.eligibility import judge
from trodden.retrieve.matching import match
from trodden.retrieve.network import Network, Weights
from trodden.retrieve.signals import measure

ORDER = Recipe(units=16, members=4, epochs=12, rate=0.006, decay=0.04, linear_decay=0.01, dropout=0.1)
RELEVANCE = Recipe(units=8, members=4, epochs=12, rate=0.01, decay=0.002, linear_decay=0.001, dropout=0)
MIN_RELEVANCE = 0.08
CROSS_ENCODER = 0.35
# How much of the loss each set makes up.
SHARES = {
    "locomo": 0.42, "realtalk": 0.22, "longmemeval": 0.14, "multihop": 0.06,
    "everyday": 0.08, "planted": 0.07, "lookalikes": 0.04,
}  # fmt: skip
RELEVANCE_SHARES = SHARES | {"locomo": 0.3, "realtalk": 0.25, "longmemeval": 0.25, "everyday": 0.22, "planted": 0.15}
RELEVANCE_INPUTS = (
    "words.bm25", "words.coverage", "words.matched", "words.rarest", "words.names", "words.codes", "words.phrases",
    "words.sentence", "meaning.whole", "meaning.with_names", "meaning.sentence", "meaning.sentence_rare_words",
    "meaning.each_word", "meaning.best_word", "meaning.worst_word", "meaning.like_the_best",
    "claim.meaning", "claim.coverage", "claim.rare_words", "nearby.coverage", "conversation.coverage",
    "conversation.share", "reply.to_matching_question", "speaker.named", "role.assistant_asked_for",
    "role.assistant_not_asked_for", "role.user_asked_for", "time.happened",
    "style.first_person", "style.best_first_person", "style.claims", "style.length",
    "question.terms", "question.names_speaker", "question.yours", "question.amount",
    "store.unknown_words", "store.unknown_name", "store.size", "store.best_meaning.sentence",
    "store.best_words.coverage", "store.best_nearby.coverage", "store.best_words.codes",
)  # fmt: skip
_ROWS = 80
_JUDGED = 8


@dataclass(frozen=True, slots=True)
class Lesson:
    """One trial's candidates: their signals, and which are evidence."""

    trial: Trial
    names: tuple[str, ...]
    table: Floats
    right: Mask


def lesson_of(trial: Trial) -> Lesson:
    index, query = trial.index, trial.query
    rules = judge(index, query)
    matched = match(index, query, rules.usable, rules.eligible)
    candidates = select(index, query, matched, rules)
    evidence = measure(index, query, matched, rules, candidates)
    right = [any(source.ref in trial.evidence for source in index.at(row).sources) for row in candidates.rows]
    return Lesson(trial, evidence.names, evidence.table.T[:_ROWS], np.array(right[:_ROWS]))


def fit(lessons: Sequence[Lesson]) -> Weights:
    order = fit_order(lessons)
    return Weights(order, fit_relevance(lessons, order), MIN_RELEVANCE, CROSS_ENCODER)


def _shares(lessons: Sequence[Lesson], shares: dict[str, float]) -> Floats:
    """Within a set, the questions with an answer weigh as much together as those without."""
    groups = [(lesson.trial.set, bool(lesson.trial.evidence)) for lesson in lessons]
    counts = Counter(groups)
    weights = np.array([shares[group[0]] / counts[group] for group in groups])
    scaled: Floats = weights / weights.mean()
    return scaled


def _padded(arrays: Sequence[np.ndarray], rows: int) -> Floats:
    stacked = np.zeros((len(arrays), rows, *arrays[0].shape[1:]), np.float32)
    for place, array in enumerate(arrays):
        stacked[place, : len(array)] = array
    return stacked


def fit_order(lessons: Sequence[Lesson], recipe: Recipe = ORDER) -> Network:
    """A softmax loss in which each piece of evidence competes with the other candidates, not with other evidence."""
    lessons = [lesson for lesson in lessons if lesson.right.any() and not lesson.right.all()]
    inputs = [name for name in lessons[0].names if not name.startswith("store.")]
    columns = [lessons[0].names.index(name) for name in inputs]
    right = _padded([lesson.right for lesson in lessons], _ROWS)
    wrong = _padded([~lesson.right for lesson in lessons], _ROWS)
    worth = right * (_shares(lessons, SHARES) / [len(lesson.trial.evidence) for lesson in lessons])[:, None]

    def slope(batch: Rows, scores: Floats) -> Floats:
        odds = np.exp((scores - scores.max(axis=1, keepdims=True)).clip(-30))
        rivals = (odds * wrong[batch]).sum(axis=1, keepdims=True)
        pull = worth[batch] / (odds + rivals)
        slopes: Floats = odds * wrong[batch] * pull.sum(axis=1, keepdims=True) - pull * rivals
        return slopes

    tables = _padded([lesson.table[:, columns] for lesson in lessons], _ROWS)
    return descend(inputs, tables, right + wrong, slope, recipe)


def fit_relevance(lessons: Sequence[Lesson], order: Network, recipe: Recipe = RELEVANCE) -> Network:
    """A logistic loss: evidence against the best that a store offers for another person's question.

    In a small store every other fact is known to be unrelated. In a conversation, the turns near the evidence are
    neither evidence nor unrelated, and are left out.
    """
    names = lessons[0].names
    ordering, columns = [names.index(name) for name in order.inputs], [names.index(name) for name in RELEVANCE_INPUTS]
    tables, rights, worths = [], [], []
    for lesson, share in zip(lessons, _shares(lessons, RELEVANCE_SHARES), strict=True):
        best = np.argsort(-order.score(lesson.table[:, ordering]))[:_JUDGED]
        right = lesson.right[best]
        unrelated = ~right * (not lesson.trial.evidence or lesson.trial.set in ("everyday", "lookalikes"))
        tables.append(lesson.table[best][:, columns])
        rights.append(right)
        worths.append(share * (right / max(int(right.sum()), 1) + unrelated / np.arange(1, len(best) + 1) ** 2))
    right_rows, worth = _padded(rights, _JUDGED), _padded(worths, _JUDGED)

    def slope(batch: Rows, scores: Floats) -> Floats:
        slopes: Floats = (1 / (1 + np.exp(-scores.clip(-30, 30))) - right_rows[batch]) * worth[batch]
        return slopes

    return descend(RELEVANCE_INPUTS, _padded(tables, _JUDGED), worth, slope, recipe)


def as_json(weights: Weights) -> str:
    """One line an input: its linear weight, then its weight in each hidden unit."""

    def numbers(values: Floats) -> str:
        return json.dumps([float(f"{value:.4g}") for value in values], separators=(",", ":"))

    def network(net: Network) -> str:
        rows = zip(net.inputs, np.column_stack((net.linear, net.hidden)), strict=True)
        inputs = ",\n".join(f'  "{name}": {numbers(row)}' for name, row in rows)
        layers = f'"hidden_bias": {numbers(net.hidden_bias)},\n "output": {numbers(net.output)}'
        return f'{{\n "bias": {net.bias:.5g},\n {layers},\n "inputs": {{\n{inputs}\n }}\n}}'

    settings = f'"min_relevance": {weights.min_relevance},\n"cross_encoder": {weights.cross_encoder}'
    return f'{{\n{settings},\n"order": {network(weights.order)},\n"relevance": {network(weights.relevance)}\n}}\n'
