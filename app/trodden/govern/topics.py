"""Which claims and sentences a request to forget names."""

import re
from dataclasses import dataclass, replace
from functools import cache

from trodden.domain.claim import USER
from trodden.domain.record import Record
from trodden.govern.wordlists import sections
from trodden.retrieve.words import terms_of, tokens

_OWN = re.compile(r"(?:my|our) (?:(?P<former>old|previous|former)|current|new|exact)? ?", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_STEM_LETTERS = 4
_LONGEST_MODIFIER = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Topic:
    names: tuple[frozenset[int], ...]
    """The terms of each of its names."""
    needles: tuple[str, ...]
    """A text that names it holds one of these."""
    speaker: str | None
    own: bool
    """Whether it is the speaker's own: "my address" is not "my sister's address"."""
    former: bool
    attributes: frozenset[str] = frozenset()
    phrases: tuple[str, ...] = ()
    unless: frozenset[str] = frozenset()

    def names_claim(self, claim: Record) -> bool:
        about_speaker = (claim.subject or USER).casefold() in (USER, (self.speaker or USER).casefold())
        if about_speaker and claim.attribute in self.attributes:
            return True
        if self.own and about_speaker and claim.subject and not self.attributes:
            return self._in(claim.text) or self._in((claim.attribute or "").replace("_", " "))
        return self.names_sentence(claim.text, (USER, "i", "we", "my", "our"))

    def names_sentence(self, text: str, selves: tuple[str, ...]) -> bool:
        """`selves` are the words by which the text would refer to the speaker."""
        if not self.own:
            return self._in(text)
        words = tokens(text)
        selves += tuple(tokens(self.speaker or ""))
        for at, word in enumerate(words):
            if word.removesuffix("'s").partition("'")[0] in selves:
                following = words[at + 1 : at + 2 + _LONGEST_MODIFIER + max(map(len, self.names))]
                owns = word in ("my", "our", "your") or word.endswith("'s")
                if self._owned(following) if owns else self._stated(following):
                    return True
        return False

    def _in(self, text: str) -> bool:
        terms = set(terms_of(text))
        return any(name <= terms for name in self.names)

    def _owned(self, following: list[str]) -> bool:
        for count, word in enumerate(following, 1):
            if self._in(" ".join(following[:count])):
                return True
            if word in self.unless or word.endswith("'s") or not terms_of(word):
                break
        return False

    def _stated(self, following: list[str]) -> bool:
        said = " ".join(word.removesuffix("s") for word in following)
        return any(
            f" {' '.join(w.removesuffix('s') for w in phrase.split())} " in f" {said} " for phrase in self.phrases
        )


def read_topic(words: str, speaker: str | None) -> Topic | None:
    """None when the words name nothing in particular."""
    own = _OWN.match(words)
    name = " ".join(tokens(words[own.end() :] if own else words)).replace("i'm", "i am")
    topic = Topic(
        names=(frozenset(terms_of(name)) - set(terms_of(USER)),),
        needles=(_needle(words[own.end() :] if own else words),),
        speaker=speaker,
        own=own is not None,
        former=bool(own and own["former"]),
    )
    if name in _synonyms() and (own or " i " in name or " we " in name):
        names, entries = _synonyms()[name]
        nouns = [other for other in names if " i " not in other and " we " not in other]
        phrases = tuple(entry for entry in entries if entry[0] not in "@!")
        return replace(
            topic,
            names=tuple(terms for noun in nouns if (terms := frozenset(terms_of(noun)))),
            needles=tuple({_needle(text) for text in (*nouns, *phrases)}),
            own=True,
            attributes=frozenset(entry[1:] for entry in entries if entry[0] == "@"),
            phrases=phrases,
            unless=frozenset(entry[1:] for entry in entries if entry[0] == "!"),
        )
    return topic if topic.names[0] else None


def _needle(text: str) -> str:
    """The start of its longest word, which its other forms share."""
    return max((word for word in _WORD.findall(text) if terms_of(word)), key=len, default=text)[:_STEM_LETTERS]


@cache
def _synonyms() -> dict[str, tuple[list[str], tuple[str, ...]]]:
    groups = [(heading.split(" | "), entries) for heading, entries in sections("topics").items()]
    return {name: group for group in groups for name in group[0]}
