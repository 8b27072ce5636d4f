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
_LONGEST_SUBJECT = 8
_LONGEST_PREDICATE = 220
_UNREAL = frozenset({"would", "could", "might", "may", "should", "maybe", "perhaps", "hopefully"})
_POINTING = frozenset({"it", "that", "this", "them", "those", "these", "one", "ones", "there", "so"})


def objection(clause: Clause, statement: Statement, *, own: bool) -> str | None:
    """`own` says that the subject is the speaker."""
    read = read_verbs(statement.predicate)
    words = {word.lower_ for word in (*clause.lead, *clause.subject, *clause.predicate)}
    if _is_unreal(clause):
        return "hypothetical"
    if "redacted" in words:
        return "holds a removed secret"
    if not read.words or (
        clause.head.lower_ == "we" and any(word.lower_ in ("can", "all", "must") for word in clause.predicate[:2])
    ):
        return SMALL_TALK
    verb = stem(read.words[0])
    if verb in stemmed("wishes") and read.words[:2] not in (["hopes", "to"], ["hoping", "to"]):
        return "a wish"
    if verb in stems("want need try hope") and not stemmed("asking").isdisjoint(map(stem, read.words[1:4])):
        return "a request"
    if read.words[:2] == ["looking", "for"] and not stemmed("asking").isdisjoint(map(stem, read.words)):
        return "a request"
    if words & {"you", "your", "yours", "yourself"} and verb != "prefer":
        return "addressed to the listener"
    if (
        verb in stemmed("reports")
        and any(word.dep_ == "ccomp" for word in clause.verb.rights)
        and (own or "i" in words)
    ):
        return "reported speech"
    if (
        len(clause.subject) > _LONGEST_SUBJECT
        or len(statement.predicate) > _LONGEST_PREDICATE
        or "/" in statement.opening[:1]
    ):
        return "too tangled to restate"
    return UNRESOLVED if own and statement.dangles else _emptiness(read, own)


def _is_unreal(clause: Clause) -> bool:
    helpers = {word.lower_ for word in clause.predicate if word.i <= clause.verb.i}
    if any(word.lower_ in ("if", "unless") for word in clause.predicate):
        return clause.supposed or clause.verb.tag_ not in ("VBP", "VBZ")
    real = "rather" in helpers or clause.verb.lower_ == "prefer" or {"could", "not"} <= helpers
    return clause.supposed or (bool(helpers & _UNREAL) and not real)


def _emptiness(read: Predicate, own: bool) -> str | None:
    verb, *rest = read.words
    content = [word for word in rest if word not in FUNCTION_WORDS and stem(word) not in stemmed("light", "vague")]
    content += [word for word in rest[-1:] if word in ("old", "own")]
    phrases = [phrase for phrase, _ in find_phrases(read)]
    if len(rest) == 1 and rest[0].endswith("s") and any(phrase.attribute == "likes" for phrase in phrases):
        # "Dates" and "classes" are things to like, though they name nothing beside another noun.
        content = [word for word in rest if word not in FUNCTION_WORDS and stem(word) not in stemmed("vague")]
    mood = bool(content) and content[0] in listed("moods", "openers")
    if own and (rest[:1] in (["sure"], ["glad"], ["sorry"], ["curious"]) or (verb == "could" and "agree" in rest)):
        return SMALL_TALK
    if not own:
        return (
            SMALL_TALK
            if not rest and verb != "gone" and stem(verb) in stemmed("reports", "light", "hedges") | {"be"}
            else None
        )
    if read.opening(stemmed("talk", "hedges", "tells")) and not (phrases and content):
        considers = verb == "thinking" and rest[:1] in (["of"], ["about"])
        plain = (
            (considers or stem(verb) in stems("see feel care talk believe"))
            and content
            and rest[0] not in ("like", "that", "what")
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
    if read.change == "ended" and rest == ["there"] and stem(verb) not in stemmed("light"):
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
    if clause.head.lower_ in ("it", "they") and not _is_specific(statement, assertion):
        return False
    if first in listed("generalities"):
        return not FIRST_PERSON.isdisjoint(word.lower_ for word in clause.subject)
    if (
        subject.owner
        or ("our" in words and clause.head.pos_ == "PROPN")
        or (words & {"i", "me", "my", "mine"} and (clause.head.pos_ != "PRON" or assertion.subject != subject.name))
    ):
        return True
    if subject.is_person and not statement.plural:
        return True
    if _is_specific(statement, assertion):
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


def is_opinion(clause: Clause, statement: Statement, assertion: Assertion) -> bool:
    """Praise or blame of a kind of thing, and not of something in the conversation."""
    plain = all(word.pos_ in ("NOUN", "PROPN", "ADJ", "VERB") and word.is_alpha for word in clause.subject)
    named = plain and stem(clause.head.text) not in stemmed("vague", "light", "generalities", "openers")
    verdict = [word for word in assertion.value.lower().split() if word not in FUNCTION_WORDS]
    judged = assertion.attribute in ("description", "is") and len(verdict) == 1 and verdict[0] in listed("verdicts")
    return named and judged and not statement.subject.owner and not assertion.is_event


def _is_specific(statement: Statement, assertion: Assertion) -> bool:
    """It gives a figure, a day, a product or a change."""
    kinds = {kind for kind, _, _ in find_kinds(stems(statement.predicate))}
    return (
        any(KINDS[kind].attribute in ("uses", "vehicle") or kind in ("weekday", "month") for kind in kinds)
        or any(map(str.isdigit, f"{statement.subject.name} {statement.predicate}"))
        or assertion.change in ("became", "replaced", "ended")
        or stems("favourite")[0] in stems(statement.predicate)
    )
