"""A clause in the third person, with its pronouns resolved."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from spacy.tokens import Token

from trodden.domain.claim import USER
from trodden.extract.words import is_past, listed

_IRREGULAR = {"am": "is", "are": "is", "be": "is", "have": "has", "do": "does", "go": "goes", "were": "was"}
_AFTER_THEY = {"am": "are", "was": "were"}
_THEY = {"i": "they", "me": "them", "my": "their", "mine": "theirs", "myself": "themselves"}
_THEY |= {"we": "they", "us": "them", "our": "their", "ours": "theirs", "ourselves": "themselves"}
FIRST_PERSON = frozenset(_THEY)
_ASIDES = frozenset(
    {"actually", "honestly", "literally", "definitely", "totally", "absolutely", "really", "basically", "lol", "haha"}
)


def shown(name: str) -> str:
    """A subject as a sentence names it."""
    return f"the {name}" if name == USER or name.startswith(f"{USER}'s ") else name


def third_person(verb: str) -> str:
    lowered = verb.lower()
    if lowered in _IRREGULAR:
        return _IRREGULAR[lowered]
    if lowered in listed("auxiliaries") or is_past(lowered) or not lowered.isalpha():
        return lowered
    if lowered.endswith(("s", "sh", "ch", "x", "z")):
        return f"{lowered}es" if not lowered.endswith("s") or lowered.endswith(("ss", "us")) else lowered
    return f"{lowered[:-1]}ies" if lowered.endswith("y") and lowered[-2:-1] not in "aeiou" else f"{lowered}s"


def _after_they(verb: str) -> str:
    return _AFTER_THEY.get(verb, verb)


def sentence(text: str) -> str:
    text = text.replace('"', "") if text.count('"') % 2 else text
    text = text if text.count("(") == text.count(")") else text.replace("(", "").replace(")", "")
    return f"{text[0].upper()}{text[1:].rstrip('.')}."


@dataclass(frozen=True, slots=True)
class Voice:
    speaker: str
    named: bool
    """The speaker is the sentence's subject, so that "they" can only be the speaker."""
    resolved: Mapping[int, str]
    """Words to put in place of some tokens, by position."""

    def say(self, tokens: Sequence[Token], *, singular: bool = False) -> str:
        """`singular` makes the first verb agree with a subject in the third person."""
        changes = dict(self.resolved)
        if singular:
            changes |= _agreeing(tokens, third_person)
        for at, token in enumerate(tokens):
            if token.lower_ in _THEY and token.text != "US" and token.pos_ != "NOUN":
                changes[token.i] = self._speaker(token.lower_)
                if token.lower_ == "i":
                    changes |= _agreeing(tokens[at + 1 :], _after_they if self.named else third_person)
            elif token.lower_ == "'s" and token.pos_ in ("AUX", "VERB"):
                perfect = token.dep_ == "aux" and token.head.tag_ != "VBG"
                changes[token.i] = " has" if perfect else " is"
        kept = [word for word in tokens if word.lower_ not in _ASIDES]
        spaced = (
            changes.get(word.i, word.text) + (word.whitespace_ if following.i == word.i + 1 else " ")
            for word, following in zip(kept, [*kept[1:], *kept[-1:]], strict=True)
        )
        return " ".join("".join(spaced).split()).replace(" ,", ",").replace("can not", "cannot").strip(", ")

    def _speaker(self, pronoun: str) -> str:
        if self.named or pronoun.endswith(("self", "selves")):
            return _THEY[pronoun]
        name = shown(self.speaker)
        if pronoun in ("we", "us"):
            return f"{name} and others"
        return f"{name}'s" if pronoun in ("my", "mine", "our", "ours") else name


def _agreeing(tokens: Sequence[Token], agree: Callable[[str], str]) -> dict[int, str]:
    skipped = listed("adverbs") | {"no", "longer", "never", "not", ","}
    verb = next(
        (word for word in tokens if word.lower_ not in skipped and (word.pos_ != "ADV" or word.dep_ == "ROOT")), None
    )
    if verb is None or (verb.tag_ == "VBD" and verb.lower_ not in ("was", "were")) or verb.tag_ == "VBG":
        return {}
    joined = [
        word
        for word in verb.conjuncts
        if word.i > verb.i
        and word.tag_ in ("VBP", "VB")
        and word.nbor(-1).pos_ in ("CCONJ", "PUNCT", "ADV")
        and not any(left.dep_ in ("nsubj", "aux") for left in word.lefts)
    ]
    return {word.i: agree(word.lower_) for word in (verb, *joined)}
