"""A memory that consolidation would make."""

from dataclasses import dataclass
from datetime import datetime

from trodden.domain.memory import Kind, Span


@dataclass(frozen=True, slots=True)
class Excerpt:
    turn_id: str
    span: Span


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    kind: Kind
    text: str
    occurred_at: datetime
    confidence: float
    evidence: tuple[str, ...]
    """The ids of the memories that it was made from."""
    excerpts: tuple[Excerpt, ...] = ()
    """The parts of turns that it repeats or leans on."""
    subject: str | None = None
    scope: str | None = None
    conversation: str | None = None


def confidence_from(times: int) -> float:
    """Grows with the evidence, and stays under that of anything a person said."""
    return round(0.8 * times / (times + 2), 2)
