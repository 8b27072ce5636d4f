"""The people and things that a clause names, and what its pronouns stand for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from spacy.tokens import Token

from trodden.domain.claim import Mention
from trodden.extract.attributes import KINDS, find_kinds
from trodden.extract.dates import MONTHS, WEEKDAYS
from trodden.extract.words import FUNCTION_WORDS, RELATIONS, listed, stem, stemmed, stems

MentionKind = Literal["person", "place", "organisation", "thing"]
_LABELS: dict[str, MentionKind] = {
    "PERSON": "person",
    "GPE": "place",
    "LOC": "place",
    "FAC": "place",
    "ORG": "organisation",
}
_PLACES = ("city", "district", "region", "country")
_NO_NAMES = FUNCTION_WORDS | listed("openers") | {*MONTHS, *WEEKDAYS, *(f"{day}s" for day in WEEKDAYS)}
_GENDERS = {"he": "female", "him": "female", "his": "female", "she": "male", "her": "male"}
"""The relations that each pronoun cannot stand for."""


@dataclass(frozen=True, slots=True)
class Found:
    mention: Mention
    first: int
    last: int


@dataclass(slots=True)
class Discourse:
    """Who is speaking, and who and what was last spoken of."""

    speaker: str
    lexicon: frozenset[str]
    """The words that the parser knows. Any other is likely a name."""
    people: list[Mention] = field(default_factory=list)
    thing: str | None = None
    plural: bool | None = False

    def person(self, pronoun: str) -> Mention | None:
        unfit = stemmed(_GENDERS[pronoun])
        return next((one for one in reversed(self.people) if not unfit & set(stems(one.relation or ""))), None)

    def note(self, mentions: Sequence[Mention]) -> None:
        # A subject is the likeliest to be meant, so it goes last.
        people = sorted(
            (one for one in mentions if one.kind == "person" or one.relation), key=lambda one: one.is_subject
        )
        self.people = [*self.people, *people][-4:]


def find_mentions(tokens: Sequence[Token], speaker: str) -> list[Found]:
    found: list[Found] = []
    for token in tokens:
        if not (found and token.i <= found[-1].last) and (
            one := _relation(token, tokens, speaker) or _name(token, tokens)
        ):
            if one.mention.relation and found and found[-1].last >= one.first:
                found.pop()
            found.append(one)
    return found


def _is_name(token: Token) -> bool:
    if token.lower_ in _NO_NAMES or not token.text[0].isalpha() or stem(token.text) in RELATIONS:
        return False
    return token.pos_ == "PROPN" or (token.text[0].isupper() and token.i > 0 and token.pos_ in ("NOUN", "ADJ", "X"))


def _run(start: Token, tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.i >= start.i:
            if not (_is_name(token) or (token.i > start.i and token.text == "." and token.nbor(-1).lower_ == "dr")):
                return
            yield token


def _relation(token: Token, tokens: Sequence[Token], speaker: str) -> Found | None:
    """ "My brother Tom", "Ana's boss", "a dog named Rex"."""
    if stem(token.text) not in RELATIONS or token.pos_ not in ("NOUN", "PROPN") or token.tag_ == "NNS":
        return None
    doc = token.doc
    before = [word for word in doc[max(0, token.i - 3) : token.i] if word.i >= tokens[0].i]
    owning = next((word for word in reversed(before) if word.lower_ in ("my", "our", "'s")), None)
    rest = [word for word in tokens if word.i > token.i]
    if rest and rest[0].pos_ == "NOUN" and token.dep_ == "compound" and rest[0].dep_ not in ("nsubj", "appos"):
        return None
    called = bool(rest) and rest[0].lower_ in ("named", "called")
    rest = rest[1:] if called or (rest and rest[0].text == "," and rest[1:] and rest[1].dep_ == "appos") else rest
    name = list(_run(rest[0], rest)) if rest else []
    name = name or (rest[:1] if called else [])
    if owning is None and not (name and any(word.lower_ in ("a", "an") for word in before)):
        return None
    if owning is not None and any(word.pos_ in ("ADP", "VERB", "CCONJ") for word in doc[owning.i + 1 : token.i]):
        return None
    theirs = owning is not None and owning.lower_ == "'s" and owning.i > 0
    owner = doc[owning.i - 1].text if owning is not None and theirs else speaker
    if theirs and stem(owner) in RELATIONS:
        owner = f"{speaker}'s {owner}"
    mention = Mention(name=_titled(name) or None, kind="person", relation=token.lower_, owner=owner)
    return Found(mention, owning.i if owning is not None else token.i, (name or [token])[-1].i)


def _name(token: Token, tokens: Sequence[Token]) -> Found | None:
    after = next((word for word in tokens if word.i == token.i + 1), None)
    numbered = after is not None and after.text.isdigit() and after.head == token and token.tag_ in ("NN", "NNP")
    if after is not None and numbered and token.lower_ not in _NO_NAMES:
        return Found(Mention(name=f"{token.text.title()} {after.text}", kind="thing"), token.i, after.i)
    name = list(_run(token, tokens))
    if not name:
        return None
    text = token.doc[token.i : name[-1].i + 1].text
    kinds = [kind for kind, _, _ in find_kinds(stems(text))]
    if name[-1].ent_type_ in ("NORP", "LANGUAGE", "DATE", "TIME") and token.dep_ != "nsubj":
        return None
    kind = _LABELS.get(name[-1].ent_type_, "thing")
    if kinds and (kinds[0] in _PLACES or KINDS[kinds[0]].attribute):
        kind = "place" if kinds[0] in _PLACES else "thing"
    if text.islower() and kind == "thing" and name[-1].dep_ != "nsubj":
        return None
    return Found(Mention(name=_titled(name) if kind != "thing" else text, kind=kind), token.i, name[-1].i)


def _titled(name: Sequence[Token]) -> str:
    text = "".join(word.text_with_ws for word in name).strip()
    return text.title() if text.islower() else text


def noun_phrase(token: Token) -> list[Token]:
    """A noun with the words before it that belong to it."""
    return list(token.doc[token.left_edge.i : token.i + 1])
