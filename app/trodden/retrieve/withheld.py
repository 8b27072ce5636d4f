"""Counts the hidden pieces that bear on a question, so that an agent can ask for consent."""

from collections import Counter

from trodden.domain.memory import Category
from trodden.retrieve.arrays import largest
from trodden.retrieve.eligibility import judge
from trodden.retrieve.index import Index
from trodden.retrieve.matching import match
from trodden.retrieve.query import Query

_LEAST_FIT = 0.2
_WORDS_WEIGHT = 0.35
_WITHIN_BEST = 0.25
_MOST = 50


def count_withheld(index: Index, query: Query) -> dict[Category, int]:
    """`index` holds the hidden spans and claims. Those that share a source turn count once in a category."""
    if not len(index):
        return {}
    rules = judge(index, query)
    matched = match(index, query, rules.usable, rules.eligible)
    fits = (matched.dense + _WORDS_WEIGHT * matched.lexical) * rules.eligible
    # The nearest of many unrelated pieces is nearer than the nearest of a few.
    least = max(_LEAST_FIT + 0.02 * (len(index).bit_length() - 1), fits.max() - _WITHIN_BEST)
    fits[matched.limiting & rules.eligible] = max(least, fits.max())
    rows = largest(fits, _MOST)
    counts: Counter[Category] = Counter()
    counted: set[tuple[Category, str]] = set()
    pieces = map(index.at, rows[fits[rows] >= least].tolist())
    for piece in sorted(pieces, key=lambda piece: (-len(piece.sources), piece.seq)):
        origins = [source.episode_id for source in piece.sources] or [piece.id]
        for category in piece.sensitivity:
            keys = {(category, origin) for origin in origins}
            counts[category] += counted.isdisjoint(keys)
            counted |= keys
    return dict(sorted(counts.items()))
