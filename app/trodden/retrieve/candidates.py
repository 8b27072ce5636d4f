"""The first stage: a rough score for every row, and the best of them with their claims."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np

from trodden.retrieve.arrays import Floats, Mask, Rows, largest
from trodden.retrieve.columns import Form
from trodden.retrieve.eligibility import Eligibility
from trodden.retrieve.index import Index
from trodden.retrieve.matching import Match
from trodden.retrieve.query import Query
from trodden.retrieve.sentences import Trait

_FEWEST = 80
_MOST_CLAIMS_A_TURN = 12
_DIRECT = 12
_MOST_CROWDS = 4
_COPIES_KEPT = 4
_DAY = 86400
_ASKS = Trait.ASKS.value  # 1, so that masking by it gives a weight


@dataclass(frozen=True, slots=True)
class Candidates:
    """Roughly best first. A claim is a key to its turn, and a candidate itself only when that turn cannot be."""

    rows: Rows
    ids: list[str]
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
    best = _best(index, rough, count * 2)
    # A lone fact has no conversation to lift it, so the best matches in their own right always get a hearing.
    allowed = rough > -np.inf
    direct = np.concatenate([largest(own * allowed, _DIRECT) for own in (match.lexical + match.dense, match.dense)])
    direct = direct[allowed[direct]]
    best = np.concatenate((best[: count // 2], direct[(-rough[direct]).argsort()], best[count // 2 :]))
    # A claim brings in its turn, when that may be a result.
    turns = index.columns.turn[best]
    holders = np.where(rules.eligible[turns], turns, best).tolist()
    firsts = dict(zip(reversed(holders), range(len(holders) - 1, -1, -1), strict=True))
    places = sorted(firsts.values())[:count]
    rows = [holders[place] for place in places]
    ids = [index.ids[row] for row in rows]
    return Candidates(np.array(rows, np.intp), ids, rough[best.take(places)], *_keys(index, ids, match, rules.usable))


def _best(index: Index, rough: Floats, count: int) -> Rows:
    """Best first, then newest. A text that is stored many times over does not crowd out the rest."""
    wording = index.columns.wording[: len(rough)]
    for _ in range(_MOST_CROWDS):
        best = largest(rough, count)
        best = best[rough[best] > -np.inf]
        best = best[np.lexsort((-index.columns.seq[best], -rough[best]))]
        copies = Counter(wording[best].tolist())
        if max(copies.values(), default=0) < count // 4:
            break
        [(crowd, _)] = copies.most_common(1)
        surplus = wording == crowd
        surplus[best[wording[best] == crowd][:_COPIES_KEPT]] = False
        rough[surplus] = -np.inf
    return best


def _keys(index: Index, ids: list[str], match: Match, usable: Mask) -> tuple[Rows, Rows]:
    claims = [index.claims.get(id, ()) for id in ids]
    lengths = list(map(len, claims))
    if max(lengths, default=0) > _MOST_CLAIMS_A_TURN:
        fits = (match.lexical + match.dense) * usable
        claims = [sorted(each, key=lambda claim: -fits[claim])[:_MOST_CLAIMS_A_TURN] for each in claims]
        lengths = list(map(len, claims))
    keys, owners = np.fromiter(chain.from_iterable(claims), np.intp), np.arange(len(ids)).repeat(lengths)
    kept = usable[keys]
    return keys[kept], owners[kept]


def _rough_scores(index: Index, query: Query, match: Match, rules: Eligibility) -> Floats:
    """The signals that cost a few passes over the store, weighted about as a linear fit weighs them."""
    columns, rows = index.columns, slice(len(rules.usable))
    form, before, after = columns.form[rows], columns.before[rows], columns.after[rows]
    own = match.lexical + 2.4 * match.dense
    previous, following = own.take(before), own.take(after)
    around = np.maximum(np.maximum(previous, following), np.maximum(previous.take(before), following.take(after)))
    answered = previous * (columns.traits.take(before) & _ASKS)
    topical = (match.by_conversation / (match.by_conversation + 1.5) @ match.weight).astype(np.float32)
    # A memory with no conversation is taken to be in one that matches as it does.
    setting = np.maximum(0.3 * around + 1.2 * topical.take(columns.conversation[rows]), 0.4 * own)
    rough: Floats = own + setting + 0.3 * answered + columns.promise[rows]
    if match.names:
        rough += spoken_by(index, rows, match.names)
        rough[match.naming] += 0.7 * (form[match.naming] >= Form.DOCUMENT)
    if query.bearings:
        rough += match.limiting
    if query.windows:
        rough += 1.4 * closeness(query, columns.occurred[rows])
    if "yours" not in query.cues:
        rough -= form == Form.REPLY
    # A claim that has ended may still lead to its turn, or to the claim that replaced it.
    rough[~(rules.eligible | (rules.usable & rules.ended))] = -np.inf
    return rough
