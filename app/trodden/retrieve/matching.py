"""How every row matches the question's words and meaning. This is the only work that grows with the store."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trodden.domain.entry import Vector
from trodden.providers.embedder import unit
from trodden.retrieve.arrays import Floats, Mask, Rows, largest
from trodden.retrieve.columns import Form, sign_bits
from trodden.retrieve.index import Index
from trodden.retrieve.postings import Found
from trodden.retrieve.query import Query, Word
from trodden.retrieve.sentences import Trait
from trodden.retrieve.words import near_spellings

# BM25's constants. The usual length is fixed by form, so a part of a store scores as it would in the whole.
_SATURATION, _LENGTH_EFFECT = 1.2, 0.5
_USUAL_LENGTH = np.full(Form.POINTER + 1, 16, np.float32)
_USUAL_LENGTH[[Form.REPLY, Form.DOCUMENT, Form.SUMMARY]] = 100, 60, 60
_LONGEST = 4
"""Times the usual length. Past it a text is not marked down further, or one fact in a book could not be found."""
_EXACT_UP_TO = 700
_RESCORED = 300
_MOST_LIMITING = 12


@dataclass(frozen=True, slots=True)
class Match:
    words: list[Word]
    """The question's words, without the names of speakers."""
    terms: list[int]
    """Their terms, with slips mended."""
    frequency: Floats
    rarity: Floats
    weight: Floats
    """Each term's share of the question, by its rarity and by how much the model makes of it. Sums to 1."""
    names: list[int]
    naming: Rows
    """The rows whose text holds one of `names`."""
    by_conversation: Rows
    """How many turns of each conversation hold each term. Conversation 0 stands for none."""
    counts: NDArray[np.uint8]
    """By term, then row."""
    lexical: Floats
    probes: Vector
    """By column: the question without speakers' names; the whole of it; its rare words; then each word."""
    dense: Floats
    size: int
    limiting: Mask
    """The rows in which the user says something that holds one of the query's bearings."""


def match(index: Index, query: Query, usable: Mask, eligible: Mask) -> Match:
    size = max(index.corpus.size if index.corpus else 0, len(index))
    terms, found = _look_up(index, query)
    named = np.array([term in index.speakers for term in terms], bool)
    names = [term for term, is_name in zip(terms, named, strict=True) if is_name]
    naming = found.rows[named[found.terms]]
    kept = (~named | named.all()).nonzero()[0]
    frequency = np.bincount(found.terms, minlength=len(terms)).astype(np.float32)
    if index.corpus:
        frequency = np.maximum(frequency, [index.corpus.frequencies.get(term, 0) for term in terms])
    places = np.full(len(terms), -1)
    places[kept] = np.arange(len(kept))
    wanted = (places[found.terms] >= 0) & usable[found.rows]
    found = Found(places[found.terms[wanted]], found.rows[wanted], found.counts[wanted])
    words, frequency = [query.words[place] for place in kept], frequency[kept]
    # The added rows keep a store of five from treating a word that two of them hold as common.
    rarity = np.log((size + 20) / (frequency + 0.5)).astype(np.float32)
    rarity[[word.is_time for word in words]] *= 0.4
    dropped = {word.piece for word, is_name in zip(query.words, named, strict=True) if is_name}
    probes, salience = _probes(query, words, dropped if len(kept) < len(terms) else set(), rarity)
    weight = rarity * salience / max((rarity * salience).sum(), 1e-9)
    counts = np.zeros((len(words), len(usable)), np.uint8)
    counts[found.terms, found.rows] = found.counts
    return Match(
        words=words,
        terms=[terms[place] for place in kept],
        frequency=frequency,
        rarity=rarity,
        weight=weight,
        names=names,
        naming=naming,
        by_conversation=_by_conversation(index, found, len(words)),
        counts=counts,
        lexical=_bm25(index, found, weight),
        probes=probes,
        dense=(_dense(index, probes[:, :1], eligible) - query.floor) / (1 - query.floor) * usable,
        size=size,
        limiting=_limiting(index, query, usable),
    )


def _look_up(index: Index, query: Query) -> tuple[list[int], Found]:
    """The question's terms and their rows. A doubtful word that no row holds gives way to its commonest spelling."""
    terms = list(query.terms)
    found = index.postings.find(terms)
    held = np.bincount(found.terms, minlength=len(terms))
    for place, word in enumerate(query.words):
        if word.doubtful and not held[place]:
            spellings = near_spellings(word.doubtful)
            if len(near := index.postings.find(spellings).terms):
                terms[place] = spellings[np.bincount(near).argmax()]
    return terms, found if tuple(terms) == query.terms else index.postings.find(terms)


def _by_conversation(index: Index, found: Found, terms: int) -> Rows:
    shape = (index.conversations_begun + 1, terms)
    cells = index.columns.conversation[found.rows] * terms + found.terms
    turns = np.bincount(cells, minlength=shape[0] * terms).reshape(shape)
    turns[0] = 0
    return turns


def _limiting(index: Index, query: Query, usable: Mask) -> Mask:
    limiting = np.zeros(len(usable), bool)
    if query.bearings:
        columns, rows = index.columns, index.postings.find(query.bearings).rows
        own = (columns.traits[rows] & Trait.FIRST_PERSON.value > 0) & (columns.form[rows] == Form.SAID)
        rows = rows[usable[rows] & (own | (columns.form[rows] == Form.CLAIM))]
        limiting[rows[largest(columns.seq[rows], _MOST_LIMITING)]] = True
    return limiting


def _probes(query: Query, words: list[Word], dropped: set[int], rarity: Floats) -> tuple[Vector, Floats]:
    topic = unit(query.pieces.sum(axis=0) - query.pieces[list(dropped)].sum(axis=0)) if dropped else query.vector
    each = unit(query.pieces[[word.piece for word in words]])
    rare = unit(((rarity * rarity) @ each).astype(np.float32)) if words else topic
    return np.vstack((topic, query.vector, rare, each)).T.copy(), np.maximum(each @ topic, 0.2)


def _bm25(index: Index, found: Found, weight: Floats) -> Floats:
    columns = index.columns
    length = np.minimum(columns.length[found.rows] / _USUAL_LENGTH[columns.form[found.rows]], _LONGEST)
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
    gains = weight[found.terms] * found.counts * (_SATURATION + 1) / (found.counts + damping)
    return np.bincount(found.rows, gains, len(index.memories)).astype(np.float32)


def _dense(index: Index, probe: Vector, eligible: Mask) -> Floats:
    """Cosines. In a large store they are judged from the signs of the vectors, and only the nearest are worked out."""
    columns, rows = index.columns, slice(len(eligible))
    if len(eligible) <= _EXACT_UP_TO:
        return columns.cosines(rows, probe)[:, 0]
    differing = np.zeros(len(eligible), np.int16)
    for place, word in enumerate(sign_bits(probe.T)[0]):
        differing += np.bitwise_count(columns.signs[rows, place] ^ word)
    # Near zero the cosine is pi times the share of signs that agree, less a half. Guesses are shrunk, being noisy.
    cosines: Floats = (np.float32(index.dimension / 2) - differing) * np.float32(0.75 * np.pi / index.dimension)
    nearest = largest(cosines - ~eligible * np.float32(4), _RESCORED)
    cosines[nearest] = columns.cosines(nearest, probe)[:, 0]
    return cosines
