"""A claim taken apart into the words and values by which it is compared."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from trodden.domain.claim import USER, Change
from trodden.extract.attributes import ATTRIBUTES, KINDS, Holds, canonical, find_kinds, holds
from trodden.extract.standing import INSTRUCTION
from trodden.extract.words import FUNCTION_WORDS, RELATIONS, find_words, listed, stem, stemmed, stems
from trodden.reconcile.plain import completed
from trodden.reconcile.records import Known

Bearing = Literal["none", "same", "narrows", "contradicts", "doubtful"]
KEEPING = frozenset({"has", "uses", "vehicle"})
"""Having, using and driving a thing begin and end together."""
LIKING = frozenset({"likes", "prefers"})
FIGURES = frozenset({"clock", "amount", "label", "weekday", "month", "day_part", "frequency"})
"""The kinds of value that say how much or when."""

_MOST_WORDS = 60
_SELF = {(), ("user",), ("i",), ("me",), ("we",), ("self",)}
_DISPLACED = re.compile(r" (?:instead of|rather than) ", re.I)
_PREFERRED = re.compile(r" (?:instead of|rather than|more than|over) |(?<=\w) to (?=\w+$)", re.I)
_FORBIDS = re.compile(rf"(?<=^{INSTRUCTION})(?:not|never|stop|avoid) ")
_SINCE = re.compile(r" (?:since|starting|as of|because) .*| for (?:\w+ ){0,3}(?:years?|months?|ages)$", re.I)
_CLOCK = re.compile(r"(\d\d?)(?:[:.](\d\d))?(am|pm)?")
_AMOUNT = re.compile(r"v?(\d[\d.,:/-]*)(?:st|nd|rd|th)?([^\W\d]*)")
_ROLE = re.compile(r" (?:(?P<made>written|built)|(?P<kept>hosted|deployed)) ")
_SUBSCRIBED = {stems(noun) for noun in ("account", "subscription", "customer", "workspace", "team", "company")}
_PEOPLE = {(relation,) for relation in RELATIONS}
_BREAKS = listed("prepositions", "conjunctions")


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    claim: Known
    owner: tuple[str, ...]
    """Whose topic it is. Empty for the user."""
    topic: tuple[str, ...]
    """What it is about: ("deploy",) for "the deploy day is ..." and for the attribute `deploy_day` alike."""
    attribute: str
    holds: Holds
    verb: str
    """The verb of an activity, when it has a meaning of its own."""
    core: tuple[str, ...]
    """The value up to its first preposition."""
    words: frozenset[str]
    """All that the value says."""
    fillers: Mapping[str, frozenset[str]]
    """Its values of a known kind: numbers, times, weekdays, editors."""
    frame: frozenset[str]
    """Its other words."""
    displaced: frozenset[str]
    """What it says that it takes the place of."""

    @property
    def path(self) -> tuple[str, ...]:
        return self.owner + self.topic

    @property
    def change(self) -> Change:
        return self.claim.change

    @property
    def changed(self) -> bool:
        return self.claim.change in ("became", "replaced")

    @property
    def denies(self) -> bool:
        return self.claim.negated or self.claim.change in ("ended", "past")

    @property
    def lasting(self) -> bool:
        return self.attribute in ATTRIBUTES and ATTRIBUTES[self.attribute].lasting

    @property
    def about_a_thing(self) -> bool:
        """A thing is in one place and does one job, where a person goes to many and does many."""
        person = self.claim.subject_key is not None or (self.attribute != "is" and self.topic[-1:] in _PEOPLE)
        return bool(self.topic) and not person

    @property
    def holder(self) -> tuple[str, ...]:
        """The person whom it is about, or whose thing it is about."""
        return self.owner if self.about_a_thing else self.path

    @property
    def figures(self) -> set[str]:
        return {figure for kind in FIGURES for figure in self.fillers.get(kind, ())}

    @property
    def role(self) -> str | None:
        """What a tool is to a thing: a site is both written in one and hosted on another."""
        found = _ROLE.search(self.claim.text)
        return found.lastgroup if found else None

    @property
    def context(self) -> frozenset[str]:
        return self.words - {self.verb, *self.core}

    @property
    def kind_names(self) -> frozenset[str]:
        """ "Car", for a claim about a Civic."""
        names = " ".join(KINDS[kind].names for kind in self.fillers if kind in KINDS)
        return frozenset(stems(f"{names} {'car' if self.attribute == 'vehicle' else ''}"))


def read_claim(claim: Known) -> Reading:
    claim = completed(claim)
    if claim.value and not claim.negated and _FORBIDS.search(claim.value):
        # "Never use emojis" denies "always use emojis".
        claim = replace(claim, value=_FORBIDS.sub("", claim.value), negated=True)
    attribute = canonical(claim.attribute or "description")
    owner, topic = _about(claim.subject or USER)
    if claim.attribute == "plan" and claim.keyed and stems(claim.subject or "")[-1:] in _SUBSCRIBED:
        attribute = "tier"  # a person has many plans, and an account is on one
    count = holds(attribute)
    if attribute not in ATTRIBUTES:
        owner, topic, attribute = owner + topic, _content(attribute) or stems(attribute), "is"
    # "The wifi is called Burrow" and "the wifi name is Burrow" have one topic.
    topic = (
        topic[:-1]
        if len(topic) > 1 and topic[-1] == "name" and claim.kind != "procedure" and not claim.keyed
        else topic
    )
    text = claim.text if claim.value is None else claim.value
    value, *displaced = (_PREFERRED if attribute in ("prefers", "likes") else _DISPLACED).split(text, maxsplit=1)
    written = [word[0].casefold() for word in find_words(_SINCE.sub("", value))[:_MOST_WORDS]]
    verb = stem(written[0]) if attribute == "does" and written and _is_content(written[0]) else ""
    fillers, frame = _fill(written, bool(verb))
    words = frozenset(frame).union(*(member.split() for members in fillers.values() for member in members))
    return Reading(
        claim=claim,
        owner=owner,
        topic=topic,
        attribute=attribute,
        holds=count,
        verb=verb,
        core=tuple(word for word in _core(written[1:] if verb else written) if word in words),
        # A value such as "on" or "no" has only such words.
        words=words or frozenset(map(stem, written) if attribute == "is" else ()),
        fillers=fillers,
        frame=frozenset(frame),
        displaced=frozenset(_content(" ".join(displaced))),
    )


def _is_content(word: str) -> bool:
    return word not in FUNCTION_WORDS and stem(word) not in stemmed("light")


def _content(text: str) -> tuple[str, ...]:
    words = find_words(text.replace("_", " ").casefold())[:_MOST_WORDS]
    # The letter of "plan A" is no article.
    return tuple(stem(word[0]) for at, word in enumerate(words) if _is_content(word[0]) or (at and word[0] == "a"))


def _about(subject: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    owner, _, topic = subject.replace("’", "'").replace("s' ", "s's ").rpartition("'s ")
    first, second = _content(owner), _content(topic) or stems(topic)
    return first[1:] if first[:1] == (USER,) else first, () if second in _SELF else second


def _core(written: list[str]) -> list[str]:
    core: list[str] = []
    for word in written:
        if core and (word in _BREAKS or word in ("every", "each", "a", "named", "called")):
            break
        if _is_content(word):
            core.append(stem(word))
    return core


def _fill(written: list[str], first: int) -> tuple[dict[str, frozenset[str]], set[str]]:
    words = [stem(word) for word in written]
    fillers: dict[str, set[str]] = defaultdict(set)
    taken: set[int] = set()
    for kind, start, end in find_kinds(words):
        fillers[kind].add(" ".join(words[start:end]))
        taken.update(range(start, end))
    frame: set[str] = set()
    for at, word in enumerate(words):
        if at in taken:
            continue
        before, after = written[at - 1] if at else "", written[at + 1] if at + 1 < len(words) else ""
        clock, amount = _CLOCK.fullmatch(word), _AMOUNT.fullmatch(word)
        if stem(before) in stemmed("labelled") and (amount or (len(word) == 1 and (word != "a" or not after))):
            fillers["label"].add(word)
        elif clock and (clock[3] or ":" in word or after in ("am", "pm") or (before == "at" and not _is_unit(after))):
            fillers["clock"].add(f"{int(clock[1]) % 12 or 12}{':' + clock[2] if int(clock[2] or 0) else ''}")
            taken.update([at + 1] if after in ("am", "pm") else [])
        elif amount:
            labelled = at > first and _is_content(before) and not amount[2] and not _is_unit(after)
            labelled = labelled and written[at] not in ("once", "twice")
            fillers["label" if labelled else "amount"].add(amount[1].replace(",", "") + "000" * (amount[2] == "k"))
            frame.update([stem(amount[2])] if amount[2] not in ("", "k") else [])
        elif _is_content(written[at]) or (word == "a" and at > 0 and not after):
            frame.add(word)
    return {kind: frozenset(members) for kind, members in fillers.items()}, frame


def _is_unit(word: str) -> bool:
    return bool(word) and word not in FUNCTION_WORDS
