"""Why a clause is not a fact worth keeping."""

from trodden.extract.attributes import KINDS, find_kinds
from trodden.extract.local.clauses import Clause
from trodden.extract.local.statements import Statement
from trodden.extract.local.wording import FIRST_PERSON
from trodden.extract.predicates.assertion import Assertion
from trodden.extract.predicates.verbs import Predicate, find_phrases, read_verbs
from trodden.extract.words import FUNCTION_WORDS, listed, stem, stemmed, stems

SMALL_TALK = "small talk"
UNRESOLVED = "refers to something unnamed"
_UNREAL = frozenset({"would", "could", "might", "may", "should", "maybe", "perhaps", "hopefully"})
_POINTING = frozenset({"it", "that", "this", "them", "those", "these", "one", "ones", "there", "so"})


def objection(clause: Clause, predicate: str, *, own: bool) -> str | None:
    """`own` says that the subject is the speaker."""
    words = [word.lower_ for word in clause.predicate]
    helpers = {word.lower_ for word in clause.predicate if word.i <= clause.verb.i}
    preferred = "rather" in helpers or clause.verb.lower_ == "prefer"
    conditional = {"if", "unless"} & set(words) and (helpers & {"will", "going", "can"} or clause.verb.tag_ != "VBP")
    unable = "could" in helpers and "not" in helpers
    if clause.supposed or conditional or (helpers & _UNREAL and not (preferred or unable)):
        return "hypothetical"
    if "redacted" in (word.lower_ for word in (*clause.subject, *clause.predicate)):
        return "holds a removed secret"
    read = read_verbs(predicate)
    if not read.words:
        return SMALL_TALK
    if read.opening(stemmed("wishes")) or (stem(read.words[0]) == "think" and read.words[1:2] in (["of"], ["about"])):
        return "a wish"
    if stem(read.words[0]) in ("want", "need", "tri") and not stemmed("asking").isdisjoint(map(stem, read.words[1:4])):
        return "a request"
    if {"you", "your", "yours", "yourself"} & {
        word.lower_ for word in (*clause.subject, *clause.predicate)
    } and not preferred:
        return "addressed to the listener"
    if read.opening(stemmed("reports")) and any(word.dep_ == "ccomp" for word in clause.verb.rights):
        return "reported speech"
    return _emptiness(read, own)


def _emptiness(read: Predicate, own: bool) -> str | None:
    verb, *rest = read.words
    content = [word for word in rest if word not in FUNCTION_WORDS and stem(word) not in stemmed("light", "vague")]
    phrases = [phrase for phrase, _ in find_phrases(read)]
    mood = bool(content) and content[0] in listed("moods", "openers")
    if not own:
        return SMALL_TALK if not rest and stem(verb) in stemmed("reports", "light") | {"be"} else None
    if read.opening(stemmed("talk", "hedges", "tells")) and not (phrases and content):
        plain = (
            stem(verb) in stems("see feel care talk believe") and content and rest[0] not in ("like", "that", "what")
        )
        return None if plain and not mood else SMALL_TALK
    if (
        stem(verb) in ("be", "do", "get")
        and mood
        and not phrases
        and rest[0] not in listed("prepositions", "determiners")
    ):
        return SMALL_TALK if len(content) < 3 or "to" in rest[:3] or "that" in rest[:3] else None
    if content or any(word.isupper() for word in read.text.split()):
        return None
    if _POINTING.intersection(rest):
        return UNRESOLVED
    needs_object = (
        phrases and all(phrase.sense != "ends" for phrase in phrases) and stem(verb) not in ("drive", "studi")
    )
    return (
        SMALL_TALK
        if needs_object or verb in FUNCTION_WORDS or stem(verb) in stemmed("light", "vague", "reports")
        else None
    )


def is_particular(clause: Clause, statement: Statement, assertion: Assertion) -> bool:
    """Whether a statement about someone or something else is of the speaker's world, as "dogs are great" is not."""
    first, subject = clause.subject[0].lower_, statement.subject
    words = {word.lower_ for word in (*clause.subject, *clause.predicate)}
    if first in listed("generalities"):
        return not FIRST_PERSON.isdisjoint(word.lower_ for word in clause.subject)
    if subject.owner or (words & FIRST_PERSON and (clause.head.pos_ != "PRON" or assertion.subject != subject.name)):
        return True
    if subject.is_person and not statement.plural:
        return True
    kinds = {kind for kind, _, _ in find_kinds(stems(statement.predicate))}
    if any(KINDS[kind].attribute in ("uses", "vehicle") or kind in ("weekday", "month") for kind in kinds):
        return True
    if any(map(str.isdigit, f"{subject.name} {statement.predicate}")) or assertion.change in (
        "became",
        "replaced",
        "ended",
    ):
        return True
    definite = (
        first == "the" or (len(clause.subject) > 1 and clause.head.tag_ in ("NN", "NNP")) or subject.name.istitle()
    )
    if not definite or assertion.is_event or stem(clause.head.text) in stemmed("vague"):
        return False
    named = any(word.pos_ == "PROPN" or word.text[0].isupper() for word in clause.predicate)
    placed = any(
        word.dep_ == "prep" and word.i == clause.verb.i + 1 and word.lower_ in ("at", "in", "on")
        for word in clause.predicate
    )
    return named or placed or assertion.attribute in ("is", "uses")
