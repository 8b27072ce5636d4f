"""Predicates that open with a phrase of the vocabulary: "works at", "gave up", "is allergic to"."""

import re
from dataclasses import replace

from trodden.extract.dates import without_dates
from trodden.extract.predicates.assertion import Assertion, Subject
from trodden.extract.predicates.values import (
    attribute_of,
    bare,
    head,
    is_name,
    is_someone,
    kind_of,
    main_part,
    noun_attribute,
)
from trodden.extract.predicates.verbs import Phrase, Predicate, find_phrases
from trodden.extract.words import RELATIONS, find_words, is_gerund, is_past, listed, stem, stemmed, stems

_NEW_ONE = re.compile(
    r"\w+ (?:with |to )?an? (?:(?:brand )?new|different) (?P<noun>[\w ]+?)"
    r"(?:(?:,|:| named| called| at| as) (?P<name>.+))?$"
)
_NEW_JOB = re.compile(r"\w+ an? (?:[\w-]+ ){0,3}(?:job|role|position) (?:as .+? )?(?:at|with) (?P<employer>.+)")
_LONG_SINCE = re.compile(r" for (?:\w+ ){0,3}(?:years?|months?|ages)$")
_ONCE = re.compile(r"\w+ .*\b(?:today|tonight|tomorrow|this (?:week|morning|evening)|early)\b")
_ATTENDING = re.compile(r"(?:(?P<goes>(?:go|goes) to|attends?)|start\w* at|(?:mov|switch)ed to) (?P<school>[A-Z].+)")
_GETTING = stems("have get see find hire start register go")


def by_phrase(subject: Subject, predicate: Predicate, base: Assertion) -> Assertion | None:
    if subject.is_person and (
        found := _new_one(predicate, base) or _membership(predicate, base) or _schooling(subject, predicate, base)
    ):
        return found
    for phrase, rest in find_phrases(predicate):
        value = _LONG_SINCE.sub("", without_dates(rest))
        if (subject.is_person or phrase.attribute in ("uses", "has")) and _takes(phrase, predicate, value):
            return _asserted(phrase, predicate, base, rest if phrase.attribute in ("has", "birthday") else value)
    return None


def _new_one(predicate: Predicate, base: Assertion) -> Assertion | None:
    """ "I have a new dentist" ends the old one, whether or not it names the new."""
    text = without_dates(predicate.text)
    if (
        (job := _NEW_JOB.match(text))
        and stem(predicate.words[0]) in stems("get take start land accept")
        and not base.negated
    ):
        return base.begun("employer", job["employer"])
    found = _NEW_ONE.match(text)
    if not found or base.negated or stem(predicate.words[0]) not in _GETTING:
        return None
    if head(found["noun"]) in stemmed("roles"):
        attribute = noun_attribute(found["noun"])
    elif found["noun"] == "job" and not found["name"]:
        attribute = "employer"
    else:
        return None
    return replace(base, attribute=attribute, value=found["name"] or f"a new {found['noun']}", change="replaced")


def _membership(predicate: Predicate, base: Assertion) -> Assertion | None:
    """One joins and leaves clubs and teams as well as employers."""
    verb, value = stem(predicate.words[0]), without_dates(predicate.after(1))
    if verb not in stems("join leave") or base.negated or head(value) not in stemmed("groups"):
        return None
    if verb != "join":
        return base.ended("does", value) if not re.search(r" (?:at|early|after)\b", value) else None
    return base.begun("team", value) if attribute_of(value) == "team" else replace(base, is_event=base.tense == "past")


def _schooling(subject: Subject, predicate: Predicate, base: Assertion) -> Assertion | None:
    """A grown-up who starts at a school may be its teacher."""
    found = _ATTENDING.match(without_dates(predicate.text))
    if not found or base.negated or stemmed("schools").isdisjoint(stems(main_part(found["school"]))):
        return None
    if found["goes"]:
        return replace(base, attribute="school", value=found["school"])
    return base.begun("school", found["school"]) if head(subject.noun) in stems("son daughter child") else None


def _is_job(value: str) -> bool:
    """Whether "joined ..." tells of a job. A name alone may be a club's or a website's."""
    return bool(re.search(r" as (?!a (?:member|volunteer))", value)) or not stemmed("employment").isdisjoint(
        stems(value)
    )


def _is_tool(value: str) -> bool:
    """ "Went with Honeycomb for tracing", but not "with Ana for lunch"."""
    name, _, purpose = value.partition(" for ")
    named = is_name(name) and not is_someone(name) and kind_of(name) is None and bool(purpose)
    return attribute_of(value) == "uses" or (named and purpose.split()[0] not in listed("meals") | {"a", "an"})


def _takes(phrase: Phrase, predicate: Predicate, value: str) -> bool:
    """Whether the words after a phrase can be its value."""
    first = next((word[0].lower() for word in find_words(value)), "")
    if phrase.attribute == "pregnancy":
        return phrase.sense == "verbs" or is_past(predicate.words[0])
    if phrase.attribute == "employer" and phrase.sense != "ends" and is_someone(value):
        return False
    if phrase.attribute == "employer" and stem(predicate.words[0]) == "join":
        return is_name(value) and _is_job(value)
    if phrase.attribute == "project":
        # One works on one's fitness beside any project.
        return bool(first) and first not in ("their", "my", "his", "her", "themselves") and not is_gerund(first)
    if phrase.wants_name and phrase.attribute == "does":
        return is_past(predicate.words[0]) and is_name(value)
    if phrase.wants_name:
        return is_name(value) and not re.search(r" at \d| (?:early|alone|a |for (?:lunch|dinner|coffee|drinks))", value)
    if phrase.sense == "ends":
        return _can_end(phrase, predicate, value, first)
    if phrase.attribute == "uses" and phrase.sense == "starts":
        return _is_tool(value)
    if phrase.attribute == "salary":
        return stem(predicate.words[0]) == "earn" or bool(re.match(r"(?:\w+ )?(?:[$£€]\d|\d+k\b)", value))
    if phrase.attribute == "employer":
        return (
            first not in listed("unnamed", "pronouns") and first[:1].isalpha() and head(value) not in stemmed("spots")
        )
    if phrase.attribute == "dwelling":
        return head(value) in stemmed("homes")
    if phrase.attribute == "household":
        return len(phrase.choices) > 1 or value in ("alone", "on their own", "by themselves")
    if phrase.attribute == "address":
        return any(map(str.isdigit, value)) or head(value) in stems("street road avenue lane drive st rd ave")
    if phrase.attribute == "vehicle":
        return first in ("a", "an") or kind_of(value) == "car"
    if phrase.attribute == "learning" and first == "for":
        return False
    if phrase.attribute == "has" and first in ("back", "up", "rid", "out", "off"):
        return False
    return bool(first) and (
        first not in listed("prepositions") or phrase.attribute in ("likes", "prefers", "wants", "learning")
    )


def _can_end(phrase: Phrase, predicate: Predicate, value: str, first: str) -> bool:
    verb = predicate.words[0]
    if not (is_past(verb) or is_gerund(verb) or stem(verb) == "be" or predicate.tense != "present"):
        return False
    if phrase.attribute == "has":
        parted = stem(verb) != "give" or bool(re.search(r" (?:to|away)\b", value))
        known = first in ("their", "my", "his", "her", "our") or (first == "the" and value.endswith(" away"))
        mislaid = stem(verb) == "lose" and head(value) not in stemmed("pets", "goods")
        return parted and known and not mislaid and head(value) not in RELATIONS - stemmed("pets")
    if predicate.words[1:3] == ["back", "from"]:
        return head(value) in stemmed("absences")
    if (
        stem(verb) in stems("cancel close")
        and _ONCE.search(predicate.text)
        and not re.search("account|subscr|member", value)
    ):
        return attribute_of(value) == "uses" or value[:1].isupper() or head(value) in stemmed("happenings")
    if head(value) in stemmed("occasions"):
        return value.endswith("s")
    if phrase.attribute != "does" or not first:
        return phrase.attribute != "does" or verb == "quit"
    if stem(verb) in stems("finish close drop stop") and len(phrase.choices) == 1:
        # One finishes a coffee and drops a phone without giving either up.
        named = is_name(value) and (
            value[0].isupper() or attribute_of(value) == "uses" or stem(verb) in ("drop", "stop")
        )
        return (named or head(value) in stemmed("concluded")) and first not in listed("prepositions")
    return first not in listed("prepositions", "pronouns")


def _asserted(phrase: Phrase, predicate: Predicate, base: Assertion, value: str) -> Assertion:
    happened = base.tense == "past" and base.change not in ("past", "ended")
    if phrase.sense == "ends" and not base.negated:
        value = {"pregnancy": "", "has": main_part(value).removesuffix(" away")}.get(phrase.attribute, value)
        return base.ended(phrase.attribute if value or phrase.attribute != "does" else "employer", value)
    if phrase.sense == "ends" or (phrase.sense == "starts" and base.negated):
        return replace(base, is_event=happened)
    if phrase.sense == "starts":
        if phrase.attribute == "has" and stem(predicate.words[0]) != "be" and not _is_kept(without_dates(value)):
            return replace(base, is_event=happened)
        return base.begun(phrase.attribute, value)
    if predicate.begun and base.change == "none":
        base = replace(base, change="became")
    negated = base.negated != (phrase.sense == "opposites")
    always = phrase.attribute in ("hometown", "birthday") or base.change == "became"
    return replace(base, attribute=phrase.attribute, value=value, negated=negated, is_event=happened and not always)


def _is_kept(value: str) -> bool:
    """Whether getting this means having it: a car or a cat, but not a coffee, nor a phone for someone else."""
    words = stems(bare(value))
    gift = any(word in RELATIONS - stemmed("pets") for word in words)
    durable = attribute_of(value) in ("uses", "vehicle") or head(value) in stemmed("pets", "goods")
    return (
        durable
        and not gift
        and head(value) not in stemmed("accessories")
        and not value.startswith(("their ", "my ", "the "))
    )
