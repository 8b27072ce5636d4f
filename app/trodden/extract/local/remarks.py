"""What a speaker says of themselves that cannot be restated. It is kept in their own words, and is less sure."""

import re

from spacy.tokens import Doc

from trodden.domain.claim import USER, Claim, Turn
from trodden.extract.local.sentences import Sentence
from trodden.extract.local.wording import FIRST_PERSON, sentence, shown
from trodden.extract.words import FUNCTION_WORDS, listed, stem, stemmed

_UNSURE = 0.5
_LONGEST = 20
_LONGEST_QUESTION = 12
_LISTENER = frozenset({"you", "your", "yours", "yourself", "u", "ur", "ya"})
_POINTING = frozenset(
    {"it", "that", "this", "them", "they", "those", "these", "he", "she", "him", "her", "there", "one"}
)
_VERDICTS = frozenset({"yes", "yeah", "yep", "no", "nope", "never", "not", "love", "like", "enjoy"})
_PERSONAL = re.compile(r"(?:you|were|what|which|who|where|when|how|do|does|did|are|is|have|any)\b", re.IGNORECASE)
# These ask what the listener wants or thinks just now.
_CHATTER = re.compile(
    r"\b(?:think|mean|up to|about you|want|need|know|doing|going|me|I|we|help|for you|sure|ready|okay|ok|how are you"
    r"|else|it|that|yours|questions?|error|see|tried)\b",
    re.IGNORECASE,
)


def remark(said: Sentence, doc: Doc, question: Sentence | None, turn: Turn) -> Claim | None:
    """`question` is the one that the sentence answers, if any."""
    bare = {word.bare for word in said.words}
    if len(said.words) > _LONGEST or not _is_plain(bare, doc):
        return None
    asked = question.without_openers().text.rstrip("?!. ") if question else ""
    content = sum(map(_is_content, bare))
    speaker, text = turn.speaker or USER, said.text.rstrip(".!, ")
    if _is_personal(asked) and (content or not bare.isdisjoint(_VERDICTS)):
        text = f'{shown(speaker)}, asked "{asked}?", says: {text}'
    elif _stands_alone(bare, content, doc):
        text = f"{shown(speaker)} says: {text}"
    else:
        return None
    return Claim(
        text=sentence(text),
        span=said.span,
        occurred_at=turn.occurred_at,
        subject=speaker,
        origin=turn.origin,
        confidence=_UNSURE,
        scope=turn.scope,
    )


def _is_plain(words: set[str], doc: Doc) -> bool:
    """It is no command, wish or supposition, and not about the listener or what someone said."""
    verb = next((word for word in doc if word.lower_ not in listed("openers", "adverbs") and word.is_alpha), doc[0])
    unreal = words & (listed("unreal") | _LISTENER) or stemmed("wishes", "reports", "asking") & set(map(stem, words))
    return not unreal and verb.tag_ != "VB" and verb.lower_ not in listed("manners") and '"' not in doc.text


def _stands_alone(words: set[str], content: int, doc: Doc) -> bool:
    """A first-person sentence, which says enough even if its pronouns are never understood."""
    whole = any(word.dep_ in ("nsubj", "nsubjpass") or word.tag_ == "VBG" for word in doc)
    needed = 1 if "i" in words and words.isdisjoint(_POINTING) else 2
    needed += any(word.dep_ == "nsubj" and word.lower_ in ("that", "this") for word in doc)
    return whole and content >= needed and not FIRST_PERSON.isdisjoint(words)


def _is_personal(question: str) -> bool:
    words = question.lower().split()
    addressed = not _LISTENER.isdisjoint(words) or question.lower().startswith(
        ("any ", "what kind", "what type", "which ")
    )
    fits = 2 <= len(words) <= _LONGEST_QUESTION and _PERSONAL.match(question) and not _CHATTER.search(question)
    return addressed and bool(fits)


def _is_content(word: str) -> bool:
    empty = stemmed("light", "vague", "moods", "openers", "verdicts", "talk", "tells")
    return word not in FUNCTION_WORDS and stem(word) not in empty and any(map(str.isalnum, word))
