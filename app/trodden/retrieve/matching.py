"""How every row matches the question's words and meaning. This is the only work that grows with the store."""

from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from trodden.domain.entry import Vector
from trodden.providers.embedder import unit
from trodden.retrieve.arrays import Floats, Mask, Rows, largest
from trodden.retrieve.columns import Form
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
    terms, found, held = _look_up(index, query)
    if index.corpus:
        held = [max(count, index.corpus.frequencies.get(term, 0)) for term, count in zip(terms, held, strict=True)]
    named = [place for place, term in enumerate(terms) if term in index.speakers]
    kept = [place for place in range(len(terms)) if place not in named] or named
    places = np.array([kept.index(place) if place in kept else -1 for place in range(len(terms))], np.intp)[found.terms]
    naming = found.rows[:0] if not named else found.rows if kept is named else found.rows[places < 0]
    wanted = ((places >= 0) & usable[found.rows]).nonzero()[0]
    found = Found(places[wanted], found.rows[wanted], found.counts[wanted])
    words, frequency = [query.words[place] for place in kept], [held[place] for place in kept]
    # The added rows keep a store of five from treating a word that two of them hold as common.
    rarities = [log((size + 20) / (count + 0.5)) for count in frequency]
    rarity = np.array([0.4 * each if word.is_time else each for word, each in zip(words, rarities, strict=True)], "f")
    dropped = set() if kept is named else {query.words[place].piece for place in named}
    probes, salience = _probes(query, words, dropped, rarity)
    weight = rarity * salience / max(rarity @ salience, 1e-9)
    counts = np.zeros((len(words), len(usable)), np.uint8)
    counts[found.terms, found.rows] = found.counts
    return Match(
        words=words,
        terms=[terms[place] for place in kept],
        frequency=np.array(frequency, np.float32),
        rarity=rarity,
        weight=weight,
        names=[terms[place] for place in named],
        naming=naming,
        by_conversation=_by_conversation(index, found, len(words)),
        counts=counts,
        lexical=_bm25(index, found, weight),
        probes=probes,
        dense=(_dense(index, probes[:, :1], eligible) - query.floor) / (1 - query.floor) * usable,
        size=size,
        limiting=_limiting(index, query, usable),
    )


def _look_up(index: Index, query: Query) -> tuple[list[int], Found, list[int]]:
    """The question's terms, their rows and how many each has."""
    terms = list(query.terms)
    found = index.postings.find(terms)
    held = np.bincount(found.terms, minlength=len(terms)).tolist()
    mended = [word.term if count else _meant(index, word) for word, count in zip(query.words, held, strict=True)]
    if mended != terms:
        found = index.postings.find(mended)
        held = np.bincount(found.terms, minlength=len(terms)).tolist()
    return mended, found, held


def _meant(index: Index, word: Word) -> int:
    """For a word that no row holds: the speaker whose name it is a spelling of, or else its commonest near spelling."""
    if word.term in index.speakers:
        return word.term
    if word.sound and (speaker := index.sounds.get(word.sound, 0)) in index.speakers:
        return speaker
    spellings = near_spellings(word.doubtful) if word.doubtful else []
    if word.is_name and (speakers := index.speakers.keys() & spellings):
        return min(speakers)
    if spellings and len(near := index.postings.find(spellings).terms):
        return spellings[np.bincount(near).argmax()]
    return word.term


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
    pieces, topic = query.pieces, query.vector
    if dropped:
        topic = unit(np.array([place not in dropped for place in range(len(pieces))], np.float32) @ pieces)
    each = unit(pieces.take([word.piece for word in words], axis=0))
    rare = unit(np.dot(rarity * rarity, each)) if words else topic
    return np.concatenate(([topic, query.vector, rare], each)).T, np.maximum(each @ topic, 0.2)


def _bm25(index: Index, found: Found, weight: Floats) -> Floats:
    columns = index.columns
    length = np.minimum(columns.length[found.rows] / _USUAL_LENGTH[columns.form[found.rows]], _LONGEST)
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
    gains = weight[found.terms] * found.counts * (_SATURATION + 1) / (found.counts + damping)
    return np.bincount(found.rows, gains, len(index.memories)).astype(np.float32)


def _dense(index: Index, probe: Vector, eligible: Mask) -> Floats:
    """Cosines. In a large store they are judged from the signs of the vectors, and only the nearest are worked out."""
    columns = index.columns
    if len(eligible) <= _EXACT_UP_TO:
        return columns.cosines(np.arange(len(eligible)), probe)[:, 0]
    differing = columns.differing_signs(len(eligible), probe)
    # Near zero the cosine is pi times the share of signs that agree, less a half. Guesses are shrunk, being noisy.
    cosines: Floats = (np.float32(index.dimension / 2) - differing) * np.float32(0.75 * np.pi / index.dimension)
    nearest = largest(cosines - ~eligible * np.float32(4), _RESCORED)
    cosines[nearest] = columns.cosines(nearest, probe)[:, 0]
    return cosines
