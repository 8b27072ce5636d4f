"""A question, read once: its terms, its vectors and the times that it names. Needs no index."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from trodden.domain.entry import Vector
from trodden.domain.errors import Invalid
from trodden.domain.question import Question
from trodden.providers.embedder import QUERY_TOKENS, Embedder
from trodden.retrieve.cues import Window, read_bearings, read_cues, read_windows
from trodden.retrieve.words import content_words, hash_words, in_first_person, near_spellings, sound_of, tokens

_MOST_TERMS = 48
_MOST_DOUBTFUL_WORDS = 3
_ENDS = 300
"""Characters read from each end of a long query, where the question in a pasted text nearly always is."""
_PIECE = re.compile(r"\S+")


class Word(NamedTuple):
    term: int
    piece: int
    """The row of `Query.pieces` that it came from, or -1 if the model did not read that far."""
    is_name: bool
    is_time: bool
    doubtful: str | None
    """Its letters, if it may be a typing slip."""
    is_code: bool
    """An identifier, a number or a word that the model does not know. To the model, all such look alike."""
    sound: int
    """`sound_of` it, if it is written with a capital."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    question: Question
    text: str
    """The part of the question that was read."""
    vector: Vector
    pieces: Vector
    """What each run of characters between spaces adds to the vector."""
    floor: float
    words: tuple[Word, ...]
    cues: frozenset[str]
    windows: tuple[Window, ...]
    bearings: tuple[int, ...]

    @property
    def terms(self) -> tuple[int, ...]:
        return tuple(word.term for word in self.words)

    def spellings(self, unheld: Container[int]) -> list[int]:
        """The near spellings of those doubtful words whose terms no memory holds."""
        doubtful = (word.doubtful for word in self.words if word.doubtful and word.term in unheld)
        return [term for letters in doubtful for term in near_spellings(letters)]


def read_query(question: Question, embedder: Embedder) -> Query:
    text = question.text.strip()
    if not text:
        raise Invalid("query is blank. Send the question, or a few words to look for.")
    if len(text) > 2 * _ENDS:
        text = f"{text[-_ENDS:]} {text[:_ENDS]}"
    text = in_first_person(text)
    cues = read_cues(text)
    windows = read_windows(text, question.now, question.zone, future="future" in cues and "past" not in cues)
    pieces = list(_PIECE.finditer(text))
    embedding = embedder.embed_parts([piece[0] for piece in pieces], QUERY_TOKENS, query=True)
    words = _read_words(pieces, len(embedding.parts), windows, embedder)
    return Query(
        question=question,
        text=text,
        vector=embedding.whole,
        pieces=np.concatenate((embedding.parts, np.zeros((1, embedder.dimension), np.float32))),
        floor=embedder.floor,
        words=words,
        cues=cues,
        windows=windows,
        bearings=() if cues & {"past", "yours"} else read_bearings({word.term for word in words}),
    )


def _read_words(
    pieces: list[re.Match[str]], embedded: int, windows: tuple[Window, ...], embedder: Embedder
) -> tuple[Word, ...]:
    words: dict[int, Word] = {}
    doubts = 0
    for place, piece in enumerate(pieces):
        found = content_words(tokens(piece[0]))
        if not found:
            continue
        is_time = bool(windows) and any(window.span.start <= piece.start() < window.span.end for window in windows)
        is_name = place > 0 and piece[0][0].isupper() and pieces[place - 1][0][-1] not in ".?!" and not is_time
        for word, term in zip(found, hash_words(found), strict=True):
            spelled = doubts < _MOST_DOUBTFUL_WORDS and 4 <= len(word) <= 20 and word.isascii() and word.isalpha()
            doubtful = word if spelled and not embedder.knows(word) else None
            doubts += doubtful is not None
            is_code = doubtful is not None or not (is_time or word.isalpha())
            sound = sound_of(word) if piece[0][0].isupper() and not is_time else 0
            row = place if place < embedded else -1
            words.setdefault(term, Word(term, row, is_name, is_time, doubtful, is_code, sound))
    return tuple(islice(words.values(), _MOST_TERMS))
