"""How much of a memory's score carries over one link, as a logarithm."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from trodden.domain import link as relations
from trodden.retrieve.arrays import Floats, Mask, Rows
from trodden.retrieve.columns import Form
from trodden.retrieve.index import Index
from trodden.retrieve.matching import Match
from trodden.retrieve.walks.graph import Way

WEIGHTS = Path(__file__).with_name("weights.json")
SIGNALS = (
    "bias",
    "confidence",
    "new_words",
    "same_words",
    "meaning",
    "new_meaning",
    "unexplained",
    "fan_out",
    "fan_in",
    "chat",
)
_MOST = -0.1
"""The end of a link that has taught nothing never outranks its start."""
_GIVEN = 0.7
# The ranker already reads the turns either side, a turn's other claims and likeness of meaning, and it follows a
# claim to what replaced it. Walking those links again only adds noise, until an outcome says otherwise.
_FOUND = {relations.CAUSES: 0.5, relations.DERIVED_FROM: 0.3, relations.SUPPORTS: 0.3}
_FEW_LINKS = 4


@cache
def fitted_step_weights() -> Floats:
    weights = json.loads(WEIGHTS.read_bytes())
    return np.array([weights[name] for name in SIGNALS], np.float32)


def is_walked(way: Way) -> bool:
    return way.given or way.relation in _FOUND or way.relation == relations.SAME_ENTITY


def by_relation(way: Way, fan_out: int) -> float:
    """For a link that says why it matters. A hub shares its score among its links."""
    share = (_GIVEN if way.given else _FOUND.get(way.relation, 0.0)) * way.confidence
    return float(np.log(max(share, 1e-3)) - 0.5 * np.log(max(fan_out / _FEW_LINKS, 1)))


@dataclass(frozen=True, slots=True)
class Steps:
    """Candidate steps, one item each."""

    ends: Rows
    confidence: Floats
    covered: Mask
    """By step, then word of the question: whether the path so far holds it."""
    fan_out: Floats
    fan_in: Floats


def signals(index: Index, match: Match, steps: Steps) -> Floats:
    """A shared name matters when its other end holds what the path so far has left unanswered."""
    holds = match.counts[:, steps.ends].T > 0
    missing = ~steps.covered * match.weight
    unexplained = missing.sum(axis=1)
    by_word = index.columns.cosines(steps.ends, match.probes[:, 3:])
    columns = (
        np.ones(len(holds)),
        np.log(steps.confidence + 0.01),
        np.sqrt((holds * missing).sum(axis=1)),
        (holds & steps.covered) @ match.weight,
        match.dense[steps.ends],
        (by_word * missing).sum(axis=1) / (unexplained + 0.1),
        unexplained,
        np.log1p(steps.fan_out),
        np.log1p(steps.fan_in),
        index.columns.form[steps.ends] != Form.DOCUMENT,
    )
    return np.array(columns, np.float32).T


def by_name(table: Floats, weights: Floats) -> Floats:
    carried: Floats = _MOST - np.logaddexp(0, -(table @ weights))
    return carried
