"""The canonical attributes of a claim, and the kinds of value that they hold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from trodden.extract.words import find_words, load, stem, stemmed, stems

Holds = Literal["one", "usually one", "many"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Attribute:
    """The fields are explained in attributes.toml."""

    meaning: str
    holds: Holds
    identity: bool = False
    lasting: bool = False
    aliases: str = ""
    nouns: str = ""
    says: str = ""
    verbs: Sequence[str] = ()
    opposites: Sequence[str] = ()
    starts: Sequence[str] = ()
    ends: Sequence[str] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ValueKind:
    """The fields are explained in kinds.toml."""

    holds: Holds
    members: str
    names: str = ""
    attribute: str | None = None
    proper: bool = False


ATTRIBUTES: Mapping[str, Attribute] = {name: Attribute(**row) for name, row in load("attributes").items()}
KINDS: Mapping[str, ValueKind] = {name: ValueKind(**row) for name, row in load("kinds").items()}

_CANONICAL = {stems(alias): name for name, row in ATTRIBUTES.items() for alias in (name, *row.aliases.split())}
_MEMBERS = {stems(member): name for name, kind in KINDS.items() for member in kind.members.split()}
_LONGEST_MEMBER = max(map(len, _MEMBERS))


def canonical(name: str) -> str:
    """The vocabulary's name for an attribute, or else the name itself in snake case."""
    words = [word[0].casefold() for word in find_words(name.replace("_", " "))]
    return _CANONICAL.get(tuple(map(stem, words)), "_".join(words) or "description")


def holds(attribute: str) -> Holds:
    """An attribute outside the vocabulary holds one value, unless its name is a plural, a verb or a kind of peer."""
    if attribute in ATTRIBUTES:
        return ATTRIBUTES[attribute].holds
    words = attribute.split("_")
    if stem(words[0]) == stem("favourite") and not _ends_in_s(words[-1]):
        return "one"
    several = stem(words[-1]) in stemmed("peers", "pets", "siblings") and words[0] != "best"
    return "many" if several or _ends_in_s(words[-1]) or words[-1].endswith("ed") else "one"


def _ends_in_s(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is", "os", "hours"))


def find_kinds(words: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """Each known value among these stems: its kind, and where it starts and ends."""
    start = 0
    while start < len(words):
        ends = range(min(len(words), start + _LONGEST_MEMBER), start, -1)
        end = next((end for end in ends if tuple(words[start:end]) in _MEMBERS), None)
        if end:
            yield _MEMBERS[tuple(words[start:end])], start, end
        start = end or start + 1
