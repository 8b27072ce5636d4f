"""Runs the stages that give each candidate a score and a relevance."""

import time
from dataclasses import dataclass

import numpy as np

from trodden.domain.question import Stage
from trodden.retrieve.arrays import Floats
from trodden.retrieve.candidates import Candidates, select
from trodden.retrieve.eligibility import Eligibility, judge
from trodden.retrieve.index import Index
from trodden.retrieve.matching import Match, match
from trodden.retrieve.network import Weights
from trodden.retrieve.query import Query
from trodden.retrieve.signals import Evidence, measure

_STAGE_LENGTH = 30
# How fast relevance falls with a score's distance from the best: a memory's own, and what it shares with the best.
_OWN_FADING, _SHARED_FADING = 0.1, 0.55
_CLOSE_TO_BEST = 2.0
_ORDER_LIFT = 1.0
_TIME_LIFT = 1.0
_LIMIT_LIFT = 2.0
_LIMIT_RELEVANCE = 0.3


@dataclass(frozen=True, slots=True)
class Scored:
    rules: Eligibility
    match: Match
    candidates: Candidates
    evidence: Evidence
    table: Floats
    scores: Floats
    relevance: Floats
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
    table = weights.order.table(evidence.signals, len(rows))
    scores = weights.order.score(table) - index.columns.doubt[rows]
    scores += _time_lifts(query, index.columns.occurred[rows], scores, evidence)
    odds = weights.relevance.score(weights.relevance.table(evidence.signals, len(rows)))
    relevance = _relevance(odds, scores)
    if (limiting := matched.limiting[rows]).any():
        scores += _LIMIT_LIFT * limiting
        relevance = np.maximum(relevance, _LIMIT_RELEVANCE * limiting)
    ids = [index.ids[row] for row in rows.tolist()]
    stages = (
        stage("match", selected - began, ids, candidates.rough),
        stage("rank", time.perf_counter() - selected, ids, scores),
    )
    return Scored(rules, matched, candidates, evidence, table, scores, relevance, stages)


def _relevance(odds: Floats, scores: Floats) -> Floats:
    chance, behind = 1 / (1 + np.exp(-odds.clip(-15, 15))), scores - scores.max()
    shared = chance[scores.argmax()] * np.exp(_SHARED_FADING * behind)
    relevance: Floats = np.maximum(chance * np.exp(_OWN_FADING * behind), shared)
    return relevance


def stage(name: str, seconds: float, ids: list[str], scores: Floats) -> Stage:
    best = np.argsort(-scores, kind="stable")[:_STAGE_LENGTH]
    listed = zip([ids[place] for place in best.tolist()], scores[best].astype(float).round(3).tolist(), strict=True)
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
