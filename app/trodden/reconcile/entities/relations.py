"""What someone is to someone else: "brother", "boss"."""

import tomllib
from importlib.resources import files

_DATA = tomllib.loads(files(__package__).joinpath("relations.toml").read_text("utf-8"))
_USUAL: dict[str, str] = {word: usual for usual, words in _DATA["synonyms"].items() for word in words}
_TOGETHER = tuple(map(frozenset, _DATA["rules"]["together"]))
SINGLE: frozenset[str] = frozenset(_DATA["rules"]["single"])
MANY: frozenset[str] = frozenset(_DATA["rules"]["many"])


def usual(relation: str) -> str:
    word = relation.casefold().replace("_", " ").strip()
    return _USUAL.get(word, word)


def compatible(a: str, b: str) -> bool:
    """One person can be both. "Older brother" is a brother, and is not a "younger brother"."""
    if a.endswith(f" {b}") or b.endswith(f" {a}"):
        return True
    return a == b or any(a in group and b in group for group in _TOGETHER)
