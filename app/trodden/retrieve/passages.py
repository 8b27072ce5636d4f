"""The sentences of the candidates, and which of each one's best matches the question."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trodden.domain.memory import Span
from trodden.retrieve.arrays import Floats, Rows, starts_of
from trodden.retrieve.index import Index
from trodden.retrieve.matching import Match
from trodden.retrieve.packing import SENTENCE, sentence_cosines

_STAND_IN = np.array([[1], [1], [0.7]], np.float32)
"""How much of a text's cosine goes to a sentence with no vector, by the number of sentences."""


@dataclass(frozen=True, slots=True)
class Passages:
    """The fields up to `first` have one item a row; the rest run over all the rows' sentences."""

    cosines: Floats
    """The best of any sentence, for each probe."""
    coverage: Floats
    """The most of the question that one sentence holds."""
    pair_coverage: Floats
    """The same, for two sentences in a row."""
    phrases: Floats
    """The share of the question's neighbouring words that are neighbours here too."""
    closing: Floats
    """How well the last sentence matches."""
    traits: NDArray[np.uint8]
    """Those of the best sentence."""
    best: Rows
    first: Rows
    ends: NDArray[np.uint32]
    terms: NDArray[np.uint32]
    term_ends: Rows

    def best_terms(self, place: int) -> list[int]:
        best, ends = self.best.item(place), self.term_ends
        terms: list[int] = self.terms[ends.item(best - 1) if best else 0 : ends.item(best)].tolist()
        return terms

    def span(self, place: int) -> Span:
        best = self.best.item(place)
        return Span(self.ends.item(best - 1) if best > self.first.item(place) else 0, self.ends.item(best))


def read_passages(index: Index, rows: Rows, match: Match, whole: Floats, floor: float) -> Passages:
    """`whole` holds the rows' own cosines, which stand in for those of a text of one sentence."""
    listed = rows.tolist()
    tables = [index.sentences[row] for row in listed]
    table = np.frombuffer(b"".join(tables), SENTENCE)
    counts = np.fromiter(map(len, tables), np.intp, len(tables)) // SENTENCE.itemsize
    first, owner = starts_of(counts), np.arange(len(rows)).repeat(counts)
    scales = table["scale"].astype(np.float32)
    embedded = scales.nonzero()[0]
    cosines = (whole * _STAND_IN.take(counts, axis=0, mode="clip")).repeat(counts, axis=0)
    halves = b"".join([index.sentence_vectors[row] for row in listed])
    cosines[embedded] = (sentence_cosines(halves, scales[embedded], match.probes) - floor) / (1 - floor)

    text, term_ends = index.terms_at(listed), table["terms"].cumsum(dtype=np.intp)
    terms, places = np.divmod((text == np.array(match.terms, np.uint32)[:, None]).ravel().nonzero()[0], len(text))
    in_order = places.argsort()
    terms, places = terms[in_order], places[in_order]
    sentences = np.asarray(term_ends.searchsorted(places, "right"))
    held = np.zeros((len(table) + 1, len(match.terms)), np.float32)
    held[sentences, terms] = 1
    following = held[1:].copy()
    following[first - 1] = 0
    coverage, pairs = held[:-1] @ match.weight, np.maximum(held[:-1], following) @ match.weight
    # Neighbours in one sentence and in the question are the only pairs whose keys differ by exactly this.
    keys = ((sentences + places) << 8) + terms
    adjacent = (keys[1:] - keys[:-1] == 257).nonzero()[0]
    phrases = np.zeros((len(rows), len(match.terms)), np.float32)
    phrases[owner[sentences[adjacent]], terms[adjacent]] = 1 / max(len(match.terms) - 1, 1)

    quality = coverage + cosines[:, 0]
    best = np.lexsort((-quality, owner))[first]
    return Passages(
        cosines=np.maximum.reduceat(cosines, first),
        coverage=np.maximum.reduceat(coverage, first),
        pair_coverage=np.maximum.reduceat(pairs, first),
        phrases=np.add.reduce(phrases, axis=1),
        closing=quality[first + counts - 1],
        traits=table["traits"][best],
        best=best,
        first=first,
        ends=table["end"],
        terms=text,
        term_ends=term_ends,
    )
