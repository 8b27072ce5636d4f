"""The first stage: a rough score for every row, and the best of them with their claims."""

from dataclasses import dataclass

import numpy as np

from trodden.retrieve.arrays import Floats, Mask, Rows, largest
from trodden.retrieve.columns import Form
from trodden.retrieve.eligibility import Eligibility
from trodden.retrieve.index import Index, turns_of
from trodden.retrieve.matching import Match
from trodden.retrieve.query import Query

_FEWEST = 64
_MOST_CLAIMS_A_TURN = 8
_DAY = 86400


@dataclass(frozen=True, slots=True)
class Candidates:
    """Best first. A claim is a candidate itself only when none of its turns can be; otherwise it is a key to them."""

    rows: Rows
    rough: Floats
    claims: Rows
    owners: Rows
    """For each of `claims`, the place in `rows` of its turn. Ascending."""


def spoken_by(index: Index, rows: Rows | slice, names: list[int]) -> Mask:
    speakers = index.columns.speaker[rows]
    spoken = np.zeros(len(speakers), bool)
    for name in names:
        spoken |= (speakers[:, 0] == name) | (speakers[:, 1] == name)
    return spoken


def closeness(query: Query, occurred: Floats) -> Floats:
    """1 inside a time that the question names. It fades more slowly after it, as things are told once they are over."""
    nearest = np.zeros(len(occurred))
    for window in query.windows:
        scale = min(2 * _DAY + (window.end - window.start) / 4, 10 * _DAY)
        gap = np.maximum(np.maximum(2 * (window.start - occurred), occurred - window.end), 0) / scale
        nearest = np.maximum(nearest, 1 / (1 + gap * gap))
    return nearest


def select(index: Index, query: Query, match: Match, rules: Eligibility) -> Candidates:
    count = max(_FEWEST, query.question.limit * 3 // 2)
    rough = _rough_scores(index, query, match, rules)
    chosen: dict[int, float] = {}
    best = largest(rough, count * 2)
    best = best[np.lexsort((-index.columns.seq[best], -rough[best]))]
    for row, score, form in zip(best.tolist(), rough[best].tolist(), index.columns.form[best].tolist(), strict=True):
        if score == -np.inf or len(chosen) >= count:
            break
        for holder in _holders(index, row, rules.eligible) if form == Form.CLAIM else (row,):
            chosen.setdefault(holder, score)
    claims: list[int] = []
    owners: list[int] = []
    for place, row in enumerate(chosen):
        keys = [claim for claim in index.claims.get(index.at(row).id, ()) if rules.usable[claim]]
        if len(keys) > _MOST_CLAIMS_A_TURN:
            keys = sorted(keys, key=lambda claim: -match.lexical[claim] - match.dense[claim])[:_MOST_CLAIMS_A_TURN]
        claims += keys
        owners += [place] * len(keys)
    rows = np.array(list(chosen), np.intp)
    return Candidates(rows, np.array(list(chosen.values())), np.array(claims, np.intp), np.array(owners, np.intp))


def _rough_scores(index: Index, query: Query, match: Match, rules: Eligibility) -> Floats:
    columns, rows = index.columns, slice(len(rules.usable))
    form, before, after = columns.form[rows], columns.before[rows], columns.after[rows]
    own = match.lexical + np.float32(1.3) * match.dense
    previous, following = own[before], own[after]
    around = np.maximum(
        np.maximum(previous, following), np.float32(0.8) * np.maximum(previous[before], following[after])
    )
    rough = own + np.float32(0.5) * np.maximum(around, np.float32(0.6) * own)
    if match.names:
        rough += np.float32(0.3) * spoken_by(index, rows, match.names)
        rough[match.naming] += np.float32(0.2) * (form[match.naming] >= Form.CLAIM)
    if query.windows:
        rough += 0.5 * closeness(query, columns.occurred[rows])
    if "yours" not in query.cues:
        rough -= np.float32(0.3) * (form == Form.REPLY)
    # A claim that has ended may still lead to its turn, or to the claim that replaced it.
    rough[~(rules.eligible | (rules.usable & rules.ended))] = -np.inf
    return rough


def _holders(index: Index, row: int, eligible: Mask) -> list[int]:
    """The candidates that a matching claim brings in."""
    turns = [index.rows.get(id, 0) for id in turns_of(index.at(row))[-3:]]
    return [turn for turn in turns if eligible[turn]] or [row]
