"""Contractions and chat spellings, written out."""

import re

from trodden.extract.words import load

_SPELLINGS: dict[str, str] = load("words")["spellings"]
_ENDINGS = {"n't": " not", "'m": " am", "'re": " are", "'ve": " have", "'ll": " will", "'d": " would"}
_WORD = re.compile(r"[\w']+")


def written_out(word: str) -> str:
    word = word.replace("’", "'")
    lowered = word.lower()
    if lowered in _SPELLINGS and not (word.isupper() and len(word) > 1):
        return _SPELLINGS[lowered]
    if "'" not in word:
        return word
    for ending, full in _ENDINGS.items():
        if lowered.endswith(ending) and len(word) > len(ending):
            return written_out(word[: -len(ending)]) + full
    return word


def expand(text: str) -> str:
    return _WORD.sub(lambda word: written_out(word[0]), text.replace("’", "'"))
