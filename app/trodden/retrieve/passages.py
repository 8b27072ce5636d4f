"""The sentences of the candidates, and which of each one's best matches the question."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trodden.domain.memory import Span
from trodden.retrieve.arrays import Floats, Rows, starts_of
from trodden.retrieve.index import Index
from trodden.retrieve.matching import Match
from trodden.retrieve.packing import SENTENCE, sentence_cosines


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
        best = self.best[place]
        terms: list[int] = self.terms[self.term_ends[best - 1] if best else 0 : self.term_ends[best]].tolist()
        return terms

    def span(self, place: int) -> Span:
        best = self.best[place]
        return Span(int(self.ends[best - 1]) if best > self.first[place] else 0, int(self.ends[best]))


def read_passages(index: Index, rows: Rows, match: Match, whole: Floats, floor: float) -> Passages:
    """`whole` holds the rows' own cosines, which stand in for those of a text of one sentence."""
    listed = rows.tolist()
    tables = [index.sentences[row] for row in listed]
    table = np.frombuffer(b"".join(tables), SENTENCE)
    counts = np.array([len(each) for each in tables]) // SENTENCE.itemsize
    first, owner = starts_of(counts), np.arange(len(rows)).repeat(counts)
    scales = table["scale"].astype(np.float32)
    embedded = scales.nonzero()[0]
    cosines = whole[owner] * np.where(counts == 1, 1, 0.7).astype(np.float32)[owner, None]
    halves = b"".join([index.sentence_vectors[row] for row in listed])
    cosines[embedded] = (sentence_cosines(halves, scales[embedded], match.probes) - floor) / (1 - floor)

    text, term_ends = index.terms_at(listed), table["terms"].cumsum(dtype=np.intp)
    equal = text == np.array(match.terms, np.uint32)[:, None]
    places = equal.any(axis=0).nonzero()[0]
    terms = equal[:, places].argmax(axis=0) if len(places) else places
    sentences = term_ends.searchsorted(places, "right")
    held = np.zeros((len(table) + 1, len(match.terms)), bool)
    held[sentences, terms] = True
    coverage = held[:-1] @ match.weight
    continues = np.ones(len(table), bool)
    continues[first - 1] = False
    pairs = (held[:-1] | (held[1:] & continues[:, None])) @ match.weight
    adjacent = (places[1:] - places[:-1] == 1) & (terms[1:] - terms[:-1] == 1) & (sentences[1:] == sentences[:-1])
    phrases = np.zeros((len(rows), len(match.terms)), bool)
    phrases[owner[sentences[1:][adjacent]], terms[1:][adjacent]] = True

    quality = coverage + cosines[:, 0]
    best = np.lexsort((-quality, owner))[first]
    return Passages(
        cosines=np.maximum.reduceat(cosines, first),
        coverage=np.maximum.reduceat(coverage, first),
        pair_coverage=np.maximum.reduceat(pairs, first),
        phrases=phrases.sum(axis=1) / max(len(match.terms) - 1, 1),
        closing=quality[first + counts - 1],
        traits=table["traits"][best],
        best=best,
        first=first,
        ends=table["end"],
        terms=text,
        term_ends=term_ends,
    )
