"""Why a clause is not a fact worth keeping."""

from trodden.extract.local.clauses import Clause
from trodden.extract.verbs import Predicate, find_phrases, read_verbs
from trodden.extract.words import FUNCTION_WORDS, listed, stem, stemmed

SMALL_TALK = "small talk"
UNRESOLVED = "refers to something unnamed"
_UNREAL = frozenset({"would", "could", "might", "may", "should", "maybe", "perhaps", "hopefully"})
_POINTING = frozenset({"it", "that", "this", "them", "those", "these", "one", "ones", "there", "so"})


def objection(clause: Clause, predicate: str, *, own: bool) -> str | None:
    """`own` says that the subject is the speaker."""
    words = [word.lower_ for word in clause.predicate]
    helpers = {word.lower_ for word in clause.predicate if word.i <= clause.verb.i}
    preferred = "rather" in helpers or clause.verb.lower_ == "prefer"
    if clause.supposed or {"if", "unless"} & set(words) or (helpers & _UNREAL and not preferred):
        return "hypothetical"
    if "redacted" in (word.lower_ for word in (*clause.subject, *clause.predicate)):
        return "holds a removed secret"
    read = read_verbs(predicate)
    if not read.words:
        return SMALL_TALK
    if read.opening(stemmed("wishes")) or (stem(read.words[0]) == "think" and read.words[1:2] in (["of"], ["about"])):
        return "a wish"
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
    known = bool(find_phrases(read))
    if own and read.opening(stemmed("talk", "hedges", "tells")) and not (known and content):
        seen = (
            stem(verb) in ("see", "feel", "care", "talk", "believ")
            and content
            and rest[0] not in ("like", "that", "what")
        )
        return None if seen and not listed("moods").issuperset(content) else SMALL_TALK
    if (
        stem(verb) in ("be", "do", "get")
        and listed("moods", "openers").issuperset(content[:1])
        and (own or not content)
    ):
        return None if known and content else SMALL_TALK
    if content:
        return None
    if _POINTING.intersection(rest) and own:
        return UNRESOLVED
    bare = stem(verb) in stemmed("light", "vague", "talk", "reports", "hedges", "tells") or verb in FUNCTION_WORDS
    if (bare and own) or (stem(verb) in stemmed("reports") and not rest):
        return SMALL_TALK
    return SMALL_TALK if known and all(phrase.sense != "ends" for phrase, _ in find_phrases(read)) and own else None
