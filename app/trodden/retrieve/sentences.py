"""Splits text into sentences, and notes what kind of thing each one says."""

import re
from dataclasses import dataclass
from enum import IntFlag
from pathlib import Path

from trodden.retrieve.words import content_words, hash_words, tokens

LONGEST = 400
"""Characters. Longer runs are cut at a space, so any sentence fits in a small context."""

_END = re.compile(r"""(?<![.!?])[.!?]++["'”’)]*+\s++|[。！？]++\s*+|\n\s*+""")
_ABBREVIATION = re.compile(r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Jr|vs|e\.g|i\.e|[A-HJ-Z])|(?:^|\n)\s*\d{1,2})\Z")
_NAME = re.compile(r"[a-z] [\"“]?[A-Z][a-z]")
_DIGIT = re.compile(r"\d")


class Trait(IntFlag):
    ASKS = 1
    FIRST_PERSON = 2
    SECOND_PERSON = 4
    TIME = 8
    NUMBER = 16
    NAME = 32
    PAST = 64
    POINTS_BACK = 128


_TRAIT_WORDS = [
    (int(Trait[name]), frozenset(words))
    for name, *words in map(str.split, Path(__file__).with_name("trait_words.txt").read_text().splitlines())
]


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    terms: list[int]
    traits: int


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Spans that cover the text with no gaps; at least one."""
    ends = [
        found.end()
        for found in _END.finditer(text)
        if found[0] != ". " or not _ABBREVIATION.search(text, max(0, found.start() - 6), found.start())
    ]
    spans: list[tuple[int, int]] = []
    start = 0
    for end in (*ends, len(text)):
        while end - start > LONGEST:
            cut = text.rfind(" ", start + LONGEST // 2, start + LONGEST) + 1 or start + LONGEST
            spans.append((start, cut))
            start = cut
        if end > start:
            spans.append((start, end))
            start = end
    return spans or [(0, 0)]


def read_sentences(text: str) -> list[Sentence]:
    return [_read(text[start:end], start, end) for start, end in split_sentences(text)]


def _read(text: str, start: int, end: int) -> Sentence:
    found = tokens(text)
    traits = 0
    for trait, words in _TRAIT_WORDS:
        if not words.isdisjoint(found):
            traits |= trait
    seen = (
        (Trait.ASKS, "?" in text[-6:] or "？" in text[-6:]),
        (Trait.NUMBER, _DIGIT.search(text, 2)),
        (Trait.NAME, _NAME.search(text)),
        (Trait.PAST, "ed " in text),
    )
    for flag, present in seen:
        if present:
            traits |= flag.value
    return Sentence(start, end, hash_words(content_words(found)), traits)
