"""A subject, and what is asserted of it."""

import re
from dataclasses import dataclass, replace

from trodden.domain.claim import Change
from trodden.extract.attributes import ATTRIBUTES
from trodden.extract.dates import without_dates
from trodden.extract.predicates.values import bare
from trodden.extract.predicates.verbs import Tense

_SEASON = re.compile(
    r" (?:last|this) (?:sprint|quarter|term|semester|season|release)$| (?:for good|in the end|after all)$"
)


@dataclass(frozen=True, slots=True)
class Subject:
    name: str
    """As a claim records it: "user", "Tom", "user's sister", "deploy day"."""
    is_person: bool
    owner: str | None = None
    noun: str = ""
    """The name without its owner. Empty for the speaker."""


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

    def ended(self, attribute: str, value: str) -> "Assertion":
        value = bare(_SEASON.sub("", without_dates(value).partition(", ")[0]))
        return replace(self, attribute=attribute, value=value, negated=True, change="ended")

    def begun(self, attribute: str, value: str, change: Change = "became") -> "Assertion":
        value, verb = without_dates(value), ATTRIBUTES[attribute].says
        change = self.change if self.change in ("added", "replaced") else change
        return replace(self, attribute=attribute, value=value, change=change, says=verb and f"{verb} {value}")
