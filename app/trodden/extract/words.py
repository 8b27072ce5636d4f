"""English words: their stems and their classes."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import Stemmer

_WORD = re.compile(r"\w+(?:(?:[.:/@+-]|'(?!s\b)|,(?=\d{3}))\w+)*[+#]{0,2}")
# Its own cache is not safe across threads.
_STEMMER = Stemmer.Stemmer("english", 0)


@cache
def load(name: str) -> dict[str, Any]:
    """A data file of this package."""
    return tomllib.loads(files("trodden.extract").joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def _first_for_rest(rows: list[str]) -> dict[str, str]:
    return {word: row.split()[0] for row in rows for word in row.split()[1:]}


_PAST = _first_for_rest(load("words")["irregular"]["verbs"])
_PAST_OF: dict[str, str] = {row.split()[0]: row.split()[1] for row in load("words")["irregular"]["verbs"]}
_BASES = _first_for_rest(load("words")["same"]["words"]) | _PAST


_UNSTEMMED = frozenset(load("words")["classes"]["unstemmed"].split())


def find_words(text: str) -> list[re.Match[str]]:
    return list(_WORD.finditer(text.replace("’", "'")))


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    word = word.casefold()
    word = _BASES.get(word, word)
    return word.removesuffix("s") if word.removesuffix("s") in _UNSTEMMED else str(_STEMMER.stemWord(word))


def stems(text: str) -> tuple[str, ...]:
    return tuple(stem(word[0]) for word in find_words(text.replace("_", " ")))


def is_past(word: str) -> bool:
    """Whether a verb has the form of a past tense or participle."""
    word = word.lower()
    return word in _PAST or (word.endswith("ed") and len(word) > 3 and not word.endswith("eed"))


def past_of(gerund: str) -> str:
    return _PAST_OF.get(stem(gerund), f"{gerund.removesuffix('ing')}ed")


def is_gerund(word: str) -> bool:
    return word.lower().endswith("ing") and stem(word) != word.lower() and not word.lower().endswith("thing")


@cache
def listed(*classes: str) -> frozenset[str]:
    """The words of these classes, as written."""
    return frozenset(word.replace("_", " ") for name in classes for word in load("words")["classes"][name].split())


@cache
def stemmed(*classes: str) -> frozenset[str]:
    """The stems of these classes."""
    return frozenset(" ".join(stems(word)) for word in listed(*classes))


FUNCTION_WORDS = listed("determiners", "prepositions", "conjunctions", "pronouns", "auxiliaries", "adverbs")
RELATIONS = stemmed("female", "male", "peers", "roles", "pets")
