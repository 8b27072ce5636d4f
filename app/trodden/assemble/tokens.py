"""Counts tokens without a tokenizer, erring high, since the caller's model is unknown."""

import math
import re

from trodden.retrieve.words import STOP_WORDS

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{4,}|[jqxz]")
_FREE_SPACE = re.compile(r" (?=[!-/:-~])")
_ENGLISH = STOP_WORDS - {"a", "i", "in", "on", "no", "me", "so", "as", "do", "am", "an", "to", "was", "is", "of", "we"}


def count_tokens(line: str) -> int:
    """Letters are charged by the word. Every other byte is a token, which no byte-level tokenizer exceeds."""
    words = _WORD.findall(line)
    others = len(line.encode(errors="replace")) - sum(map(len, words)) - len(_FREE_SPACE.findall(line))
    # Tokenizers hold most English words whole, and cut those of other languages into pieces of two or three letters.
    english = 10 * sum(word in _ENGLISH for word in words) > len(words)
    cost = 0.0
    for word in words:
        if word.islower():
            cost += 1 if word in STOP_WORDS else max(1, len(word) / (4.2 if english and len(word) < 13 else 2.2))
        else:
            cost += max(1, len(word) / (1.4 if word.isupper() else 2.6 if english else 2.2))
    return math.ceil(cost + 0.5 * sum(map(len, _CONSONANTS.findall(line)))) + others
