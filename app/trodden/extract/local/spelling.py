"""Typing slips in the words that carry a claim's meaning: "i liev in leeds", "alergic"."""

from dataclasses import replace

from trodden.extract.attributes import ATTRIBUTES
from trodden.extract.local.sentences import Sentence, Word
from trodden.extract.words import listed

_SHORTEST = 4
# A short unknown word is more often a name than a slip, unless it stands where the verb does.
_SHORTEST_ANYWHERE = 7


def _slips(word: str) -> set[str]:
    """The word with one letter dropped or doubled, or two swapped."""
    places = range(1, len(word))
    dropped = {word[:at] + word[at + 1 :] for at in places}
    doubled = {word[: at + 1] + word[at:] for at in places}
    return dropped | doubled | {word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :] for at in places}


def _key_words() -> list[str]:
    phrases = (phrase for row in ATTRIBUTES.values() for phrase in (*row.verbs, *row.starts, *row.ends, *row.opposites))
    words = {word for phrase in phrases for word in phrase.replace("|", " ").split()}
    return sorted(word for word in words | listed("roles", "often_mistyped") if len(word) >= _SHORTEST)


_MEANT = {slip: word for word in _key_words() for slip in _slips(word) if len(slip) >= _SHORTEST - 1}


def respelled(sentence: Sentence, lexicon: frozenset[str]) -> Sentence:
    words: list[Word] = []
    for word in sentence.words:
        as_verb = not words or words[-1].bare in ("i", "we") or words[-1].bare in listed("adverbs")
        likely = len(word.bare) >= _SHORTEST_ANYWHERE or (as_verb and (words or len(word.bare) > _SHORTEST))
        slipped = likely and word.text.islower() and word.bare in _MEANT and word.bare not in lexicon
        words.append(replace(word, text=word.text.replace(word.bare, _MEANT[word.bare])) if slipped else word)
    return Sentence(tuple(words))
