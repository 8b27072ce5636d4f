"""Where the independent clauses of a sentence begin. The parse advises, but chat runs its sentences together."""

import re
from dataclasses import dataclass

from spacy.tokens import Doc, Token

from trodden.extract.predicates.values import is_name
from trodden.extract.predicates.verbs import Predicate, find_phrases
from trodden.extract.words import FUNCTION_WORDS, RELATIONS, is_gerund, is_past, listed, stem, stemmed

PERSONS = frozenset({"i", "we", "he", "she"})
_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
_FINITE = ("VBZ", "VBP", "VBD", "MD")


@dataclass(frozen=True, slots=True)
class Start:
    at: int
    head: Token | None
    """The subject's head. None when the subject is that of the clause before."""
    verb: Token


def find_starts(doc: Doc) -> list[Start]:
    starts: list[Start] = []
    for token in doc:
        start = _subject_start(token) or (_shared_start(token, starts[-1]) if starts else None)
        if start and (not starts or start.at > starts[-1].verb.i):
            starts.append(start)
    return starts or _guessed_start(doc)


def _subject_start(token: Token) -> Start | None:
    doc, verb = token.doc, token.head
    if token.lower_ in PERSONS and token.whitespace_:
        at = _joint_subject(token)
        if verb.i <= token.i or verb.pos_ not in ("VERB", "AUX") or verb.i > token.i + 5:
            verb = _next_verb(token)
    elif token.lower_ == "me" and token.i == 0 and len(doc) > 4 and doc[1].lower_ == "and":
        at, verb = 0, next((word for word in doc[3:6] if word.pos_ in ("VERB", "AUX")), token)
    elif token.dep_ in _SUBJECTS and any(_is_finite(word) for word in (verb, *verb.lefts) if word.i > token.i):
        at = token.left_edge.i
        while at < token.i and (doc[at].is_punct or (doc[at].lower_ in listed("openers") and doc[at].pos_ != "NOUN")):
            at += 1
    else:
        return None
    return Start(at, token, verb) if verb.i > token.i and _is_independent(token, at, verb) else None


def _is_finite(word: Token) -> bool:
    return word.tag_ in _FINITE or is_past(word.text)


def _joint_subject(pronoun: Token) -> int:
    """Where "my wife and I" begins. The pronoun's own place, if it stands alone."""
    doc, at = pronoun.doc, pronoun.i
    if pronoun.dep_ == "conj" and pronoun.head.i < at:
        return pronoun.head.left_edge.i
    opens = 2 <= at <= 3 and doc[at - 1].lower_ == "and"
    return 0 if opens and (stem(doc[at - 2].text) in RELATIONS or doc[at - 2].pos_ == "PROPN") else at


def _next_verb(subject: Token) -> Token:
    """The verb of "I bird watch", which the parser takes for a noun. The subject itself, if none follows."""
    words = [word for word in subject.doc[subject.i + 1 : subject.i + 6] if word.lower_ not in listed("adverbs")]
    main = next((word for word in words if word.lower_ not in listed("auxiliaries") | {"not"}), None)
    if words and words[0].lower_ in listed("auxiliaries"):
        return main if main is not None and main.pos_ == "VERB" else words[0]
    plausible = (
        main is not None and main.text.isalpha() and main.is_lower and main.lower_ not in FUNCTION_WORDS - {"like"}
    )
    return main if main is not None and plausible else subject


def _before(doc: Doc, at: int) -> Token | None:
    skipped = listed("adverbs") - {"so", "soon", "much", "ever", "now"}
    return next((doc[i] for i in range(at - 1, -1, -1) if doc[i].lower_ not in skipped), None)


def _is_independent(subject: Token, at: int, verb: Token) -> bool:
    before = _before(subject.doc, at)
    if before is None:
        return True
    earlier = _before(subject.doc, before.i)
    two = (earlier.lower_ if earlier is not None else "", before.lower_)
    if (settled := _by_words_before(two, before)) is not None:
        return settled
    if subject.tag_ in ("WDT", "WP") or before.lower_ in listed("subordinates", "auxiliaries") - {"do", "did"}:
        return False
    if _is_subordinate(verb):
        return verb.dep_ == "ROOT"
    if before.is_punct or before.lower_ in listed("joins") | {"now"}:
        inside = verb.dep_ == "conj" and (verb.head.dep_ == "relcl" or _is_subordinate(verb.head))
        return not (inside and before.lower_ == "and")
    if verb.dep_ == "ccomp" and verb.head.i < verb.i and stem(verb.head.text) in stemmed("reports", "wishes"):
        return False
    if verb.dep_ in ("relcl", "acl"):
        # With an object of its own it has no gap, and is a sentence run on to the last.
        gapless = any(word.dep_ in ("dobj", "attr", "acomp") for word in verb.rights)
        phrases = find_phrases(Predicate(subject.doc[verb.i : verb.i + 5].text)) if verb.is_alpha else []
        gapless = gapless or any(phrase.wants_name and is_name(rest) for phrase, rest in phrases)
        return subject.lower_ == "i" and gapless and before.lower_ not in ("way", "reason", "place", "day", "year")
    return subject.lower_ in PERSONS or verb.dep_ in ("ROOT", "conj") or (verb.head.i > verb.i and before.pos_ != "ADP")


def _by_words_before(two: tuple[str, str], before: Token) -> bool | None:
    """What the two words before a subject show of it, if anything."""
    governor = stem(two[0] if two[1] in ("that", "like", ",", ":") else two[1])
    if two in (("make", "sure"), ("ever", "since"), ("so", "that"), ("how", "much"), ("felt", "like")) or (
        two[1] == "as" and two[0] not in ("", ",")
    ):
        return False
    if two[1] == "time" and two[0] in ("the", "every", "each", "first", "last", "next", "a"):
        return False
    if two in (("now", "that"), ("is", "why"), ("good", "thing"), ("good", "news"), ("turns", "out")):
        return True
    if governor in stemmed("hedges", "tells") and before.pos_ != "NOUN":
        return True
    spoken = governor in stemmed("reports", "wishes") and (
        two[1] not in (",", ":") or two[0] in ("said", "wrote", "says")
    )
    return False if spoken else None


def _is_subordinate(verb: Token) -> bool:
    return any(word.lower_ in listed("subordinates") and word.dep_ in ("mark", "advmod") for word in verb.lefts)


def _shared_start(token: Token, last: Start) -> Start | None:
    """The second verb of "I live in York and work at Acme"."""
    doc, at = token.doc, token.i
    while at > last.verb.i + 1 and (doc[at - 1].dep_ in ("aux", "auxpass", "neg") or doc[at - 1].pos_ == "ADV"):
        at -= 1
    if at <= last.verb.i + 1 or doc[at - 1].lower_ not in ("and", "but", "or", ",", "so"):
        return None
    if not _is_second_verb(token, last.verb) or any(word.dep_ in _SUBJECTS for word in token.lefts):
        return None
    if token.tag_ == "VBG" and last.verb.tag_ != "VBG" and at == token.i:
        return None
    shares_object = at == last.verb.i + 2 and any(word.dep_ == "dobj" for word in token.rights)
    return None if shares_object else Start(at, None, token)


def _is_second_verb(token: Token, first: Token) -> bool:
    if token.dep_ == "conj" and token.pos_ in ("VERB", "AUX"):
        under_infinitive = token.head.tag_ == "VB" and token.head != first
        attached = token.head == first or token.head.dep_ in ("xcomp", "dobj", "pobj", "attr", "acomp")
        if token.head == first or (attached and token.tag_ in ("VBP", "VBD") and not under_infinitive):
            return True
    if token.lower_ in ("want", "need") and token.pos_ == "VERB" and token.head.tag_ != "VB":
        return True
    if token.tag_ not in ("NN", "VB", "VBP") or token.nbor(-1).lower_ != "and" or token.head.dep_ == "xcomp":
        return False
    # The parser often takes the "work" of "and work at" for a noun.
    phrases = find_phrases(Predicate(token.doc[token.i : token.i + 5].text)) if token.is_alpha else []
    return first.tag_ in ("VBP", "VBZ") and any(len(phrase.choices) > 1 for phrase, _ in phrases)


def _guessed_start(doc: Doc) -> list[Start]:
    """In a note such as "standup moved to 10" the parser may see only nouns."""
    verb = next((token for token in doc[1:5] if _looks_like_verb(token)), None)
    if verb is None:
        return []
    nouns = [word for word in doc[: verb.i] if word.lower_ not in listed("openers", "adverbs") and not word.is_punct]
    named = nouns and all(word.lower_ not in FUNCTION_WORDS - listed("determiners") for word in nouns)
    return [Start(nouns[0].i, nouns[-1], verb)] if named and not is_gerund(nouns[0].text) else []


def _looks_like_verb(token: Token) -> bool:
    if token.lower_ in ("is", "are") or (is_past(token.text) and stem(token.text) in stemmed("shifts", "demises")):
        return True
    inflected = token.is_alpha and token.lower_.endswith(("s", "ed"))
    rest = token.doc[token.i :].text
    scheduled = re.match(r"\w+ (?:on|in|at) .*(?:\d|[A-Z]|now)", rest)
    return inflected and bool(scheduled or find_phrases(Predicate(rest)))
