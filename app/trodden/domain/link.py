"""Links between memories, and what outcomes have taught about them."""

from dataclasses import dataclass
from datetime import datetime

SAME_ENTITY = "same_entity"
SAME_MOMENT = "same_moment"
FOLLOWS = "follows"
CAUSES = "causes"
SUPPORTS = "supports"
CONTRADICTS = "contradicts"
DERIVED_FROM = "derived_from"
REMINDS_OF = "reminds_of"

CALLER = "a caller said so"
"""The evidence of a link that was given, and not found."""

MOST_HOPS = 4
HALF_LIFE_DAYS = 60
_RATE = 0.3


@dataclass(frozen=True, slots=True)
class Link:
    from_id: str
    to_id: str
    relation: str
    confidence: float
    """Whether it is true. Only evidence moves it."""
    evidence: str
    """A fixed phrase."""
    name: int | None = None
    """The hash of the name that its ends share, if it rests on one."""

    def other_end(self, memory_id: str) -> str:
        return self.to_id if self.from_id == memory_id else self.from_id


@dataclass(frozen=True, slots=True)
class Name:
    key: int
    sure: bool
    """False for a lone word at the start of a sentence, which has a capital anyway."""
    about: bool
    """The text opens with it, as a title or a subject does."""


@dataclass(frozen=True, slots=True)
class Holder:
    """A memory that has a name."""

    memory_id: str
    seq: int
    sure: bool
    about: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Trail:
    """How well one step has served one kind of question. Only outcomes move it."""

    via_id: str
    """Where the step starts. It is `memory_id` itself for a memory that was found directly."""
    memory_id: str
    kind_id: str
    kind: bytes
    """The question that began this kind, as `retrieve.walks.kinds` packs it."""
    value: float
    """From -1 to 1, as of `updated_at`."""
    uses: int
    updated_at: datetime

    def age_days(self, now: datetime) -> float:
        return max((now - self.updated_at).total_seconds(), 0) / 86400

    def value_at(self, now: datetime) -> float:
        """Fading is worked out when read, so nothing has to sweep the store."""
        return float(self.value * 0.5 ** (self.age_days(now) / HALF_LIFE_DAYS))


def rewarded(value: float, reward: float) -> float:
    """A running mean that forgets, so it stays within the rewards' bounds and can always be turned round."""
    return value + _RATE * (reward - value)
