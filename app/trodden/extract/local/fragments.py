"""The subject that people leave out: "moved to berlin", "at globex now"."""

import re
from collections.abc import Iterator, Sequence

from trodden.domain.memory import Span
from trodden.extract.attributes import KINDS, find_kinds
from trodden.extract.local.sentences import Sentence, Word
from trodden.extract.predicates.values import kind_of
from trodden.extract.predicates.verbs import Predicate, find_phrases
from trodden.extract.words import FUNCTION_WORDS, is_gerund, is_past, listed, stem, stemmed, stems

_LATELY = re.compile(r"\b(?:now|nowadays|these days|any ?more|again|currently|lately|instead|as of|after all)\b")
_FINITE = listed("auxiliaries") - {"be", "been", "being", "do", "have"}
_SUBJECTS = frozenset({"i", "we", "he", "she", "they", "you"})
_CAUSES = frozenset({"helps", "makes", "keeps", "takes", "gives", "sounds", "seems", "feels", "brings", "lets"})
_PERSONAL_KINDS = ("diet", "marital_status")


def with_subjects(sentence: Sentence) -> Sentence:
    words: list[Word] = []
    speaking = True
    for piece in _pieces(sentence.words):
        bare = [word.bare for word in piece]
        lead = next((at for at, word in enumerate(bare) if word not in listed("openers", "adverbs")), len(bare))
        lead -= bare[lead - 1 : lead + 1] == ["no", "longer"]
        first = all(word.bare in listed("openers", "adverbs", "greetings") for word in words)
        missing = _missing(bare[lead:], bool(_LATELY.search(" ".join(bare))), first) if speaking else ""
        if missing and is_gerund(bare[lead]) and not _is_progressive(bare[lead:], piece[-1] is sentence.words[-1]):
            missing = ""
        if missing:
            while lead and bare[lead - 1] in listed("adverbs") and piece[lead - 1].text[-1].isalpha():
                lead -= 1
            here, opening = Span(piece[lead].span.start, piece[lead].span.start), piece[lead]
            unsaid = [Word(text, here) for text in missing.split()]
            piece = [*piece[:lead], *unsaid, Word(opening.text.lower(), opening.span), *piece[lead + 1 :]]
        elif lead < len(bare):
            speaking = bare[lead] in ("i", "we") or (first and len(bare) - lead <= 3 and not _FINITE & set(bare))
        words += piece
    return Sentence(tuple(words))


def _pieces(words: Sequence[Word]) -> Iterator[list[Word]]:
    piece: list[Word] = []
    for word in words:
        piece.append(word)
        if word.text.endswith((",", ":")):
            yield piece
            piece = []
    if piece:
        yield piece


def _missing(words: list[str], lately: bool, first: bool) -> str:
    """The words that would make a fragment the speaker's statement, or none."""
    if len(words) < 2 and not (words and lately and (is_past(words[0]) or _is_state(words))):
        return ""
    opening = words[0]
    clause = words[: next((at for at, word in enumerate(words) if word in listed("conjunctions") | _SUBJECTS), None)]
    if opening in ("am", "had") or words[:2] in (["used", "to"], ["did", "not"]):
        return "I"
    if words[:2] in (["do", "not"], ["can", "not"]):
        felt = stem(words[2] if words[2:] else "") in stemmed("confessions") | {
            *stems("like enjoy stand have eat drink wait")
        }
        return "I" if felt or (lately and not {"me", "please"} & set(words) and not _is_output(words)) else ""
    if opening == "have":
        return "I" if any(is_past(word) or word == "not" for word in words[1:2]) or (lately and first) else ""
    if not clause or _FINITE.intersection(clause):
        return ""
    if words[:2] == ["no", "longer"] or opening in ("not", "never"):
        rest = words[2 if opening == "no" else 1 :]
        rest = rest[1:] if rest[:1] and rest[0] in listed("adverbs") else rest
        if opening == "never":
            return _missing(rest, lately, first) if rest and is_past(rest[0]) else ""
        if rest and (_is_state(rest) or is_gerund(rest[0]) or rest[0] in ("a", "an", "at", "in", "on", "with")):
            return "I am" if opening == "no" or lately or (first and _is_state(rest)) else ""
        return "I" if opening == "no" and rest else ""
    return _before_verb(words, lately, first)


def _before_verb(words: list[str], lately: bool, first: bool) -> str:
    opening = words[0]
    if words[:2] == ["about", "to"]:
        return "I am"
    if opening == "been":
        return "I have"
    if opening in listed("states") or _is_state(words):
        return "I am" if first or lately else ""
    if is_past(opening) and opening not in ("given", "provided", "compared"):
        # Later in a sentence, "baked beans" is more often one of a list.
        sure = not opening.endswith("ed") or not listed("determiners", "prepositions").isdisjoint(words[1:2])
        return "I" if first or lately or sure else ""
    known = bool(find_phrases(Predicate(" ".join(words)))) or stem(opening) in stemmed("shifts", "starts")
    if is_gerund(opening):
        linked = known or (words[1:2] and words[1] in listed("determiners", "prepositions"))
        return "I am" if lately or (first and linked) else ""
    if lately and len(words) <= 4 and kind_of(" ".join(words[:-1])) == "occupation" and opening not in FUNCTION_WORDS:
        return "I am" if words[-1] == "now" and kind_of(words[-2]) == "occupation" else ""
    if opening in listed("confessions") and first:
        return "I"
    if opening in ("at", "in", "on", "with", "back", "off", "a", "an", "down", "up") or opening.isdigit():
        return "I am" if lately and len(words) <= 7 and not any(map(is_past, words)) else ""
    habit = words[:2] in (["work", "at"], ["work", "for"], ["work", "as"], ["start", "at"])
    return "I" if (habit and first) or (known and lately and "me" not in words and not opening.endswith("s")) else ""


def _is_progressive(words: list[str], is_last: bool) -> bool:
    """Whether a word in "-ing" is the verb, as it is not in "speaking of which," and "running keeps me sane"."""
    other_verb = any(word in _FINITE or word in ("made", "gave", "me") or word in _CAUSES for word in words[1:])
    return (
        not other_verb
        and words[0] not in ("speaking", "talking", "being")
        and (is_last or "now" in words or words[0] in ("living", "working", "residing"))
    )


def _is_state(words: list[str]) -> bool:
    """Whether "I am" is all that these words lack."""
    kinds = [kind for kind, start, _ in find_kinds(stems(" ".join(words[:2]))) if start == 0]
    if kinds and len(words) <= 4 and (KINDS[kinds[0]].attribute in _PERSONAL_KINDS or kinds[0] == "work_mode"):
        return len(words) == 1 or words[1] in listed("adverbs", "prepositions") | {"again", "anymore", "these"}
    phrases = find_phrases(Predicate(" ".join(["am", *words])))
    return any(phrase.attribute in ("likes", "allergy") for phrase, _ in phrases)


def _is_output(words: list[str]) -> bool:
    return not stemmed("outputs").isdisjoint(map(stem, words))
