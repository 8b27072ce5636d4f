"""Predicates that tell of a change: "moved to 10", "switched from vim to helix", "was cancelled"."""

import re
from dataclasses import replace

from trodden.domain.claim import USER
from trodden.extract.attributes import ATTRIBUTES, canonical
from trodden.extract.dates import without_dates
from trodden.extract.predicates.assertion import Assertion, Subject
from trodden.extract.predicates.values import PLACES, attribute_of, bare, head, is_name, kind_of, main_part
from trodden.extract.predicates.verbs import Predicate
from trodden.extract.words import FUNCTION_WORDS, RELATIONS, is_gerund, is_past, listed, stem, stemmed, stems

_SHIFT = re.compile(
    r"(?P<thing>.*?)(?:\b(?:up|down|back|over|forward|out) )*(?:\bfrom (?P<old>.+?) )?(?:\b(?:up|down|back) )?"
    r"\b(?:to|until) (?P<new>.+?)(?: from (?P<was>.+))?$",
    re.I,
)
_EXCHANGE = re.compile(r"(?P<old>.+?) (?:in |out )?(?:in favou?r of|with|for) (?P<new>.+)", re.I)
_RESULT = re.compile(r"(?P<thing>(?:their|his|her|my|our|the) .+?)(?: in)? (?P<new>\S+)$", re.I)
_KINDS = re.compile(r"(?:(?!to |their |the |from |some )[a-z]+ )?[a-z]+s")
_TAKEN_OFF = re.compile(r"(?:took|taken) the user off (?P<thing>.+)")
_REMOVED = re.compile(
    r"(?:got|had) ((?:their|his|her) .+?) (?:off|removed|taken (?:out|off))"
    r"|(?:gave|given|threw|thrown) ((?:the|their) .+) (?:up|away|out)"
)
_OWN = ("their ", "his ", "her ", "my ")
_WHOLE = ("everything", "it all", "")


def demise(subject: Subject, predicate: Predicate, base: Assertion) -> Assertion | None:
    active = _active(predicate)
    length = active.opening(stemmed("demises"))
    if predicate.words[1:] == ["off"] and head(subject.noun) in stemmed("happenings") and not base.negated:
        return replace(base.ended("does", subject.noun), subject=subject.owner or USER)
    if subject.is_person and subject.noun and without_dates(predicate.text) == "moved out" and not base.negated:
        return replace(base.ended("household", subject.noun), subject=subject.owner or USER)
    if not base.negated and _has_moved_in(subject, without_dates(predicate.text)):
        return replace(base, subject=USER, attribute="household", value=subject.name, change="became")
    if subject.is_person and not base.negated and (removed := _REMOVED.fullmatch(without_dates(predicate.text))):
        return base.ended("does", removed[removed.lastindex or 0])
    if not base.negated and (taken := _TAKEN_OFF.fullmatch(predicate.text)):
        return replace(base.ended("does", taken["thing"]), subject=USER)
    if (
        base.negated
        and stem(predicate.words[0]) == "renew"
        and predicate.words[0] != "renewed"
        and base.tense == "past"
    ):
        return base.ended("does", predicate.after(1))
    if subject.noun and not base.negated and _has_vanished(subject, predicate):
        return replace(base.ended("does", subject.noun), subject=subject.owner or USER)
    if not length or not subject.noun or base.negated or not is_past(active.words[0]):
        return None
    rest = without_dates(active.after(length))
    dated = without_dates(active.text) != active.text and stem(active.words[0]) == "cancel"
    if dated and subject.noun.islower() and head(subject.noun) not in stemmed("happenings", "concluded"):
        return None  # "yoga was cancelled this Monday" leaves the Mondays to come
    if subject.is_person:
        dead = stem(active.words[0]) in stems("die pass") or active is not predicate
        return replace(base.ended("does", subject.noun), subject=subject.owner or USER) if dead else None
    # "The shop sold cakes" has an object, where "the shop closed down for good" has none.
    transitive = rest and active is predicate and rest.split()[0] not in FUNCTION_WORDS - listed("determiners")
    return None if transitive else replace(base.ended("does", subject.noun), subject=subject.owner or USER)


def _has_moved_in(subject: Subject, text: str) -> bool:
    close = head(subject.noun) in stemmed("female", "male") | {"partner"}
    return subject.is_person and ((close and text == "moved in") or text.startswith("moved in with the user"))


def _has_vanished(subject: Subject, predicate: Predicate) -> bool:
    """ "The rash has cleared up" and "my lease is over", but not "the standup is over", which comes again."""
    words = without_dates(predicate.text).lower().removesuffix(" for good").split()
    linked = bool(words) and stem(words[0]) == "be"
    said = " ".join(word for word in words[linked:] if word not in listed("adverbs"))
    if subject.is_person or not said or not (linked or is_past(words[0])) or said == "went":
        return False
    phrase = " ".join(stems(said))
    return phrase in stemmed("vanishings") or (
        phrase in stemmed("conclusions") and head(subject.noun) in stemmed("concluded")
    )


def shift(subject: Subject, predicate: Predicate, base: Assertion) -> Assertion | None:
    active = _active(predicate)
    verb, rest = stem(active.words[0]), active.after(1)
    told = is_past(active.words[0]) or is_gerund(active.words[0]) or predicate.tense != "present"
    if base.negated or not told or base.change == "past":
        return None
    if verb in stemmed("exchanges") and (swap := _EXCHANGE.match(without_dates(rest))):
        # "Left Acme for Globex" is a swap, and "left the cake for Ana" is not.
        if verb not in stems("leave quit drop dump") or _both_named(swap):
            return _switch(base, verb, bare(swap["old"]), swap["new"])
        return None
    if verb in stemmed("makeovers") and (result := _RESULT.match(without_dates(rest))):
        remade = kind_of(result["new"]) in ("colour", "condition") or verb in stems("rewrite")
        if remade and (kind_of(result["new"]) or result["new"].istitle()):
            return replace(_moved(subject, base, result["thing"], result["new"]), attribute="description")
    if verb in stems("change switch") and subject.is_person and _KINDS.fullmatch(kind := without_dates(rest)):
        # "Changed doctors"
        attribute = "employer" if kind == "jobs" else canonical(kind[:-1])
        return replace(base, attribute=attribute, value=f"a new {kind[:-1]}", change="replaced")
    found = _SHIFT.match(rest) if verb in stemmed("shifts") else None
    if not found or (verb == "put" and not re.search(r"\b(?:up|down|back|forward) to \W?[\dA-Z]", rest)):
        return None
    thing, old, new = without_dates(found["thing"]), found["old"] or found["was"], found["new"]
    if thing in ("the user", "me") and verb in stems("switch change"):
        return _switch(replace(base, subject=USER), verb, old, new)  # "the doctor switched me to ..."
    if thing not in _WHOLE:
        carried = verb in stems("go bring") or thing.lower() in FUNCTION_WORDS
        return None if carried else _moved(subject, base, thing, new)
    if not subject.is_person or (subject.noun.islower() and kind_of(new) == "weekday"):
        went = verb == "go" and not any(map(str.isdigit, new))
        if subject.owner and (attribute := canonical(subject.noun)) in ATTRIBUTES and not went:
            return replace(base, subject=subject.owner, attribute=attribute, value=new, change="replaced")
        return None if went else replace(base, attribute="is", value=new, change="replaced")
    if verb in stems("cut go drop") and re.match(r"(?:down|up|back) to ", rest) and stem(new.split()[0]).isdigit():
        return replace(base, value=new, change="replaced")  # "cut down to one coffee a day"
    if verb == "go" and not ("back" in active.words[:2] and _is_habit(new)):
        return None
    return _switch(base, verb, old, new) if verb in stemmed("switches") else None


def _is_habit(value: str) -> bool:
    """Going back to vim or to a paper diary is a switch, and going back to the hotel a journey."""
    plain = value.islower() and is_name(value.removeprefix("a ")) and kind_of(value) not in PLACES
    return attribute_of(value) in ("uses", "diet") or (plain and value not in ("sleep", "normal"))


def _both_named(swap: re.Match[str]) -> bool:
    return is_name(swap["old"]) and is_name(swap["new"]) and " with " not in swap[0] and "'s" not in swap[0]


def _active(predicate: Predicate) -> Predicate:
    """ "Was moved to" reads as "moved to"."""
    words = predicate.words
    passive = stem(words[0]) == "be" and len(words) > 1 and is_past(words[1])
    return replace(predicate, text=predicate.after(1)) if passive else predicate


def _moved(subject: Subject, base: Assertion, thing: str, new: str) -> Assertion:
    """ "We pushed the standup to 10" is about the standup, whoever pushed."""
    noun, own = bare(thing), thing.lower().startswith(_OWN)
    attribute = "employer" if stem(noun) == "job" else canonical(noun)
    if (own or noun == thing) and attribute in ATTRIBUTES and ATTRIBUTES[attribute].holds != "many":
        return replace(base, attribute=attribute, value=without_dates(new), change="replaced")
    name = f"{subject.name}'s {noun}" if own else noun
    return replace(base, subject=name, attribute="is", value=new, change="replaced")


def _switch(base: Assertion, verb: str, old: str | None, new: str) -> Assertion:
    new = without_dates(new)
    attribute = attribute_of(new) or attribute_of(old or "")
    if attribute is None and not kind_of(new):
        purpose = re.search(r" for (?!(?:a |the |their |my )?(?:new )?(?:work|job|school|univ|coll|good|love))", new)
        if verb in stems("leave quit"):
            attribute = "employer"
        elif verb == "move" and re.match(r"\d+\w? \w+ \w", new):
            attribute = "address"
        elif verb in stems("move relocate") and not purpose:
            attribute = "residence" if is_name(new) else "dwelling" if head(new) in stemmed("homes") else None
        elif verb == "transfer" and is_name(new):
            attribute = "school"
        elif is_name(new) and main_part(new).lower() not in RELATIONS and verb != "chang":
            attribute = "uses"
    elif attribute == "residence" and (verb not in stems("move relocate transfer") or head(new) in stemmed("spots")):
        attribute = None
    begun = base.begun(attribute or "does", new, "replaced")
    return replace(begun, value=f"{begun.value} instead of {without_dates(old)}") if old else begun
