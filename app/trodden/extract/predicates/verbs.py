"""The verbs at the start of a predicate: tense, negation, words of change, and the vocabulary's phrases."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from trodden.domain.claim import Change
from trodden.extract.attributes import ATTRIBUTES
from trodden.extract.words import find_words, is_gerund, is_past, listed, past_of, stem, stemmed

Tense = Literal["present", "past", "future"]
Sense = Literal["verbs", "opposites", "starts", "ends"]
_SENSES: tuple[Sense, ...] = ("verbs", "opposites", "starts", "ends")

# In order of strength: "I also use helix now" adds.
_MARKERS: dict[Change, re.Pattern[str]] = {
    "ended": re.compile(r"\b(?:no longer|any ?more|any longer)\b", re.I),
    "added": re.compile(r"\b(?:also|too(?=\W*$| now)|as well(?! as)|on the side|in addition|additionally)\b", re.I),
    "replaced": re.compile(r"\binstead\b(?! of)", re.I),
    "became": re.compile(
        r"\b(?:from now on|(?<!right )(?<!for )(?:as of )?now(?:adays)?|these days|going forward|again|after all)\b",
        re.I,
    ),
}
_MOMENT = re.compile(r"\b(?:right now|for now|at the moment)\b", re.I)
# "Has not smoked since March"
_LAPSE = re.compile(
    r"^(?P<said>ha(?:s|ve) not .+) (?:since (?:last )?(?:[A-Z]\w+(?<!day)|\d{4})|(?:in|for) (?:\w+ )?(?:months|years))$"
)
_CALLED_OFF = re.compile(r"^(?:is|are|am|will) not \w+ (?:to )?the (?!.*\b(?:today|tonight)\b).* after all$")
# "Has lived here for years" is still so.
_CONTINUING = re.compile(
    r"ha(?:s|ve) (?:always |(?!not|never).*\b(?:since|for (?:\w+ ){0,3}(?:years?|months?|weeks?|ages|while))\b)"
)
_ONE_MORE = re.compile(r"\b(?:another|other|an? (?:second|third|extra|additional|spare|side|backup))\b", re.I)
_NEWS = re.compile(r"\b(?:new|actually|currently|lately|since the|starting|as of)\b", re.I)
_SKIPPED = listed("determiners", "adverbs") | {"new", "back", "over", "big", "huge", "old"}


@dataclass(frozen=True)
class Predicate:
    """A predicate from its main verb on."""

    text: str
    tense: Tense = "present"
    negated: bool = False
    change: Change = "none"
    begun: bool = False
    """It came after "started"."""

    @cached_property
    def _found(self) -> list[re.Match[str]]:
        return find_words(self.text)

    @cached_property
    def words(self) -> list[str]:
        return [word[0].lower() for word in self._found]

    def after(self, count: int) -> str:
        """The text that follows the first `count` words."""
        words = self._found[:count]
        return self.text[words[-1].end() if words else 0 :].strip(" ,")

    def opening(self, phrases: frozenset[str]) -> int:
        """How many of the first words make one of these stemmed phrases."""
        first = [stem(word) for word in self.words[:2]]
        return next((count for count in (2, 1) if len(first) >= count and " ".join(first[:count]) in phrases), 0)


@dataclass(frozen=True, slots=True)
class Phrase:
    attribute: str
    sense: Sense
    choices: tuple[frozenset[str], ...]
    wants_name: bool


def _index_phrases() -> dict[str, list[Phrase]]:
    index = defaultdict(list)
    for name, attribute in ATTRIBUTES.items():
        for sense in _SENSES:
            for text in getattr(attribute, sense):
                choices = tuple(
                    frozenset(word if word.endswith("ing") else stem(word) for word in part.split("|"))
                    for part in text.removesuffix(" *").split()
                )
                for first in choices[0]:
                    index[first].append(Phrase(name, sense, choices, text.endswith("*")))
    return dict(index)


_PHRASES = _index_phrases()


def find_phrases(predicate: Predicate) -> list[tuple[Phrase, str]]:
    """The phrases that open a predicate, most exact first, each with the text after it."""
    if not (words := predicate.words):
        return []
    phrases = [phrase for first in dict.fromkeys((words[0], stem(words[0]))) for phrase in _PHRASES.get(first, ())]
    phrases.sort(key=lambda phrase: (-len(phrase.choices), not phrase.wants_name))
    return [(phrase, predicate.after(length)) for phrase in phrases if (length := _length(phrase, words))]


def _length(phrase: Phrase, words: list[str]) -> int:
    at = 0
    for choice in phrase.choices:
        while at < len(words) and words[at] not in choice and stem(words[at]) not in choice:
            if words[at] not in _SKIPPED or words[at : at + 2] == ["back", "from"]:
                return 0
            at += 1
        if at == len(words):
            return 0
        at += 1
    return at


def read_verbs(text: str) -> Predicate:
    """Take the words of change out of a predicate, and the auxiliaries off its front."""
    change: Change = next((name for name, marker in _MARKERS.items() if marker.search(text)), "none")
    if change != "ended" and _ONE_MORE.search(text):
        change = "added"
    elif change == "none" and _NEWS.search(text):
        change = "became"
    lapsed = _LAPSE.search(text)
    change = "ended" if lapsed or _CALLED_OFF.search(text) else change
    for marker in (*_MARKERS.values(), _MOMENT):
        text = marker.sub("", lapsed["said"] if lapsed else text)
    predicate = Predicate(
        " ".join(text.replace("cannot", "can not").split()).replace(" ,", ",").strip(", "),
        negated=change == "ended",
        change=change,
    )
    continuing = _CONTINUING.match(predicate.text)
    while shorter := _without_auxiliary(predicate):
        predicate = shorter
    words = predicate.words
    if words and is_past(words[0]) and predicate.tense == "present" and words[0] != "been" and not continuing:
        return replace(predicate, tense="past")
    return predicate


def _without_auxiliary(predicate: Predicate) -> Predicate | None:
    words = predicate.words
    if len(words) < 2:
        return None
    first, verb = words[0], stem(words[0])
    rest = replace(predicate, text=predicate.after(1))
    following = next((word for word in words[1:] if word not in listed("adverbs") and word != "not"), "")
    if first in ("not", "never"):
        return replace(rest, negated=True)
    if words[:2] == ["would", "rather"] or words[:2] == ["would", "prefer"]:
        return replace(predicate, text=f"prefer {predicate.after(2)}")
    if first in listed("adverbs") or (first == "can" and words[1] == "not" and following != "stand"):
        return rest
    if words[:3] == ["can", "not", "stand"]:
        return replace(predicate, text=f"hate {predicate.after(3)}")
    if first in ("will", "shall"):
        return replace(rest, tense="future")
    if words[:2] == ["used", "to"]:
        return replace(predicate, text=predicate.after(2), change="past")
    if words[:2] == ["had", "to"] and following == "to" and words[2:]:
        return replace(predicate, text=predicate.after(2), tense="past")
    if words[:2] in (["ended", "up"], ["wound", "up"]) and words[2:] and is_gerund(words[2]):
        change: Change = "became" if predicate.change == "none" else predicate.change
        return replace(predicate, text=f"{past_of(words[2])} {predicate.after(3)}".strip(), change=change)
    if words[1] == "to" and (first == "going" or verb in stemmed("plans")) and following == "to":
        return _planned(predicate)
    if verb == "do" and (words[1] == "not" or (stem(following) in _PHRASES and not is_gerund(following))):
        return replace(rest, tense="past") if first == "did" else rest
    if verb == "have" and following == "got" and first != "had":
        return replace(predicate, text=predicate.text.replace(" got", "", 1))
    perfect = following in ("become", "come") or (is_past(following) and following not in listed("attributive"))
    if (verb == "have" and perfect) or (verb == "be" and is_gerund(following) and following != "willing"):
        return replace(rest, tense="past") if first in ("had", "was", "were") else rest
    if verb == "be" and words[1] in ("not", "never"):
        return replace(predicate, text=f"{first} {predicate.after(2)}", negated=True)
    if (verb == "get" and is_past(following)) or verb == "becom":
        change = "became" if predicate.change == "none" else predicate.change
        return replace(predicate, text=f"{'was' if is_past(first) else 'is'} {predicate.after(1)}", change=change)
    if verb in ("go", "be") and words[1:3] == ["back", "to"]:
        resumed = predicate.after(3)
        return replace(predicate, text=resumed, change="replaced") if is_gerund(resumed.partition(" ")[0]) else None
    return _without_aspect(predicate)


def _planned(predicate: Predicate) -> Predicate | None:
    """ "Going to move" is a plan, and "going to Rome" a journey."""
    rest = replace(predicate, text=predicate.after(2), tense="future")
    if predicate.words[0] == "decided" and rest.words[:1] == ["use"]:
        return replace(rest, tense="present")
    if predicate.words[0] == "decided" and rest.words[:2] == ["go", "with"]:
        return replace(rest, text=f"went {rest.after(1)}", tense="past")
    is_verb = rest.words and (stem(rest.words[0]) in _PHRASES or predicate.words[0] != "going")
    return rest if is_verb else None


def _without_aspect(predicate: Predicate) -> Predicate | None:
    words = predicate.words
    stop, start = predicate.opening(stemmed("stops")), predicate.opening(stemmed("starts"))
    if start and words[start : start + 1] == ["to"]:
        start += 1
    elif not (stop or start) or len(words) <= (stop or start) or not is_gerund(words[stop or start]):
        return None
    text = predicate.after(stop or start)
    if predicate.negated:  # "can not stop", "has not started"
        return None
    if stop:
        return replace(predicate, text=text, negated=True, change="ended")
    return replace(predicate, text=text, begun=True)
