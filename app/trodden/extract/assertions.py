"""What a subject and its predicate assert: an attribute, a value and a change. It needs no parser."""

import re
from dataclasses import dataclass, replace

from trodden.domain.claim import USER, Change
from trodden.extract.attributes import ATTRIBUTES, KINDS, canonical, find_kinds
from trodden.extract.dates import without_dates
from trodden.extract.verbs import Phrase, Predicate, Tense, find_phrases, read_verbs
from trodden.extract.words import (
    FUNCTION_WORDS,
    RELATIONS,
    find_words,
    is_gerund,
    is_past,
    listed,
    stem,
    stemmed,
    stems,
)

_AGE = re.compile(r"(?:now |only |just |almost )?(\d{1,3})(?: (?:years?|yrs?)(?: old)?| ?y/?o)?$", re.I)
_SHIFT = re.compile(
    r"(?P<thing>.*?)(?:\b(?:up|down|back|over|forward|out) )*(?:\bfrom (?P<old>.+?) )?(?:\b(?:up|down|back) )?"
    r"\b(?:to|until) (?P<new>.+?)(?: from (?P<was>.+))?$",
    re.I,
)
_EXCHANGE = re.compile(r"(?:in |out )?(?P<old>.+?) (?:in |out )?(?:with|for) (?P<new>.+)", re.I)
_EXCHANGES = frozenset(stems("replace swap trade ditch drop dump leave quit"))
_RATHER = re.compile(r"(?P<new>.+?),? (?:instead of|rather than|(?<=,) ?not) (?P<old>.+)", re.I)
_OWNED = re.compile(r"(?:the )?(?P<owner>user|[A-Z]\w*(?: [A-Z]\w*)?)['’]s (?P<noun>.+)")
_LEADING = re.compile(r"^(?:(?:at|from|by|with|of|the|my|our|their|his|her) )+", re.I)
_AT_WORK = re.compile(r"^(?:over |back )?(?:at|with) ", re.I)
_OBJECT_END = re.compile(r",| (?:and|but|because|so|as|with|for|after|since|when|where|which|to|in|on|at) ")


@dataclass(frozen=True, slots=True)
class Subject:
    name: str
    """As a claim records it: "user", "Tom", "user's sister", "deploy day"."""
    is_person: bool
    owner: str | None = None
    noun: str = ""
    """The name without its owner."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Assertion:
    subject: str
    attribute: str
    value: str
    negated: bool = False
    change: Change = "none"
    tense: Tense = "present"
    is_event: bool = False
    """It tells only of something that happened, and of no state."""
    says: str = ""
    """A predicate in its base form, when the state is implied and needs a sentence of its own."""


def read(subject: Subject, text: str, *, names_value: bool = False) -> Assertion | None:
    """`names_value` is a parser's word that what follows "is" is a name or a noun, not a description."""
    predicate = read_verbs(text)
    if not predicate.words:
        return None
    base = Assertion(
        subject=subject.name,
        attribute="does",
        value=predicate.text,
        negated=predicate.negated,
        change=predicate.change,
        tense=predicate.tense,
    )
    if not predicate.negated and (rather := _RATHER.match(predicate.text)):
        kept = _read(subject, replace(predicate, text=rather["new"]), base, names_value)
        if not kept.is_event and kept.attribute not in ("likes", "prefers"):
            return replace(kept, change="replaced", value=f"{kept.value} instead of {rather['old']}")
    return _read(subject, predicate, base, names_value)


def _read(subject: Subject, predicate: Predicate, base: Assertion, names_value: bool) -> Assertion:
    base = replace(base, value=predicate.text)
    happened = predicate.tense == "past" and predicate.change not in ("past", "ended")
    return (
        _demise(subject, predicate, base)
        or _shift(subject, predicate, base)
        or _by_phrase(subject, predicate, base)
        or _copula(subject, predicate, base, names_value)
        or replace(base, is_event=happened)
    )


def is_name(value: str) -> bool:
    """Whether a value could be a name, in any case."""
    words = [word[0] for word in find_words(_OBJECT_END.split(value)[0])]
    if words[:1] == ["the"] and words[1:]:
        return words[1][0].isupper() or any(KINDS[kind].proper for kind, _, _ in find_kinds(stems(words[1])))
    if not words or words[0].lower() in FUNCTION_WORDS or words[0].isdigit():
        return False
    common = words[0] in listed("unnamed") or is_past(words[0]) or words[0].endswith("ly") or is_gerund(words[0])
    return words[0][0].isupper() or (len(words) <= 3 and not common)


def _kind(value: str) -> str | None:
    """The kind of a value's head, or failing that of its first known word."""
    words = stems(_OBJECT_END.split(value)[0])
    found = list(find_kinds(words))
    return next((kind for kind, _, end in found if end == len(words)), found[0][0] if found else None)


def _ended(base: Assertion, attribute: str, value: str) -> Assertion:
    value = _LEADING.sub("", without_dates(value))
    return replace(base, attribute=attribute, value=value, negated=True, change="ended")


def _begun(base: Assertion, attribute: str, value: str, change: Change = "became") -> Assertion:
    value = without_dates(value)
    verb = ATTRIBUTES[attribute].says
    change = base.change if base.change in ("added", "replaced") else change
    return replace(base, attribute=attribute, value=value, change=change, says=verb and f"{verb} {value}")


def _active(predicate: Predicate) -> Predicate:
    """ "Was moved to" reads as "moved to"."""
    words = predicate.words
    passive = stem(words[0]) == "be" and len(words) > 1 and is_past(words[1])
    return replace(predicate, text=predicate.after(1)) if passive else predicate


def _demise(subject: Subject, predicate: Predicate, base: Assertion) -> Assertion | None:
    active = _active(predicate)
    length = active.opening(stemmed("demises"))
    if not length or not subject.noun or base.negated or not is_past(active.words[0]):
        return None
    if without_dates(active.after(length)) or (subject.is_person and stem(active.words[0]) in stems("sell cancel")):
        return None
    return replace(_ended(base, "does", subject.noun), subject=subject.owner or USER)


def _shift(subject: Subject, predicate: Predicate, base: Assertion) -> Assertion | None:
    active = _active(predicate)
    verb, rest = stem(active.words[0]), active.after(1)
    told = is_past(active.words[0]) or is_gerund(active.words[0]) or predicate.tense == "future"
    if base.negated or not told or base.change == "past":
        return None
    if verb in _EXCHANGES and subject.is_person and (swap := _EXCHANGE.match(without_dates(rest))):
        return _switch(base, verb, swap["old"], swap["new"]) if _could_swap(verb, swap["old"], swap["new"]) else None
    shift = _SHIFT.match(rest) if verb in stemmed("shifts") else None
    if not shift:
        return None
    thing, old, new = _LEADING.sub("", shift["thing"].strip()), shift["old"] or shift["was"], shift["new"]
    if not subject.is_person:
        return replace(base, attribute="is", value=new, change="replaced")
    if thing and without_dates(thing):
        if verb in stems("go bring") or thing.lower() in FUNCTION_WORDS:
            return None
        owner = "" if subject.name == USER or not shift["thing"].startswith(("their", "his", "her")) else subject.name
        moved = replace(base, subject=f"{owner}'s {thing}" if owner else thing, attribute="is", value=new)
        if (attribute := canonical(thing)) in ATTRIBUTES and ATTRIBUTES[attribute].holds != "many":
            moved = replace(base, attribute="employer" if stem(thing) == "job" else attribute, value=without_dates(new))
        return replace(moved, change="replaced")
    if verb == "go" and not ("back" in active.words[:2] and (kind := _kind(new)) and KINDS[kind].attribute == "uses"):
        return None
    return _switch(base, verb, old, new)


def _could_swap(verb: str, old: str, new: str) -> bool:
    """ "Left Acme for Globex" is a swap, and "left the cake for Ana" is not."""
    return verb in stems("replace swap trade ditch") or (is_name(old) and is_name(new))


def _switch(base: Assertion, verb: str, old: str | None, new: str) -> Assertion:
    new = without_dates(new)
    kind = _kind(new) or _kind(old or "")
    attribute = KINDS[kind].attribute if kind else None
    if stems(_OBJECT_END.split(new)[0])[-1:] in (("team",), ("depart",)):
        attribute = "team"
    elif attribute is None and verb in stems("leave quit"):
        attribute = "employer"
    elif kind is None and verb in stems("move relocate"):
        attribute = "residence" if is_name(new) else "dwelling"
    elif kind is None and verb in stems("switch migrate upgrade") and is_name(new):
        attribute = "uses"
    begun = _begun(base, attribute or "does", new, "replaced")
    return replace(begun, value=f"{begun.value} instead of {without_dates(old)}") if old else begun


def _by_phrase(subject: Subject, predicate: Predicate, base: Assertion) -> Assertion | None:
    for phrase, rest in find_phrases(predicate):
        value = without_dates(rest)
        fits = subject.is_person or phrase.attribute in ("uses", "has")
        if fits and _takes(phrase, predicate, value):
            return _of_phrase(phrase, predicate, base, rest if phrase.attribute in ("has", "birthday") else value)
    return None


def _takes(phrase: Phrase, predicate: Predicate, value: str) -> bool:
    """Whether the words after a phrase can be its value."""
    first = next((word[0].lower() for word in find_words(value)), "")
    if phrase.wants_name:
        return is_name(value)
    if phrase.sense == "ends":
        told = is_past(predicate.words[0]) or is_gerund(predicate.words[0]) or stem(predicate.words[0]) == "be"
        bare = phrase.attribute != "does" or predicate.words[0] == "quit"
        stray = phrase.attribute == "does" and first in listed("prepositions", "pronouns")
        return (told or predicate.tense == "future") and bool(first or bare) and not stray
    if phrase.attribute == "employer":
        return first not in listed("unnamed", "pronouns") and first[:1].isalpha()
    if phrase.attribute == "household":
        return len(phrase.choices) > 1 or first == "alone"
    if phrase.attribute == "vehicle":
        return first in ("a", "an") or _kind(value) == "car"
    return bool(first) and (first not in listed("prepositions") or phrase.attribute in ("likes", "prefers", "learning"))


def _of_phrase(phrase: Phrase, predicate: Predicate, base: Assertion, value: str) -> Assertion:
    happened = base.tense == "past" and base.change not in ("past", "ended")
    if phrase.sense == "ends" and not base.negated:
        if phrase.attribute == "does" and not value:  # "I quit"
            return _ended(base, "employer", "")
        return _ended(base, phrase.attribute, value)
    if phrase.sense == "ends" or (phrase.sense == "starts" and base.negated):
        return replace(base, is_event=happened)
    if phrase.sense == "starts":
        kind = _kind(value)
        kept = (kind and KINDS[kind].attribute in ("uses", "vehicle")) or stemmed("pets", "goods") & set(stems(value))
        if phrase.attribute == "has" and not kept and stem(predicate.words[0]) != "be":
            return replace(base, is_event=happened)
        return _begun(base, phrase.attribute, value)
    negated = base.negated != (phrase.sense == "opposites")
    always = phrase.attribute in ("hometown", "birthday") or base.change == "became"
    return replace(base, attribute=phrase.attribute, value=value, negated=negated, is_event=happened and not always)


def _copula(subject: Subject, predicate: Predicate, base: Assertion, names_value: bool) -> Assertion | None:
    verb, value = stem(predicate.words[0]), predicate.after(1)
    turned = (verb == "turn" and _AGE.match(without_dates(value))) or (verb == "go" and _kind(value) in _BECOMINGS)
    if not value or not (verb == "be" or (turned and subject.is_person)):
        return None
    if turned and base.change == "none":
        base = replace(base, change="became")
    base = replace(base, value=value, is_event=base.tense == "past" and base.change in ("none", "added"))
    owned = _OWNED.match(value)
    if owned and not subject.owner and subject.noun and (subject.is_person or stems(value)[-1] in RELATIONS):
        return replace(base, subject=owned["owner"], attribute=_noun_attribute(owned["noun"]), value=subject.name)
    if subject.is_person and (personal := _personal(base, without_dates(value))):
        return personal
    indefinite = value.lower().startswith(("a ", "an "))
    if subject.owner and (names_value or _is_setting(subject.noun)) and not (subject.is_person and indefinite):
        attribute = _noun_attribute(subject.noun)
        if not indefinite or attribute in ATTRIBUTES or _is_setting(subject.noun):
            return replace(base, subject=subject.owner, attribute=attribute)
    settled = not subject.is_person and ((names_value and not indefinite) or _is_setting(subject.noun))
    return replace(base, attribute="is" if settled else "description")


_BECOMINGS = ("diet", "work_mode", "work_hours")


def _is_setting(noun: str) -> bool:
    words = stems(noun)
    return bool(words) and (stem("favourite") in words or words[-1] in stemmed("settings"))


def _noun_attribute(noun: str) -> str:
    return canonical(re.sub(r"(?i)\b(?:new|current) ", "", noun))


def _personal(base: Assertion, value: str) -> Assertion | None:
    """What "is ..." says of a person, when the vocabulary has a name for it."""
    if age := _AGE.match(value):
        return replace(base, attribute="age", value=age[1])
    kind, words = _kind(value), stems(_OBJECT_END.split(value)[0])
    if _AT_WORK.match(value) and is_name(employer := _AT_WORK.sub("", value)) and kind is None:
        # Without a word of change, "I'm at Starbucks" is only where someone sits.
        if base.change in ("became", "ended") and not value.startswith("with"):
            return replace(base, attribute="employer", value=employer)
    elif re.match("(?:back )?in ", value) and kind in ("city", "region", "country") and base.change == "became":
        return replace(base, attribute="residence", value=value.partition("in ")[2])
    elif words[-1:] == ("team",) and words[0] in ("on", "in"):
        return replace(base, attribute="team", value=value[3:])
    elif kind and (attribute := KINDS[kind].attribute) in ("marital_status", "diet", "occupation"):
        is_head = any(end == len(words) for _, _, end in find_kinds(words)) or attribute == "diet"
        if is_head and (words[0] not in listed("prepositions") or attribute == "diet"):
            return replace(base, attribute=attribute, value=value)
    return None
