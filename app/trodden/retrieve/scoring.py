"""Runs the stages that give each candidate a score and a relevance."""

import time
from dataclasses import dataclass

import numpy as np

from trodden.domain.question import Stage
from trodden.retrieve.arrays import Floats, Mask, Rows, rounded
from trodden.retrieve.candidates import Candidates, select
from trodden.retrieve.eligibility import Eligibility, judge
from trodden.retrieve.index import Index
from trodden.retrieve.matching import Match, match
from trodden.retrieve.network import Weights
from trodden.retrieve.query import Query
from trodden.retrieve.signals import Evidence, measure

STAGE_LENGTH = 30
# How fast relevance falls with a score's distance from the best: a memory's own, and what it shares with the best.
_OWN_FADING, _SHARED_FADING = 0.1, 0.55
_CLOSE_TO_BEST = 2.0
_ORDER_LIFT = 1.0
_TIME_LIFT = 1.0
_LIMIT_LIFT = 2.0
_LIMIT_RELEVANCE = 0.3
# The fitted questions are sentences, so the model doubts a bare common word even when a memory holds it.
_EVERY_WORD_RELEVANCE = 0.12


@dataclass(frozen=True, slots=True)
class Scored:
    weights: Weights
    least_relevance: float
    rules: Eligibility
    match: Match
    candidates: Candidates
    evidence: Evidence
    table: Floats
    scores: Floats
    relevance: Floats
    order: list[int]
    """The candidates' places, best first."""
    stages: tuple[Stage, ...]


def score(index: Index, query: Query, weights: Weights) -> Scored | None:
    """None when no memory is eligible."""
    began = time.perf_counter()
    rules = judge(index, query)
    matched = match(index, query, rules.usable, rules.eligible)
    candidates = select(index, query, matched, rules)
    rows = candidates.rows
    if not len(rows):
        return None
    selected = time.perf_counter()
    evidence = measure(index, query, matched, rules, candidates)
    table = weights.order.table(evidence)
    scores = weights.order.score(table) - index.columns.doubt[rows]
    if query.windows or query.cues & {"latest", "first"}:
        scores += _time_lifts(query, index.columns.occurred[rows], scores, evidence)
    odds = weights.relevance.score(weights.relevance.table(evidence))
    relevance = _relevance(odds, scores, evidence["words.sentence"] > 0.999)
    if query.bearings and (limiting := matched.limiting[rows]).any():
        scores += _LIMIT_LIFT * limiting
        relevance = np.maximum(relevance, _LIMIT_RELEVANCE * limiting)
    order = (-scores).argsort(kind="stable")
    stages = (
        _stage("match", selected - began, candidates.ids, candidates.rough, (-candidates.rough).argsort(kind="stable")),
        _stage("rank", time.perf_counter() - selected, candidates.ids, scores, order),
    )
    if (least := query.question.min_relevance) is None:
        least = _default_least(weights.min_relevance, relevance.max().item())
    return Scored(
        weights, least, rules, matched, candidates, evidence, table, scores, relevance, order.tolist(), stages
    )


def _default_least(bar: float, best: float) -> float:
    """The best decides whether the question is answered at all. When it is doubtful, the answer is often lower down."""
    return bar if best < bar else bar * best


def _relevance(odds: Floats, scores: Floats, holds_every_word: Mask) -> Floats:
    best = scores.argmax()
    chance = np.maximum(0.5 + 0.5 * np.tanh(0.5 * odds), holds_every_word * np.float32(_EVERY_WORD_RELEVANCE))
    behind = scores - scores[best]
    shared = chance[best] * np.exp(_SHARED_FADING * behind)
    relevance: Floats = np.maximum(chance * np.exp(_OWN_FADING * behind), shared)
    return relevance


def _stage(name: str, seconds: float, ids: list[str], scores: Floats, order: Rows) -> Stage:
    best = order[:STAGE_LENGTH]
    listed = zip([ids[place] for place in best.tolist()], rounded(scores[best]).tolist(), strict=True)
    return Stage(name, round(seconds * 1000, 3), tuple(listed))


def _time_lifts(query: Query, occurred: Floats, scores: Floats, evidence: Evidence) -> Floats:
    """Rules for what the fitted data has too few examples of: a named time, "the first time" and "now"."""
    lifts: Floats = evidence["time.happened"] * _TIME_LIFT
    direction = ("latest" in query.cues) - ("first" in query.cues)
    if direction:
        close = scores >= scores.max() - _CLOSE_TO_BEST
        times = np.unique(occurred[close] * direction)
        lifts += close * _ORDER_LIFT * times.searchsorted(occurred * direction) / max(len(times) - 1, 1)
    return lifts
