"""Predicates with "is": what someone is, what a thing is set to, and who holds a role."""

import re
from dataclasses import replace

from trodden.domain.claim import USER
from trodden.extract.attributes import ATTRIBUTES, KINDS
from trodden.extract.dates import without_dates
from trodden.extract.predicates.assertion import Assertion, Subject
from trodden.extract.predicates.values import (
    PLACES,
    attribute_of,
    bare,
    head,
    is_name,
    kind_of,
    main_part,
    noun_attribute,
)
from trodden.extract.predicates.verbs import Predicate
from trodden.extract.words import RELATIONS, is_past, listed, stem, stemmed, stems

_AGE = re.compile(r"(?:only |just |almost )?(\d{1,3})(?: (?:years?|yrs?)(?: old)?| ?y/?o)?$", re.I)
_OWNED = re.compile(r"(?:the )?(?P<owner>user|[A-Z]\w*(?: [A-Z]\w*)?)['’]s (?P<noun>.+)")
_ROLE = re.compile(
    r"(?:\w+ the|(?:took|taken|takes|taking) over(?: from .+?)? as(?: the)?|\w+ .+? as(?: the)?) (?P<role>.+)"
)
_CHARGE = re.compile(
    r"(?:(?:own|lead|run|manage|head|chair|maintain)s|is (?:in charge of|responsible for)"
    r"|(?:own|lead|runn|manag|chair|maintain)ing|(?:took|taken|taking) over) (?P<thing>the .+?)(?: from .+)?$"
)
_LED = re.compile(r"is (?:run|led|owned|managed|chaired|maintained) by (?P<name>[A-Z].*)")
_NAME = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+)?")
_BECOMINGS = ("diet", "work_mode", "work_hours")


def holder(subject: Subject, predicate: Predicate, base: Assertion) -> Assertion | None:
    """ "Ines is the tech lead" is about the role, which Farid's taking it ends."""
    if not subject.noun or subject.owner:
        return None
    text = without_dates(predicate.text)
    if not subject.is_person and (led := _LED.fullmatch(text)):
        return replace(base, subject=f"{subject.noun} lead", attribute="is", value=led["name"])
    turned = replace(base, value=subject.name, is_event=False)
    owned = _OWNED.match(without_dates(predicate.after(1))) if predicate.words[0] in ("is", "are") else None
    kind = kind_of(subject.noun)
    roles = RELATIONS.union(stemmed("posts"), stems(KINDS[kind].names if kind else ""))
    if owned and (head(owned["noun"]) in roles or _is_favourite(owned["noun"])):
        return replace(turned, subject=owned["owner"], attribute=noun_attribute(owned["noun"]))
    if not subject.is_person:
        return None
    if (charge := _CHARGE.match(text)) and not charge["thing"].startswith("the user"):
        return replace(turned, subject=f"{bare(charge['thing'])} lead", attribute="is")
    role = (
        _ROLE.match(text)
        if stem(predicate.words[0]) in stems("be take replace") and predicate.words[0] != "was"
        else None
    )
    if role and head(role["role"]) in stemmed("roles", "posts") and len(role["role"].split()) <= 5:
        change = base.change if predicate.words[0] == "is" else "replaced"
        return replace(turned, subject=USER, attribute=noun_attribute(role["role"]), change=change)
    return None


def copula(subject: Subject, predicate: Predicate, base: Assertion, names_value: bool) -> Assertion | None:
    verb, value = stem(predicate.words[0]), predicate.after(1)
    turned = (verb == "turn" and _AGE.match(without_dates(value))) or (verb == "go" and kind_of(value) in _BECOMINGS)
    if not value or not (verb == "be" or (turned and subject.is_person and not value.startswith("to "))):
        return None
    moved = re.match(r"back (?=in|at|on|with)|(?:back|up|down) to ", value)
    if (turned or moved) and base.change == "none":
        base = replace(base, change="became")
    value = value[moved.end() :] if moved else value
    base = replace(base, value=value, is_event=base.tense == "past" and base.change in ("none", "added"))
    if (
        names_value
        and not subject.noun
        and _NAME.fullmatch(name := main_part(value))
        and not kind_of(name)
        and not base.is_event
    ):
        return replace(base, attribute="name", value=name)
    if subject.is_person and (personal := _personal(base, without_dates(value), returned=bool(moved))):
        return personal
    indefinite, setting = value.lower().startswith(("a ", "an ")), _is_setting(subject.noun, value)
    if subject.owner and (names_value or setting) and not (subject.is_person and indefinite):
        attribute = noun_attribute(subject.noun)
        if not indefinite or attribute in ATTRIBUTES or setting:
            return replace(base, subject=subject.owner, attribute=attribute)
    settled = not subject.is_person and ((names_value and not indefinite) or setting)
    return replace(base, attribute="is" if settled else "description")


def _is_favourite(noun: str) -> bool:
    return stems(noun)[:1] == stems("favourite") and len(noun.split()) > 1


def _is_setting(noun: str, value: str) -> bool:
    figure = re.search(r"[\d@]", value) or without_dates(value) != value or kind_of(value)
    short = (
        len(value.split()) <= 3 and " to " not in value and value.split()[0] not in listed("adverbs", "prepositions")
    )
    measured = head(noun) in stemmed("measures") and bool(figure)
    return _is_favourite(noun) or measured or (head(noun) in stemmed("settings") and short)


def _personal(base: Assertion, value: str, *, returned: bool) -> Assertion | None:
    """What "is ..." says of a person, when the vocabulary has a name for it."""
    if age := _AGE.match(value):
        return None if returned else replace(base, attribute="age", value=age[1])
    link, _, rest = value.removeprefix("over ").partition(" ")
    attribute, kind = attribute_of(value), kind_of(value)
    if link in ("at", "with", "in", "on") and base.change == "ended" and is_name(rest):
        return base.ended("does", rest)
    # Without a word of change, "I'm at Starbucks" is only where someone sits.
    if link == "at" and base.change == "became" and is_name(rest) and kind is None and not returned:
        return replace(base, attribute="employer", value=rest)
    if (
        link == "in"
        and (kind in PLACES or (kind is None and rest.istitle()))
        and base.change == "became"
        and main_part(rest) == rest
    ):
        return replace(base, attribute="residence", value=rest)
    if attribute and head(value) in stems(ATTRIBUTES[attribute].nouns):
        fits = link in ("on", "in") or value[0].isdigit() or link == "a"
        fits = fits and not (attribute == "tier" and rest.startswith("a "))  # "on a meal plan"
        return replace(base, attribute=attribute, value=rest if link in ("on", "in") else value) if fits else None
    if attribute == "occupation" and (is_past(link) or stem(link).isdigit()):
        return None
    if (link in listed("prepositions") and attribute != "diet") or not listed("verdicts").isdisjoint(value.split()):
        return None
    if attribute == "diet" or (attribute in ("marital_status", "occupation") and kind_of(main_part(value).split()[-1])):
        return None if re.match("engaged (?:in|with) ", value) else replace(base, attribute=attribute, value=value)
    return None
